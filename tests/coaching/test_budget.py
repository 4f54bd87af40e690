import pytest
from in_process import job_for

from chickensim.coaching.budget import rounds_within
from chickensim.workers.pool import open_pool


def test_a_bot_is_charged_for_the_shipped_bot_that_it_imports(write_bot):
    source = "from chickensim.bots import champion\ndef choose(view):\n    return champion.choose(view)"
    job = job_for([write_bot("borrower", source), "champion", "heaviest"], plain=True, trial=False)
    with open_pool(1, 60) as pool:
        borrower, champion, heaviest = (rounds_within(20, pool, bot, bot, job.rules) for bot in job.entrants)
    assert borrower == pytest.approx(champion, rel=0.5)
    assert borrower < heaviest / 5
