"""For tests that start confined processes from their own process, which spares a worker and a spawner for each.

Put `from isolated import confining  # noqa: F401` in a test module.
"""

import pytest

from chickensim.jobs.job import Job
from chickensim.players import preparation
from chickensim.players.external import spawner
from chickensim.players.external.confinement import what_is_missing
from chickensim.roster.spec import parse_bots
from chickensim.rules import load_rules

needs_confinement = pytest.mark.skipif(bool(what_is_missing()), reason=f"no isolation here: {what_is_missing()}")


@pytest.fixture(scope="module", autouse=True)
def confining():
    """Leaves no process behind for other modules' tests to find."""
    yield
    preparation.players_of.cache_clear()
    while preparation._players:
        preparation._players.popitem()[1].close()
    if spawner._spawner.cache_info().currsize:
        spawner.spawner().process.kill()
        spawner._spawner().process.wait()
        spawner._spawner.cache_clear()


def prepared(bots, isolate=True, plain=True, rules=None):
    specs = parse_bots(bots, isolate=isolate)
    return tuple(preparation.prepare_bot(spec, rules or load_rules(), plain, False) for spec in specs)


def job_of(bots, *details, isolate=True, plain=True, rules=None, seed=2**60 + 5):
    return Job.of(rules or load_rules(), seed, prepared(bots, isolate, plain, rules), None, *details)
