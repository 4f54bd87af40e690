import dataclasses
import itertools
import math
import sys
from pathlib import Path

import pytest
from in_process import job_for
from pasting import assert_gains, pasted

from chickensim.bots import champion as shipped_champion
from chickensim.coaching import budget, move_cost
from chickensim.coaching.budget import BASIC_TIPS, Effort, budget_for
from chickensim.coaching.coach import coach_prepared
from chickensim.coaching.move_cost import seconds_a_choice
from chickensim.workers.inline import InlinePool
from chickensim.workers.pool import open_pool

BRIEF = Effort(BASIC_TIPS, most_tips=1, seconds=1.0, watched_choices=300, judges_examples=False)


def borrowing(view):
    return shipped_champion.choose(view)


def with_pandas(view):
    import pandas as pd

    return view.moves[int(pd.DataFrame({"p": [move.points for move in view.moves]}).p.idxmax())]


def sleepy(view):
    sum(range(100_000))  # so that it is not all sleep
    __import__("time").sleep(0.02)
    return view.moves[0]


def costs(*bots):
    job = job_for(list(bots), plain=True, trial=False)
    return [seconds_a_choice(InlinePool(), bot, job.rules) for bot in job.entrants]


def test_the_count_takes_in_the_shipped_bots_and_libraries_that_a_bot_calls(monkeypatch):
    monkeypatch.setattr(move_cost, "_SURELY_SLOW", math.inf)
    borrower, champion, heaviest, pandas = costs(borrowing, "champion", "heaviest", with_pandas)
    assert borrower == pytest.approx(champion, rel=0.5)
    assert min(borrower, pandas) > 10 * heaviest
    job = job_for([with_pandas], plain=True, trial=False)
    assert budget_for(Effort(), InlinePool(), *job.entrants * 2, job.rules).searches_a_stand_in


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the clock on the wall counts")
@pytest.mark.parametrize(("slowness", "share_of_a_core"), [(1, 1), (0.2, 1), (8, 1), (1, 1 / 20), (8, 1 / 20)])
def test_a_move_costs_the_same_on_a_slow_or_busy_machine(monkeypatch, slowness, share_of_a_core):
    (counted,) = costs("heaviest")

    def cost_if_it_computes_for(seconds):
        times = itertools.count(step=seconds * slowness)
        readings = (move_cost._Clocks(computed / share_of_a_core, computed, 0) for computed in times)
        monkeypatch.setattr(move_cost, "_read_clocks", lambda _: next(readings))
        monkeypatch.setattr(move_cost, "_slowness", lambda: slowness)
        return costs("heaviest")[0]

    assert cost_if_it_computes_for(4e-4) == counted < 1e-4
    assert cost_if_it_computes_for(1e-3) == 4**-5


def test_a_bot_is_charged_for_its_sleep():
    job = job_for([sleepy], plain=True, trial=False)
    with open_pool(1, 60) as pool:
        assert seconds_a_choice(pool, job.entrants[0], job.rules) > 0.01


def test_a_program_is_charged_for_its_moves_and_not_for_starting(write_bot, monkeypatch):
    monkeypatch.setattr(move_cost, "_MOST_PROGRAMS_CHOICES", 20)
    text = f"""#!{sys.executable}
import json, sys, time
time.sleep(START)
for line in sys.stdin:
    time.sleep(MOVE)
    print(json.loads(line)["moves"][0], flush=True)"""
    late = Path(write_bot("late.run", text.replace("START", "0.5").replace("MOVE", "0")))
    slow = Path(write_bot("slow.run", text.replace("START", "0").replace("MOVE", "0.02")))
    late.chmod(0o755), slow.chmod(0o755)
    of_late, of_slow = costs(late, slow)
    assert of_late < 0.01 < of_slow


@pytest.fixture
def coached(write_bot, monkeypatch):
    """coached(move, seconds) coaches a quick bot as if each of its moves took so long."""

    def coached(move, seconds, **changes):
        monkeypatch.setattr(budget, "seconds_a_choice", lambda *_: seconds)
        path = write_bot("mine", f"def choose(view):\n    return {move}")
        job = job_for([path])
        (bot,) = job.entrants
        return path, coach_prepared(InlinePool(), bot, bot, job.rules, 1, dataclasses.replace(BRIEF, **changes))

    return coached


@pytest.mark.parametrize(("seconds", "remark"), [(2e-4, "a rough one"), (0.03, "those of a fast stand-in")])
def test_a_slow_bot_gets_a_rougher_answer_that_holds(coached, seconds, remark):
    path, found = coached("max(view.moves, key=lambda move: move.points)", seconds)
    assert remark in found.remark
    assert_gains(found.gain, pasted(path, found.paste), path)


def test_no_gain_is_claimed_from_a_stand_in_that_plays_otherwise(coached):
    _, found = coached("view.moves[-1]", 0.03)
    assert (found.advice, found.rounds) == ([], 0)
    assert "too slow" in repr(found)
    assert "--rounds 2000" in repr(found)
    assert coached("view.moves[-1]", 0.03, rounds=2000)[1].gain["low"] > 0
