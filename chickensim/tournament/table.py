"""One table on the plain engine, whose bots are asked one move at a time where a supervisor can see it."""

import bdb
import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import TextIO, TypeVar

from chickensim.bot.view import view_of
from chickensim.compiler import NativeError, answer_code
from chickensim.engine.codes import encode_rules
from chickensim.engine.table import OVER, Table, new_table
from chickensim.engine.turn import advance, play
from chickensim.faults.attribution import suspicion
from chickensim.faults.fault import FaultError, describe_answer, fault_at, native_fault, plain_fault
from chickensim.roster.player import Player
from chickensim.tiles import Move
from chickensim.tournament.job import Job
from chickensim.workers import heartbeat as board
from chickensim.workers import messages
from chickensim.workers.supervisor import WorkerLost

T = TypeVar("T")


def supervised_table(job: Job, saved: bytes = b"") -> Table:
    """The table that a supervisor looks at: a copy of `saved`, or else empty, with the entrants seated in turn."""
    batch = board.board.batch
    batch.asked = 0
    table = batch.tables[0]
    ctypes.memmove(ctypes.addressof(table), saved or bytes(new_table(job.rules)), ctypes.sizeof(Table))
    table.rules = encode_rules(job.rules)
    if not saved:
        for seat in range(job.rules.players):
            table.entrants[seat] = seat % len(job.entrants)
    return table


def choices(table: Table) -> Iterator[int]:
    """The seat to move, at each choice until the round is over. The caller makes a move each time."""
    advance(table)
    while table.step != OVER:
        yield table.seat
        advance(table)


def make_move(table: Table, move: Move) -> None:
    play(table, move.tile._index, move.covers)


def ask(job: Job, table: Table, player: Player) -> Move:
    """The legal move of the bot that is to move, or FaultError. Call this inside `playing`."""
    answer: object = None
    with board.doing(board.PLAYING):
        try:
            code = player.ask_native(table) if player.native else answer_code(answer := player.ask_plain(table))
        except NativeError as error:
            raise FaultError(native_fault(job, table, player, error)) from None
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt | bdb.BdbQuit) and not _in_worker():
                raise KeyboardInterrupt from None
            raise FaultError(plain_fault(job, table, player, error)) from None
        for move in view_of(table, table.seat).moves:
            if move._key == code:
                return move
        if player.native:
            raise FaultError(native_fault(job, table, player, None))
        raise FaultError(fault_at(job, table, describe_answer(answer)))


def ask_aside(job: Job, table: Table, players: Sequence[Player], index: int) -> Move:
    """What an entrant would play in the place of the seat to move. The seat's random stream is left as it was."""
    seat = table.seat
    seated, position = table.entrants[seat], table.streams[seat].position
    table.entrants[seat] = index
    move = ask(job, table, players[index])
    table.entrants[seat], table.streams[seat].position = seated, position
    return move


def result_of(future: "Future[T]", job: Job) -> T:
    """A task's result. If a bot hung or crashed its worker, that is raised as its FaultError."""
    try:
        return future.result()
    except WorkerLost as lost:
        if fault := suspicion(lost, job.entrants, job):
            raise FaultError(fault) from None
        raise


@contextlib.contextmanager
def unheard() -> Iterator[None]:
    """A bot's `print` and `breakpoint()` do nothing meanwhile."""
    before = sys.stdout, sys.stderr, sys.breakpointhook
    sys.stdout = sys.stderr = _nowhere()
    sys.breakpointhook = lambda *args, **kwargs: None
    try:
        yield
    finally:
        sys.stdout, sys.stderr, sys.breakpointhook = before


@functools.cache
def _nowhere() -> TextIO:
    """Never closed, since a bot's logger may hold on to it."""
    return os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="replace", closefd=False)


def _in_worker() -> bool:
    return messages.replies is not None
