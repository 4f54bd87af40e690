"""Admission: a new entry is loaded and compiled, and plays a few games against itself before it meets anybody."""

import contextlib

from chickensim.errors import InputError
from chickensim.faults.fault import Fault, FaultError
from chickensim.jobs.entrants import prepared, unfit
from chickensim.jobs.job import Job, Played
from chickensim.jobs.qualifying import qualifying, time_moves
from chickensim.leagues.matches import outcomes_in_order
from chickensim.leagues.refusals import refuse_for, settle
from chickensim.leagues.register import Register
from chickensim.players.preparation import prepare_bot
from chickensim.players.redo import Mismatch
from chickensim.roster.prepared import PreparedBot
from chickensim.store.league_folder import Entry
from chickensim.text.progress import display, portion
from chickensim.workers.pool import Pool
from chickensim.workers.supervisor import WorkerLost


def admit_new(register: Register, pool: Pool) -> None:
    """Leave each new entry admitted or refused."""

    def job_of(entry: Entry) -> tuple[Job, range]:
        return qualifying(register.bot_of(entry), register.rules)

    with portion(0, 0.8):
        _load(register, pool)
    while entries := register.in_state("new"):
        timings = []
        with portion(0.8, 1), contextlib.closing(outcomes_in_order(pool, entries, job_of, bool)) as outcomes:
            for entry, outcome in outcomes:
                job, deals = job_of(entry)
                if not isinstance(outcome, Played):
                    settle(register, pool, [entry], job, outcome)
                elif outcome.stop == deals.stop:
                    timings.append((entry, job, pool.submit(time_moves, job)))
        for entry, job, timing in timings:
            try:
                seconds = timing.result()
            except (FaultError, Mismatch) as failure:
                settle(register, pool, [entry], job, failure)
                continue
            except WorkerLost:
                # As with any other fault in those rounds, its pairs will show whether that recurs.
                seconds = None
            with register.checkpoints.changing():
                entry.state, entry.move_seconds = "admitted", seconds
            register.checkpoints.save_if_due()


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
                refuse_for(register, entry, outcome)
            else:
                _describe(entry, outcome)
        register.checkpoints.save_if_due()
        display().progress(count / len(entries))


def _describe(entry: Entry, bot: PreparedBot) -> None:
    entry.description, entry.compiled, entry.why_plain = bot.description, bot.compiled, bot.why_plain
    entry.defaults, entry.parameters = dict(bot.defaults), dict(bot.parameters)
