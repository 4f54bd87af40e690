import dataclasses

import pytest
from in_process import job_for
from pasting import assert_gains, pasted

from chickensim.bots import champion as shipped_champion
from chickensim.coaching import budget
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
    __import__("time").sleep(0.02)
    return view.moves[0]


def test_a_bot_is_charged_for_the_shipped_bots_and_libraries_that_it_calls_and_for_sleep():
    job = job_for([borrowing, "champion", "heaviest", with_pandas, sleepy], plain=True, trial=False)
    with open_pool(1, 60) as pool:
        borrower, champion, heaviest, pandas, asleep = (seconds_a_choice(pool, bot, job.rules) for bot in job.entrants)
        assert budget_for(Effort(), pool, job.entrants[3], job.entrants[3], job.rules).searches_a_stand_in
    assert borrower == pytest.approx(champion, rel=0.5)
    assert min(borrower, pandas) > 10 * heaviest
    assert asleep > 0.01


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
