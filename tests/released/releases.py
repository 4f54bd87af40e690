"""The fixtures that earlier releases made, and the comparison of today's figures with theirs."""

import json
import math
import shutil
import sys
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"
# Both called themselves 0.1.0, so they go by their commits.
FIRST, SECOND = FIXTURES / "released", FIXTURES / "released-9de5a7e"

same_python = pytest.mark.skipif(
    sys.version_info[:2] != (3, 11), reason="a pickled function loads only in the version of Python that made it"
)


def copy_of(fixture, tmp_path):
    return shutil.copytree(fixture, tmp_path / fixture.name)


def figures_of(fixture):
    """What the release gave for a fixture, which is in a JSON file of the same name."""
    return json.loads(fixture.with_suffix(".json").read_text(encoding="utf-8"), object_hook=as_judged_today)


def as_judged_today(run):
    """The figures of a run of two bots, with the two things that are now said differently of the same tallies.

    The releases gave the lead several intervals, and are held to the one that those come to. They also told the two
    bots' ranks apart after fewer than ten deals.
    """
    if len(run.get("bots", ())) == 2 and not run["against"] and isinstance(run["bots"][0], dict):
        margins = [bot["margin"] for bot in run["bots"]]
        reach = math.sqrt(sum((margin["high"] - margin["mean"]) ** 2 for margin in margins) / 2)
        for margin in margins:
            margin.update(low=margin["mean"] - reach, high=margin["mean"] + reach)
        for bot in run["bots"] if run["deals"] < 10 else ():
            bot["rank"] = [1, 2]
    return run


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
        assert found == expected, f"{found!r} is not {expected!r}"
