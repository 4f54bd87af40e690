"""Runs that chickensim 0.1.0 saved still open, go on and report, with the figures that it gave.

It gave the lead between two bots several intervals. Those are held to the one interval that its figures come to.
"""

import io
import json
import math
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import chickensim

RELEASED = Path(__file__).parents[1] / "fixtures" / "released"

same_python = pytest.mark.skipif(
    sys.version_info[:2] != (3, 11), reason="a pickled function loads only in the version of Python that made it"
)
PLAYABLE = [
    *(pytest.param(name, marks=same_python) for name in ("function", "function-with-champion")),
    "champion",
    "kept-rounds",
]


def released(name):
    return json.loads((RELEASED / f"{name}.json").read_text(encoding="utf-8"), object_hook=with_one_interval)


def with_one_interval(run):
    if len(run.get("bots", ())) == 2 and not run["against"]:
        margins = [bot["margin"] for bot in run["bots"]]
        reach = math.sqrt(sum((margin["high"] - margin["mean"]) ** 2 for margin in margins) / 2)
        for margin in margins:
            margin.update(low=margin["mean"] - reach, high=margin["mean"] + reach)
    return run


def with_that_interval(table, run):
    """The table, with each multiple of the leader's margin given that multiple of its interval."""
    margin, lead = run["bots"][0]["margin"], {2: 1, 3: 1.5, 4: 1.5}[run["players"]]
    for figure, multiple in {"margin": 1, "gap": 2, "lead": lead}.items():
        if figure in table:
            reach = multiple * (margin["high"] - margin["mean"])
            table[f"{figure}_low"], table[f"{figure}_high"] = table[figure] - reach, table[figure] + reach
    return table


def copy_of(name, tmp_path):
    return shutil.copytree(RELEASED / name, tmp_path / name)


def assert_holds(found, expected):
    """Every figure of the release is there. A later version may add keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-9)
    else:
        assert found == expected


@pytest.mark.parametrize("name", ["function", "champion", "kept-rounds"])
def test_a_run_opens(name):
    assert_holds(chickensim.load(RELEASED / name).to_dict(), released(name)["saved"])


@pytest.mark.parametrize("name", PLAYABLE)
def test_a_run_is_extended(name, cli, tmp_path):
    folder = copy_of(name, tmp_path)
    done = cli("resume", folder, "--rounds", 280, "--jobs", 1, "--json")
    assert "comes out differently" not in done.stderr
    assert_holds(json.loads(done.stdout), released(name)["extended"])
    assert_holds(chickensim.load(folder).to_dict(), released(name)["extended"])


@pytest.mark.parametrize("name", PLAYABLE)
def test_a_run_is_reported(name, tmp_path):
    result = chickensim.load(copy_of(name, tmp_path))
    tables = result.tables()
    for title, text in released(name)["tables"].items():
        found, expected = (pd.read_csv(io.StringIO(csv)) for csv in (tables[title].to_csv(), text))
        if len(result.standings) == 2 and not result.to_dict()["against"]:
            expected = with_that_interval(expected, released(name)["saved"])
        pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-9, obj=title)
    assert result.standings.index[0] in result.report().read_text(encoding="utf-8")


def test_kept_rounds_are_added_to(tmp_path):
    folder = copy_of("kept-rounds", tmp_path)
    chickensim.resume(folder, rounds=280, jobs=1)
    pd.testing.assert_frame_equal(*map(pd.read_parquet, (folder / "rounds", RELEASED / "kept-rounds-extended")))


def test_a_run_that_stopped_before_its_bots_were_loaded_is_played(tmp_path):
    result = chickensim.resume(copy_of("unloaded", tmp_path), jobs=1)
    assert_holds(result.to_dict(), released("unloaded"))
