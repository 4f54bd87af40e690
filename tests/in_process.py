"""Plays sound bots in the test's own process, which spares starting a worker."""

from chickensim.jobs.batch import play_deals
from chickensim.jobs.job import Job
from chickensim.players.preparation import prepare_bot
from chickensim.roster.spec import field_for, parse_bots
from chickensim.rules import load_rules


def job_for(bots, *details, rules="texas", players=4, seed=1, plain=False, against=None, trial=True):
    rules = load_rules(rules, players)
    entrants = tuple(prepare_bot(spec, rules, plain, trial) for spec in parse_bots(bots))
    field = against and prepare_bot(field_for(against, entrants), rules, plain)
    return Job.of(rules, seed, entrants, field, *details)


def records_of(bots, deals=1, **options):
    return play_deals(job_for(bots, "records", **options), 0, deals).details["records"]
