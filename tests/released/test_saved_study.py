"""A study that chickensim 0.1.0 left half done goes on from where it stopped.

A cell's progress is filed under a fingerprint that covers its bots' absolute paths. So the test files it again, by
the release's own recipe, as if the study had been begun in the test's folder.
"""

import hashlib
import io
import json
import shutil
from pathlib import Path, PurePosixPath

import pandas as pd

import chickensim

RELEASED = Path(__file__).parents[1] / "fixtures" / "released"
EXPECTED = json.loads((RELEASED / "study.json").read_text(encoding="utf-8"))
MADE_IN = PurePosixPath("/home/player/dominoes")


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def bot_digest(folder, name):
    path, content = str(folder / name), (RELEASED / "study" / name).read_bytes()
    return sha256(repr((path, [(path, hashlib.sha256(content).digest())])))


def fingerprint_in(folder, facts):
    for name in ("greedy.py", "lightest.py"):
        facts = facts.replace(bot_digest(MADE_IN, name), bot_digest(folder, name))
    # By design, a new version number starts a study afresh. Nothing else may.
    return sha256(facts.replace("'0.1.0'", repr(chickensim.__version__)))


def copy_of_the_study(folder):
    shutil.copytree(RELEASED / "study", folder)
    file = folder / "greed" / "progress.json"
    progress = json.loads(file.read_bytes())
    cells = {fingerprint_in(folder, facts): progress["cells"][sha256(facts)] for facts in EXPECTED["fingerprinted"]}
    file.write_text(json.dumps({**progress, "cells": cells, "check": sha256(json.dumps(cells))}), encoding="utf-8")
    return folder


def test_a_half_done_study_goes_on_to_the_figures_of_an_unbroken_one(cli, tmp_path):
    folder = copy_of_the_study(tmp_path.resolve() / "study")
    done = cli("experiment", "greed.toml", "--out", "greed", "--plain", "--jobs", 1, cwd=folder)
    assert "Resuming: 1 of 2 cells are already played." in done.stderr
    assert "afresh" not in done.stderr
    found, expected = pd.read_csv(folder / "greed" / "results.csv"), pd.read_csv(io.StringIO(EXPECTED["results"]))
    # The release gave the two sides of a duel an interval each, and they now share one.
    duel = expected[(expected["part"] == "Duel") & (expected["measure"] == "margin")]
    reach = ((duel["high"] - duel["mean"]) ** 2).mean() ** 0.5
    expected.loc[duel.index, "low"], expected.loc[duel.index, "high"] = duel["mean"] - reach, duel["mean"] + reach
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=0, atol=2e-5)
