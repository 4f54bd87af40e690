"""A study that an earlier release left half done goes on from where it stopped.

A cell's progress is filed under a fingerprint that covers its bots' absolute paths. So the test files it again, as if
the study had been begun in the test's folder. It changes only those paths in the texts that the release hashed.
"""

import hashlib
import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from releases import FIRST, SECOND, copy_of, figures_of

from chickensim.roster.shipped import shipped_folder

MADE_IN, SHIPPED_IN = "/home/player/dominoes", "/home/player/site/chickensim/bots"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def hashed_texts(fixture):
    """What the release hashed for each bot's digest, and then for each cell's fingerprint."""
    figures = figures_of(fixture)
    if "hashed" in figures:
        return figures["hashed"]
    files = {f"{MADE_IN}/{name}": (fixture / name).read_bytes() for name in ("greedy.py", "lightest.py")}
    bots = [repr((path, [(path, hashlib.sha256(content).digest())])) for path, content in files.items()]
    return [*bots, *figures["fingerprinted"]]


def as_if_begun_in(tmp_path, fixture):
    folder, new_hashes = copy_of(fixture, tmp_path.resolve()), {}
    for original in hashed_texts(fixture):
        text = original.replace(MADE_IN, str(folder)).replace(SHIPPED_IN, str(shipped_folder()))
        for old, new in new_hashes.items():
            text = text.replace(old, new)
        new_hashes[sha256(original)] = sha256(text)
    file = folder / "greed" / "progress.json"
    progress = json.loads(file.read_bytes())
    cells = {new_hashes[fingerprint]: totals for fingerprint, totals in progress["cells"].items()}
    file.write_text(json.dumps({**progress, "cells": cells, "check": sha256(json.dumps(cells))}), encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    ("release", "played", "duels"), [(FIRST, "1 of 2", ["Duel"]), (SECOND, "2 of 3", ["Own", "Last"])], ids=["1", "2"]
)
def test_a_half_done_study_goes_on_to_the_figures_of_an_unbroken_one(release, played, duels, cli, tmp_path):
    folder = as_if_begun_in(tmp_path, release / "study")
    done = cli("experiment", "greed.toml", "--out", "greed", "--plain", "--jobs", 1, cwd=folder)
    assert f"Resuming: {played} cells are already played." in done.stderr
    assert "afresh" not in done.stderr
    found = pd.read_csv(folder / "greed" / "results.csv")
    expected = pd.read_csv(io.StringIO(figures_of(release / "study")["results"]))
    # The releases gave the two sides of a duel an interval each, and they now share one.
    for part in duels:
        duel = expected[(expected["part"] == part) & (expected["measure"] == "margin")]
        reach = ((duel["high"] - duel["mean"]) ** 2).mean() ** 0.5
        expected.loc[duel.index, "low"], expected.loc[duel.index, "high"] = duel["mean"] - reach, duel["mean"] + reach
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=0, atol=2e-5)


@pytest.mark.long
def test_a_study_of_this_version_goes_on_under_a_later_version_number(tmp_path, write_bot):
    write_bot("study.toml", 'bots = ["heaviest", "variety"]\nrules = "double-six"\nseed = 1\nrounds = 28')
    play = "chickensim.experiment('study.toml', out='out', jobs=1, plain=True)"
    for change in ("", "chickensim.__version__ = '9.9.9'"):
        command = [sys.executable, "-P", "-c", f"import chickensim\n{change}\n{play}"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=True)
    assert "Resuming: 1 of 1 cells are already played." in done.stderr
