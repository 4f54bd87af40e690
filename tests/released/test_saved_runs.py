"""Runs that chickensim 0.1.0 saved still open, go on and report, with the figures that it gave."""

import io
import json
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
    return json.loads((RELEASED / f"{name}.json").read_text(encoding="utf-8"))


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
        pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-9, obj=title)
    assert result.standings.index[0] in result.report().read_text(encoding="utf-8")


def test_kept_rounds_are_added_to(tmp_path):
    folder = copy_of("kept-rounds", tmp_path)
    chickensim.resume(folder, rounds=280, jobs=1)
    pd.testing.assert_frame_equal(*map(pd.read_parquet, (folder / "rounds", RELEASED / "kept-rounds-extended")))


def test_a_run_that_stopped_before_its_bots_were_loaded_is_played(tmp_path):
    result = chickensim.resume(copy_of("unloaded", tmp_path), jobs=1)
    assert_holds(result.to_dict(), released("unloaded"))
