"""Admission: a new entry is loaded and compiled, and plays a few games against itself before it meets anybody."""

import contextlib
from collections.abc import Iterator, Sequence

from chickensim.errors import InputError
from chickensim.faults.fault import Fault, FaultError
from chickensim.jobs.entrants import prepared, unfit
from chickensim.jobs.job import Job, Played
from chickensim.jobs.qualifying import QUALIFYING_ROUNDS, qualifying, time_moves
from chickensim.leagues.matches import Outcome, outcomes_in_order
from chickensim.leagues.register import Register
from chickensim.players.preparation import prepare_bot
from chickensim.players.redo import Mismatch
from chickensim.roster.prepared import PreparedBot
from chickensim.store.league_folder import Entry
from chickensim.text.progress import display, note, portion
from chickensim.workers.pool import Pool
from chickensim.workers.supervisor import WorkerLost

# The rounds against itself in which a fault from a pair is sought, unless its pairs come to more.
_FEWEST_TO_SEARCH = 2500


def admit_new(register: Register, pool: Pool) -> None:
    """Leave each new entry admitted or refused."""
    with portion(0, 0.8):
        _load(register, pool)
    while names := [entry.name for entry in register.in_state("new")]:
        timings = {}
        with portion(0.8, 1), _playing_alone(register, pool, names, QUALIFYING_ROUNDS) as outcomes:
            for name, outcome in outcomes:
                job, deals = qualifying(register.bot_of(register.entries[name]), register.rules)
                if not isinstance(outcome, Played):
                    settle(register, outcome, QUALIFYING_ROUNDS)
                elif outcome.stop == deals.stop:
                    timings[name] = pool.submit(time_moves, job)
        for name, timing in timings.items():
            try:
                timing.result()
            except (FaultError, Mismatch) as failure:
                settle(register, failure, QUALIFYING_ROUNDS)
            else:
                with register.checkpoints.changing():
                    register.entries[name].state = "admitted"
                register.checkpoints.save_if_due()


def settle(register: Register, failure: FaultError | Mismatch, rounds_to_fault: int = 0) -> None:
    """Refuse a bot that has broken. One whose compiled code has failed an audit starts again as plain Python."""
    with register.checkpoints.changing():
        if isinstance(failure, FaultError):
            register.refuse(failure.fault.bot, str(failure.fault), rounds_to_fault)
        else:
            note(f"{failure} Its rounds are played again in plain Python.")
            entry = register.entries[failure.bot]
            entry.compiled, entry.why_plain = False, failure.difference
            register.forget_pairs(failure.bot)
    register.checkpoints.save_if_due()


def seek_faults(register: Register, pool: Pool, names: Sequence[str]) -> None:
    """For entries that were refused in a pair, whose deals are secret: find whether `check` can show the fault."""
    rounds = max(_FEWEST_TO_SEARCH, register.saved.rounds * len(register.in_state("admitted")))
    with portion(1, 1), _playing_alone(register, pool, names, rounds) as outcomes:
        for name, outcome in outcomes:
            if isinstance(outcome, FaultError):
                with register.checkpoints.changing():
                    register.entries[name].rounds_to_fault = rounds


def _playing_alone(
    register: Register, pool: Pool, names: Sequence[str], rounds: int
) -> contextlib.AbstractContextManager[Iterator[tuple[str, Outcome]]]:
    def job_of(name: str) -> tuple[Job, range]:
        return qualifying(register.bot_of(register.entries[name]), register.rules, rounds)

    return contextlib.closing(outcomes_in_order(pool, names, job_of, bool))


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
            # An isolated bot cannot harm a worker.
            if spec.source.isolated:
                raise
            outcome = Fault(entry.name, f"{lost.what}, while it was loaded")
        with register.checkpoints.changing():
            if isinstance(outcome, Fault):
                register.refuse(entry.name, str(outcome), QUALIFYING_ROUNDS)
            else:
                _describe(entry, outcome)
        register.checkpoints.save_if_due()
        display().progress(count / len(entries))


def _describe(entry: Entry, bot: PreparedBot) -> None:
    entry.description, entry.compiled, entry.why_plain = bot.description, bot.compiled, bot.why_plain
    entry.defaults, entry.parameters = dict(bot.defaults), dict(bot.parameters)
