"""What one bot does to the process is its own, and changes no other bot's result."""

import statistics
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from in_process import job_for

from chickensim import Move
from chickensim.faults.fault import FaultError
from chickensim.jobs.batch import play_deals

CASES = Path(__file__).with_name("cases") / "neighbours"
FIRST = "def choose(view):\n    return view.moves[0]\n"


def surroundings():
    raising = [each for each in warnings.filters if each[0] == "error"]
    return np.geterr(), statistics.mean, Move.__eq__, sys.getrecursionlimit(), raising


def in_play(line, imports):
    return f"import {imports}\ndef choose(view):\n    {line}\n    return view.moves[0]\n"


@pytest.mark.long
@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize(
    ("source", "victim"),
    [
        ((CASES / "strict.py").read_text(), "innocent"),
        ((CASES / "patcher.py").read_text(), "averager"),
        (in_play("numpy.seterr(all='raise')", "numpy"), "innocent"),
        (in_play("statistics.mean = min", "statistics"), "averager"),
        (f"import statistics\nsetattr(statistics, 'me' + 'an', lambda values: 0)\n{FIRST}", "averager"),
        (f"from chickensim import Move\nMove.__eq__ = lambda one, other: True\n{FIRST}", "averager"),
        (f"import sys, warnings\nsys.setrecursionlimit(900)\nwarnings.simplefilter('error')\n{FIRST}", "innocent"),
    ],
    ids=["strict", "patcher", "strict in play", "patcher in play", "by setattr", "a class", "other settings"],
)
def test_a_neighbour_changes_nothing(write_bot, source, victim, plain):
    def digest(neighbour):
        job = job_for([write_bot("neighbour", neighbour), CASES / f"{victim}.py"], plain=plain)
        return play_deals(job, 0, 4).tally.digest

    before, expected = surroundings(), digest(FIRST)
    assert digest(source) == expected
    assert surroundings() == before


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize(
    ("top", "line"),
    [
        ("import numpy\nnumpy.seterr(all='raise')", "numpy.ones(2) / 0"),
        ("import numpy, warnings\nwarnings.simplefilter('error')", "numpy.ones(2) / 0"),
        ("import statistics\nstatistics.mean = lambda values: 1 / 0", "statistics.mean([1, 2])"),
    ],
)
def test_a_bots_own_settings_hold_for_it(write_bot, top, line, plain):
    bot = write_bot("mine", f"{top}\ndef choose(view):\n    {line}\n    return view.moves[0]")
    with pytest.raises(FaultError, match=r"by zero"):
        play_deals(job_for([bot], plain=plain), 0, 1)


@pytest.mark.parametrize("plain", [True, False])
def test_two_bots_have_their_own_copies_of_a_users_package(write_bot, tmp_path, monkeypatch, plain):
    (tmp_path / "lib" / "in_common").mkdir(parents=True)
    (tmp_path / "lib" / "in_common" / "__init__.py").write_text("")
    (tmp_path / "lib" / "in_common" / "core.py").write_text(
        "PLACES = []\ndef choose(view): return view.moves[PLACES[-1]]"
    )
    monkeypatch.syspath_prepend(tmp_path / "lib")

    def digest(source):
        bots = [write_bot(f"at{place + 1}", source.format(place)) for place in (0, -1)]
        return play_deals(job_for(bots, plain=plain), 0, 2).tally.digest

    shared = "from in_common import core\ncore.PLACES.append({})\ndef choose(view): return core.choose(view)"
    assert digest(shared) == digest("def choose(view): return view.moves[{}]")


def test_silencing_numpy_is_no_bar_to_compiling(write_bot):
    top = "import numpy, warnings\nnumpy.seterr(all='ignore')\nwarnings.filterwarnings('ignore', 'nothing real')\n"
    assert job_for([write_bot("mine", top + FIRST)]).entrants[0].compiled


def test_an_import_that_fails_leaves_nothing_behind(write_bot):
    before, top = surroundings(), "import numpy, statistics\nnumpy.seterr(all='raise')\nstatistics.mean = min\n"
    with pytest.raises(FaultError):
        job_for([write_bot("mine", f"{top}1 / 0")])
    assert surroundings() == before
