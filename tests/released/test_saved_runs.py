"""Runs that earlier releases saved still open, go on and report, with the figures that those gave."""

import io
import json

import pandas as pd
import pytest
from isolated import needs_confinement
from releases import FIRST, SECOND, assert_holds, copy_of, figures_of, same_python

import chickensim


def case(fixture, *marks):
    return pytest.param(fixture, marks=marks, id=fixture.name if fixture.parent == FIRST else f"second-{fixture.name}")


WITH_TABLES = [
    case(FIRST / "function", same_python),
    case(FIRST / "function-with-champion", same_python),
    case(FIRST / "champion"),
    case(FIRST / "kept-rounds"),
]
RUNS = [
    *WITH_TABLES,
    case(SECOND / "files"),
    case(SECOND / "dropped", pytest.mark.long),
    case(SECOND / "program"),
    case(SECOND / "isolated", same_python, needs_confinement),
    case(SECOND / "functions", same_python),
    case(SECOND / "function-with-master", same_python, pytest.mark.long),
    case(SECOND / "compiled-function", same_python, pytest.mark.long),
]


def with_that_interval(table, run):
    """The table, with each multiple of the leader's margin given that multiple of its interval."""
    margin, lead = run["bots"][0]["margin"], {2: 1, 3: 1.5, 4: 1.5}[run["players"]]
    for figure, multiple in {"margin": 1, "gap": 2, "lead": lead}.items():
        if figure in table:
            reach = multiple * (margin["high"] - margin["mean"])
            table[f"{figure}_low"], table[f"{figure}_high"] = table[figure] - reach, table[figure] + reach
    return table


@pytest.mark.parametrize("fixture", [case(*run.values) for run in RUNS])
def test_a_run_opens(fixture):
    assert_holds(chickensim.load(fixture).to_dict(), figures_of(fixture)["saved"])


@pytest.mark.parametrize("fixture", RUNS)
def test_a_run_is_extended(fixture, cli, tmp_path):
    folder, expected = copy_of(fixture, tmp_path), figures_of(fixture)
    done = cli("resume", folder, "--rounds", expected.get("rounds", 280), "--jobs", 1, "--json")
    assert "comes out differently" not in done.stderr
    assert_holds(json.loads(done.stdout), expected["extended"])
    assert_holds(chickensim.load(folder).to_dict(), expected["extended"])


@pytest.mark.long
@pytest.mark.parametrize("fixture", WITH_TABLES)
def test_a_run_is_reported(fixture, tmp_path):
    result = chickensim.load(copy_of(fixture, tmp_path))
    tables = result.tables()
    for title, text in figures_of(fixture)["tables"].items():
        found, expected = (pd.read_csv(io.StringIO(csv)) for csv in (tables[title].to_csv(), text))
        if len(result.standings) == 2 and not result.to_dict()["against"]:
            expected = with_that_interval(expected, figures_of(fixture)["saved"])
        pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-9, obj=title)
    assert result.standings.index[0] in result.report().read_text(encoding="utf-8")


@pytest.mark.parametrize("fixture", [case(FIRST / "kept-rounds"), case(SECOND / "files")])
def test_kept_rounds_are_added_to(fixture, tmp_path):
    folder = copy_of(fixture, tmp_path)
    chickensim.resume(folder, rounds=figures_of(fixture).get("rounds", 280), jobs=1)
    pd.testing.assert_frame_equal(*map(pd.read_parquet, (folder / "rounds", f"{fixture}-extended")))


@pytest.mark.parametrize(
    "fixture", [case(FIRST / "unloaded"), case(SECOND / "unloaded", same_python), case(SECOND / "unfinished")]
)
def test_a_run_that_was_stopped_is_finished(fixture, tmp_path):
    result = chickensim.resume(copy_of(fixture, tmp_path), jobs=1)
    assert_holds(result.to_dict(), figures_of(fixture))
