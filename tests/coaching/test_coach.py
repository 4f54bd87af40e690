"""The coach's claims, held against tournaments of the bots that it writes."""

import functools
import json
import re
import runpy
import sys
from pathlib import Path

import pytest
from in_process import job_for
from pasting import assert_gains, pasted

import chickensim
from chickensim import BotError, InputError
from chickensim.bots import variety
from chickensim.coaching import coach as coaching
from chickensim.coaching.habits import habits_of
from chickensim.coaching.paste import Base
from chickensim.coaching.proof import prove
from chickensim.coaching.sightings import Sightings
from chickensim.coaching.tips import TIPS, tip_named
from chickensim.coaching.tryouts import Tryouts
from chickensim.workers.pool import open_pool

GUARD, DOUBLE, HOARD = tip_named("last_guards_spent", -1), tip_named("lays_double", 1), tip_named("lays_double", -1)
SHED = tip_named("points_shed", 1)
LIGHTEST = "def choose(view, sign=-1):\n    return max(view.moves, key=lambda move: sign * move.points)\n"


@pytest.fixture
def only(monkeypatch):
    """only(tips...) narrows the search, which keeps it quick."""

    def narrow(*tips):
        effort = {"tips": tips, "most_tips": min(len(tips), 2), "watched_choices": 200, "judges_examples": False}
        monkeypatch.setattr(coaching, "Effort", functools.partial(coaching.Effort, **effort))

    return narrow


def test_the_advice_holds_and_the_bot_that_follows_it_compiles(only, tmp_path):
    only(HOARD, DOUBLE, GUARD)
    found = chickensim.coach("heaviest", rounds="300k", seed=1, jobs=1, out=tmp_path / "better")
    assert [each.name for each in found.advice] == [GUARD.name, DOUBLE.name]
    assert found.advice[0].gain["mean"] > found.advice[1].gain["mean"] > found.advice[1].gain["low"] > 0
    assert {**found.to_dict(), "out": None} == chickensim.coach("heaviest", rounds="300k", seed=1, jobs=2).to_dict()

    played = chickensim.tourney(found.out, against="heaviest", rounds="100k", seed=2, jobs=1).standings.iloc[0]
    assert played["compiled"]
    assert max(played["margin_low"], found.gain["low"], 3) < min(played["margin_high"], found.gain["high"])

    choose = runpy.run_path(found.out)["choose"]
    unweighted = {f"for_{each.name}": 0 for each in found.advice}
    for advice in found.advice:
        view = chickensim.position(**advice.example.position)
        assert str(choose(view, **unweighted)) == advice.example.usual
        assert str(choose(view)) == advice.example.better != advice.example.usual


def test_an_idea_is_told_once_and_its_code_gains_what_is_said(only, write_bot):
    only(HOARD, DOUBLE, GUARD)
    bot = write_bot(
        "hoarder", "def choose(view):\n    return max(view.moves, key=lambda m: m.points - 10 * m.tile.is_double)"
    )
    found = chickensim.coach(bot, rounds="200k", seed=1, jobs=1)
    text = repr(found)
    assert HOARD.advice not in " ".join([*found.habits, text])
    assert [each.text for each in found.advice].count(DOUBLE.advice) == 1
    assert found.paste.strip() in text
    assert_gains(found.gain, pasted(bot, found.paste), bot)
    doubles = next(each for each in found.advice if each.name == DOUBLE.name)
    assert_gains(doubles.alone, pasted(bot, doubles.python), bot)
    before, mattered, after = map(int, re.findall(r"\d+", doubles.today))
    assert 0 < before < mattered / 2 < after <= mattered


@pytest.mark.long
def test_the_command_with_every_tip(cli, tmp_path):
    done = cli("coach", "heaviest", "--rounds", "1", "--seed", 1, "--jobs", 1, "--json", "--out", "better.py")
    found = json.loads(done.stdout)
    assert "plain Python" not in done.stderr
    assert found["gain"]["low"] > 0
    assert all(each["gain"]["low"] > 0 for each in found["advice"])
    written = (tmp_path / "better.py").read_bytes()
    assert "exists already" in cli("coach", "heaviest", "--out", "better.py", status=2).stderr
    assert (tmp_path / "better.py").read_bytes() == written


def test_nothing_found_is_an_answer(only, tmp_path):
    only(HOARD)
    found = chickensim.coach("heaviest", rounds=1, seed=1, jobs=1, plain=True, out=tmp_path / "better.py")
    assert (found.advice, found.gain, found.out, list(tmp_path.iterdir())) == ([], None, None, [])
    assert "Nothing found" in repr(found)


def test_a_tip_that_does_not_prove_itself_is_dropped():
    job = job_for(["heaviest"])
    (bot,) = job.entrants
    with open_pool(1, 10) as pool:
        tryouts = Tryouts(pool, job.rules, 1)
        tryouts.seat(Base(bot, {}), bot, [HOARD, DOUBLE, GUARD])
        proof = prove(tryouts, {HOARD: -3, GUARD: -10}, 50_000, 40)
        assert proof.amendment == {GUARD: -10}
        assert proof.together == proof.added[GUARD] == proof.alone[GUARD]
        assert prove(tryouts, {HOARD: -3}, 10_000, 40) is None


def test_a_bots_own_rules_are_worked_out_from_its_moves():
    job = job_for(["kitchen_table"], players=2, plain=True)
    with open_pool(1, 10) as pool:
        habits = habits_of(Sightings(pool, job.entrants[0], job.rules, TIPS, 2000), TIPS)
    assert {tip.name: weight for tip, weight in habits.items()} == {
        "lays_double": 10, "last_guards_spent": -10, "shuts_out_double": 15, "starves_double_blank": 10,
        "feeds_double_blank": 10,
    }  # fmt: skip


SMALL = {"rules": "double-six", "players": 2, "seed": 1, "jobs": 1, "plain": True}
REMEMBERING = """
    from helper import lightest
    class Bot:
        def __init__(self, strict=False):
            assert strict
            self.rounds = 0
        def choose(self, view):
            assert self.rounds + view.rounds_left == 6
            return lightest(view)
        def round_over(self, view):
            self.rounds += 1
"""


def test_it_builds_on_a_class_with_any_name_in_another_folder(only, write_bot, tmp_path):
    only(SHED)
    write_bot("bots/helper", "def lightest(view):\n    return min(view.moves, key=lambda move: move.points)")
    bot = write_bot('bots/it\'s """mine""".py', REMEMBERING) + ":strict=true"
    found = chickensim.coach(bot, rounds=1, out=tmp_path / "new" / "better.py", **SMALL)
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == [
        "_it_s____mine___.py",
        "better.py",
        "helper.py",
    ]
    assert chickensim.tourney(found.out, against=bot, rounds=500, **SMALL).standings["margin_low"].iloc[0] > 5

    (tmp_path / "new" / "helper.py").write_text("mine = True")
    with pytest.raises(InputError, match=r"helper\.py is taken"):
        chickensim.coach(bot, out=tmp_path / "new" / "other.py", **SMALL)


def test_what_it_wrote_can_be_coached_again(only, write_bot, tmp_path):
    only(SHED)
    first = chickensim.coach(write_bot("mine", LIGHTEST), rounds=1, out=tmp_path / "better.py", **SMALL)
    again = chickensim.coach(f"{first.out}:for_points_shed=0", rounds=1, out=tmp_path / "best.py", **SMALL)
    assert "for_points_shed=0.0, for_points_shed_2=" in Path(again.out).read_text(encoding="utf-8")
    assert sorted(path.name for path in tmp_path.glob("*.py")) == ["best.py", "better.py", "mine.py"]


def test_a_function_can_be_coached_but_not_built_on(only, tmp_path):
    def lightest(view):
        if len(view.hand) > 99:
            return variety.choose(view)  # so that a shipped bot has to travel with it
        return min(view.moves, key=lambda move: move.points)

    only(SHED)
    found = chickensim.coach(lightest, against="heaviest", rounds=1, **SMALL)
    assert (found.against, found.advice[0].name) == ("heaviest", SHED.name)
    with pytest.raises(InputError, match="is a function"):
        chickensim.coach(lightest, out=tmp_path / "better.py", **SMALL)


def test_a_program_is_refused_with_the_reason(write_bot):
    lines = "import json, sys\nfor line in sys.stdin: print(json.loads(line)['moves'][0], flush=True)\n"
    program = Path(write_bot("first.run", f"#!{sys.executable}\n{lines}"))
    program.chmod(0o755)
    with pytest.raises(InputError, match="is a program"):
        chickensim.coach(program, **SMALL)


def test_a_fault_that_only_the_advice_brings_on_says_so(only, write_bot):
    only(SHED)
    bot = write_bot("sure", """
        meant = {}
        def choose(view):
            assert all(meant.get(view.double) != tile for tile in view.hand)
            meant[view.double] = view.moves[-1].tile
            return view.moves[-1]
    """)  # fmt: skip
    with pytest.raises(BotError, match=r"(?s)AssertionError.*may play another move"):
        chickensim.coach(bot, rounds=1, **SMALL)


def test_a_broken_bot_and_bad_input(write_bot):
    with pytest.raises(BotError, match=r"broken raised IndexError.*broken\.py:2"):
        chickensim.coach(write_bot("broken", "def choose(view):\n    return view.moves[99]"), **SMALL)
    for arguments, told in [({"out": "a.txt"}, "a Python file"), ({"rounds": 0}, "--rounds")]:
        with pytest.raises(InputError, match=told):
            chickensim.coach("heaviest", **arguments)
