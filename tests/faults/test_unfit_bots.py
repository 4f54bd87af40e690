"""One bot whose file is unfit stops no other."""

import ast
import json

import pytest

import chickensim
from chickensim.roster.source import may_define_a_bot
from chickensim.workers.logs import MOST_CHARACTERS

UNFIT = {
    "syntax": ("def choose(view)\n    pass", "syntax.py:1: syntax error"),
    "nameless": ("x = 1", "has no function `choose`"),
    "needy": ("import a_missing_library", "needy.py:1"),
    "viewless": ("def choose(): ...", "viewless.py:1: choose must take the view"),
}


@pytest.fixture
def unfit_bots(write_bot):
    return [write_bot(name, source) for name, (source, _) in UNFIT.items()]


def test_they_are_dropped_from_a_tournament(unfit_bots):
    result = chickensim.tourney([*unfit_bots, "heaviest"], rounds=10, jobs=1, on_fault="drop")
    assert list(result.standings.index) == ["heaviest"]
    assert {name: UNFIT[name][1] in fault for name, fault in result.dropped.items()} == dict.fromkeys(UNFIT, True)
    with pytest.raises(chickensim.InputError, match="syntax error"):
        chickensim.tourney([*unfit_bots, "heaviest"], rounds=10, jobs=1)


def test_a_mistyped_parameter_is_still_bad_input():
    with pytest.raises(chickensim.InputError, match="has no parameter"):
        chickensim.tourney(["long_suit:loyal=1", "heaviest"], rounds=10, jobs=1, on_fault="drop")


def test_check_goes_on_past_them_and_tries_only_the_table_that_is_named(unfit_bots, write_bot, cli):
    four = write_bot("four", "def choose(view):\n    open\n    return view.moves[99 * (view.players != 4)]")
    steps = json.loads(cli("check", *unfit_bots, four, "--players", 4, "--json", status=1).stdout)["steps"]
    failures = {step["bot"]: step["detail"] for step in steps if step["outcome"] == "failed"}
    assert {name: UNFIT[name][1] in detail for name, detail in failures.items()} == dict.fromkeys(UNFIT, True)
    assert (steps[-1]["bot"], steps[-1]["name"]) == ("four", "speed")


def test_each_bot_prints_to_a_capped_log_of_its_own(write_bot, cli, tmp_path):
    for name in ("ann", "bob"):
        write_bot(name, f"def choose(view):\n    print('{name}' * 20)\n    return view.moves[0]")
    done = cli("tourney", "ann.py", "bob.py", "--rounds", 400, "--jobs", 1, "--out", "run", "--plain")
    assert done.stderr.count("ann" * 20) == 20
    log = (tmp_path / "run/logs/ann.log").read_text()
    assert "bob" not in log
    assert MOST_CHARACTERS < len(log) < MOST_CHARACTERS + 100


@pytest.mark.parametrize(
    ("source", "is_bot"),
    [
        ("class Base:\n    def choose(self, view): ...", False),
        ("def helper():\n    choose = 1", False),
        ("class Bot:\n    size = 1", False),
        ("from base import Base\nclass Bot(Base): ...", True),
        ("class Bot:\n    def choose(self, view): ...", True),
        ("from base import Base as Bot", True),
        ("if True:\n    from other import choose", True),
    ],
)
def test_which_files_define_a_bot(source, is_bot):
    assert may_define_a_bot(ast.parse(source)) == is_bot
