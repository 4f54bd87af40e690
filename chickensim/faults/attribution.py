"""Attributes a failed task to a bot. A bot is blamed only when it fails twice at the same thing."""

import dataclasses
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from chickensim.engine.table import UNDER_WAY, table_from
from chickensim.faults.fault import Fault, FaultError, Misplay, fault_at
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.roster.source import BotSource
from chickensim.roster.spec import BotSpec
from chickensim.workers import heartbeat
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.supervisor import WorkerLost

# Failures add up to a proof. A process that was killed may have been killed from outside, so that counts for less.
PROOF = 6

T = TypeVar("T")
Failure = FaultError | WorkerLost


def weight(failure: Failure) -> int:
    """How much a failure counts towards PROOF."""
    return PROOF // (3 if isinstance(failure, WorkerLost) and failure.cause == "killed" else 2)


def suspicion(failure: Failure, bots: Sequence[PreparedBot | BotSpec], roster: Roster | None = None) -> Fault | None:
    """The fault that a failure would be if it recurred. None if no bot was running."""
    if isinstance(failure, FaultError):
        return failure.fault
    if failure.activity == heartbeat.IMPORTING:
        bot = bots[failure.entrant]
        return Fault(bot.name, f"{failure.what}, while it was imported", place_in_stack(failure, bot))
    if failure.activity != heartbeat.PLAYING or roster is None:
        return None
    if not failure.table:
        # It was a sandbox that was lost, which holds one bot and shows no table.
        return Fault(bots[0].name, failure.what, place_in_stack(failure, bots[0]))
    table = table_from(failure.table, roster.rules)
    seated = table.entrants[: roster.rules.players]
    # A worker that was killed from outside may have been anywhere, even half way through a move.
    if table.step == UNDER_WAY or table.seat >= len(seated) or max(seated) >= len(bots):
        return None
    try:
        bot = bots[seated[table.seat]]
        fault = fault_at(bot.name, table, Misplay(failure.what, place_in_stack(failure, bot)), roster)
    except (LookupError, ValueError):
        return None
    if fault.command and failure.cause == "time" and failure.move_seconds != DEFAULT_MOVE_TIMEOUT:
        return dataclasses.replace(fault, command=f"{fault.command} --move-timeout {failure.move_seconds:g}")
    return fault


def is_proven(faults: list[tuple[Fault, int]]) -> bool:
    """Whether the last of a deal's weighted faults has recurred in one position, or its bot keeps failing in any."""
    last = faults[-1][0]
    own = [(fault, weight) for fault, weight in faults if fault.bot == last.bot]
    same = sum(weight for fault, weight in own if (fault.round, fault.position) == (last.round, last.position))
    return same >= PROOF or sum(2 * weight >= PROOF for _, weight in own) >= 3


def result_of(future: Future[T], roster: Roster) -> T:
    """A task's result. If a bot hung or crashed its worker, that is raised as its FaultError."""
    try:
        return future.result()
    except WorkerLost as lost:
        if fault := suspicion(lost, roster.entrants, roster):
            raise FaultError(fault) from None
        raise


def is_own_source(file: str, source: BotSource) -> bool:
    """Whether code that carries this file name is the bot's. The names of libraries' files are all absolute."""
    if file in source.files or not source.path:
        return file in source.files
    return not file.startswith("<") and (not Path(file).is_absolute() or Path(file).parent == Path(source.shown).parent)


def place_in_stack(lost: WorkerLost, bot: PreparedBot | BotSpec) -> str:
    return next((f"{file}:{line}" for file, line in lost.stack if is_own_source(file, bot.source)), "")
