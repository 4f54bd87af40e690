"""Plays the pairs that a league lacks."""

import contextlib

from chickensim.jobs.job import Job, Played
from chickensim.jobs.schedule import Mixed
from chickensim.leagues.admission import seek_faults, settle
from chickensim.leagues.matches import outcomes_in_order
from chickensim.leagues.register import Names, Register
from chickensim.players.redo import Mismatch
from chickensim.workers.pool import Pool


def play_missing_pairs(register: Register, pool: Pool) -> int:
    """Gives the rounds that were played."""

    def job_of(names: Names) -> tuple[Job, range]:
        bots = tuple(register.bot_of(register.entries[name]) for name in names)
        job = Job(register.rules, register.seed_of(names), bots, Mixed(2, register.rules.players), fresh_tiles=True)
        return job, range(register.deals_played(names), register.deals)

    def is_wanted(names: Names) -> bool:
        return all(register.entries[name].state == "admitted" for name in names)

    rounds, entrants = 0, register.in_state("admitted")
    while missing := register.missing_pairs():
        with contextlib.closing(outcomes_in_order(pool, missing, job_of, is_wanted)) as outcomes:
            for names, outcome in outcomes:
                if isinstance(outcome, Played):
                    with register.checkpoints.changing():
                        register.add(names, outcome.tally)
                    rounds += outcome.tally.rounds
                    register.checkpoints.save_if_due()
                else:
                    settle(register, outcome)
                if isinstance(outcome, Mismatch):
                    break
    seek_faults(register, pool, [entry.name for entry in entrants if entry.state == "refused"])
    return rounds
