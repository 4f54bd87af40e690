"""Whose fault a failed task was. A bot is blamed only when it fails twice at the same thing."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from chickensim.engine.codes import encode_rules
from chickensim.engine.table import CHOICE, Table
from chickensim.faults.fault import Fault, FaultError, fault_at
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import BotSource
from chickensim.roster.spec import BotSpec
from chickensim.tournament.job import Job
from chickensim.workers import heartbeat as board
from chickensim.workers.supervisor import DEFAULT_MOVE_TIMEOUT, WorkerLost

# Failures add up to a proof. A process that was killed may have been killed from outside, so that counts for less.
PROOF = 6


def weight(failure: FaultError | WorkerLost) -> int:
    return PROOF // (3 if isinstance(failure, WorkerLost) and failure.cause == "killed" else 2)


def suspicion(
    failure: FaultError | WorkerLost, bots: Sequence[PreparedBot | BotSpec], job: Job | None = None
) -> Fault | None:
    """The fault that a failure would be if it recurred. None if no bot was running."""
    if isinstance(failure, FaultError):
        return failure.fault
    if failure.activity == board.IMPORTING:
        bot = bots[failure.entrant]
        return Fault(bot.name, f"{failure.what}, while it was imported", _place(failure, bot))
    if failure.activity != board.PLAYING or job is None:
        return None
    table = Table.from_buffer_copy(failure.table)
    table.rules = encode_rules(job.rules)
    seated = table.entrants[: job.rules.players]
    # A worker that was killed from outside may have been anywhere, even half way through a move.
    if table.step != CHOICE or table.seat >= len(seated) or max(seated) >= len(bots):
        return None
    try:
        fault = fault_at(job, table, failure.what, _place(failure, bots[seated[table.seat]]))
    except (LookupError, ValueError):
        return None
    if fault.command and failure.cause == "time" and failure.move_seconds != DEFAULT_MOVE_TIMEOUT:
        return dataclasses.replace(fault, command=f"{fault.command} --move-timeout {failure.move_seconds:g}")
    return fault


def is_own_source(file: str, bundle: BotSource) -> bool:
    """Whether code that carries this file name is the bot's. The names of libraries' files are all absolute."""
    if file in bundle.files or not bundle.path:
        return file in bundle.files
    return not file.startswith("<") and (not Path(file).is_absolute() or Path(file).parent == Path(bundle.shown).parent)


def _place(lost: WorkerLost, bot: PreparedBot | BotSpec) -> str:
    return next((f"{file}:{line}" for file, line in lost.stack if is_own_source(file, bot.source)), "")
