"""Plays the pairs that a league lacks: of two entries, and of an entry and a baseline."""

import contextlib
import dataclasses
from collections.abc import Callable

from chickensim.faults.fault import FaultError
from chickensim.jobs.job import Job, Played
from chickensim.jobs.schedule import Mixed
from chickensim.leagues.matches import outcomes_in_order
from chickensim.leagues.refusals import settle
from chickensim.leagues.register import Numbers, Register
from chickensim.players.redo import Mismatch
from chickensim.workers.pool import Pool

# A fault from a graded deal is sought in this many times as many other deals.
_SEARCH_FACTOR = 8


def play_pairs(register: Register, pool: Pool, find_missing: Callable[[], list[Numbers]]) -> int:
    """Play until none is missing, and give the rounds that were played."""

    def job_of(numbers: Numbers) -> tuple[Job, range]:
        return _job(register, numbers), range(register.deals_played(numbers), register.deals)

    def is_wanted(numbers: Numbers) -> bool:
        one, other = map(register.entries.__getitem__, numbers)
        return other.state == "admitted" and (one.is_graded if other.is_baseline else one.state == "admitted")

    rounds = 0
    while missing := find_missing():
        with contextlib.closing(outcomes_in_order(pool, missing, job_of, is_wanted)) as outcomes:
            for numbers, outcome in outcomes:
                if isinstance(outcome, Played):
                    with register.checkpoints.changing():
                        register.add(numbers, outcome.tally)
                    rounds += outcome.tally.rounds
                    register.checkpoints.save_if_due()
                else:
                    entries = [register.entries[number] for number in numbers]
                    settle(register, pool, entries, _job(register, numbers), outcome, entries[1].is_baseline)
                if isinstance(outcome, Mismatch):
                    break
    return rounds


def seek_secret_faults(register: Register, pool: Pool) -> None:
    """For each entry that broke in a graded deal, look for a fault that its author may see, in other deals."""

    def job_of(numbers: Numbers) -> tuple[Job, range]:
        seed = register.seed_for("search", register.entries[numbers[0]].fingerprint)
        return dataclasses.replace(_job(register, numbers), seed=seed), range(_SEARCH_FACTOR * register.deals)

    def is_wanted(numbers: Numbers) -> bool:
        return register.entries[numbers[0]].place_of_secret_fault is not None

    graded = register.faults_to_seek()
    with contextlib.closing(outcomes_in_order(pool, graded, job_of, is_wanted)) as outcomes:
        for numbers, outcome in outcomes:
            entry = register.entries[numbers[0]]
            if isinstance(outcome, FaultError) and outcome.fault.bot == entry.name:
                settle(register, pool, [entry], job_of(numbers)[0], outcome)
    with register.checkpoints.changing():
        for number, _ in graded:
            register.entries[number].is_fault_sought = True


def _job(register: Register, numbers: Numbers) -> Job:
    bots = tuple(register.bot_of(register.entries[number]) for number in numbers)
    return Job(register.rules, register.seed_of(numbers), bots, Mixed(2, register.rules.players), fresh_tiles=True)
