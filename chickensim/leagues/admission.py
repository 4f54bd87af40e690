"""Admission: a new entry is loaded and compiled, and plays a few games against itself before it meets anybody."""

import contextlib

from chickensim.errors import InputError
from chickensim.faults.fault import Fault, FaultError
from chickensim.leagues.matches import outcomes_in_order
from chickensim.leagues.register import Register
from chickensim.roster.prepared import PreparedBot
from chickensim.store.league_folder import Entry
from chickensim.text.progress import display, note, portion
from chickensim.tournament.audit import Mismatch
from chickensim.tournament.entries import prepared, unfit
from chickensim.tournament.job import Job, Played
from chickensim.tournament.players import prepare_bot
from chickensim.workers.pool import Pool
from chickensim.workers.supervisor import WorkerLost

QUALIFYING_ROUNDS = 100

# These games count for nothing, so their deals need be no secret.
_SEED = 1


def admit_new(register: Register, pool: Pool) -> None:
    """Leave each new entry admitted or refused."""
    with portion(0, 0.8):
        _load(register, pool)

    def job_of(name: str) -> tuple[Job, range]:
        job = Job.of(register.rules, _SEED, (register.bot_of(register.entries[name]),), None)
        return job, range(job.deals_for(QUALIFYING_ROUNDS))

    while names := [entry.name for entry in register.in_state("new")]:
        with portion(0.8, 1), contextlib.closing(outcomes_in_order(pool, names, job_of, bool)) as outcomes:
            for name, outcome in outcomes:
                with register.checkpoints.changing():
                    if not isinstance(outcome, Played):
                        settle(register, outcome)
                    elif outcome.stop == job_of(name)[1].stop:
                        register.entries[name].state = "admitted"
                register.checkpoints.save_if_due()


def settle(register: Register, failure: FaultError | Mismatch) -> None:
    """Refuse a bot that has broken. One whose compiled code has failed an audit starts again as plain Python."""
    if isinstance(failure, FaultError):
        register.refuse(failure.fault.bot, str(failure.fault))
        return
    note(f"{failure} Its rounds are played again in plain Python.")
    entry = register.entries[failure.bot]
    entry.compiled, entry.why_plain = False, failure.difference
    register.forget_pairs(failure.bot)


def _load(register: Register, pool: Pool) -> None:
    entries = register.in_state("new")
    specs = [register.spec_of(entry) for entry in entries]
    futures = [pool.submit(prepare_bot, None, spec, register.rules) for spec in specs]
    for count, (entry, spec, future) in enumerate(zip(entries, specs, futures, strict=True), 1):
        try:
            outcome = prepared(pool, future, spec, register.rules, False)
        except InputError as error:
            outcome = unfit(entry.name, error)
        except WorkerLost as lost:
            outcome = Fault(entry.name, f"{lost.what}, while it was compiled")
        with register.checkpoints.changing():
            if isinstance(outcome, Fault):
                register.refuse(entry.name, str(outcome))
            else:
                _describe(entry, outcome)
        register.checkpoints.save_if_due()
        display().progress(count / len(entries))


def _describe(entry: Entry, bot: PreparedBot) -> None:
    entry.description, entry.compiled, entry.why_plain = bot.description, bot.compiled, bot.why_plain
    entry.defaults, entry.parameters = dict(bot.defaults), dict(bot.parameters)
