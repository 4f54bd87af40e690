import pytest
from in_process import job_for

from chickensim.bots import champion as shipped_champion
from chickensim.coaching.budget import rounds_within
from chickensim.workers.pool import open_pool


def borrowing(view):
    return shipped_champion.choose(view)


def test_a_function_is_charged_for_the_shipped_bot_that_it_calls():
    job = job_for([borrowing, "champion", "heaviest"], plain=True, trial=False)
    with open_pool(1, 60) as pool:
        borrower, champion, heaviest = (rounds_within(20, pool, bot, bot, job.rules) for bot in job.entrants)
    assert borrower == pytest.approx(champion, rel=0.5)
    assert borrower < heaviest / 5
