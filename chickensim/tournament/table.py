"""One table on the plain engine, whose bots are asked one move at a time where a supervisor can see it."""

import bdb
import contextlib
import ctypes
import functools
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import TextIO

from chickensim.bot.sequences import moves_by_code
from chickensim.engine.codes import encode_rules
from chickensim.engine.driver import choices
from chickensim.engine.moves import is_legal_code
from chickensim.engine.table import Table, new_table
from chickensim.faults.fault import FaultError, describe_answer, fault_at, plain_fault
from chickensim.roster.player import Player, code_of_answer
from chickensim.roster.roster import Roster
from chickensim.tiles import Move
from chickensim.workers import heartbeat


def supervised_table(roster: Roster, saved: bytes = b"") -> Table:
    """The table that a supervisor looks at: a copy of `saved`, or else empty, with the entrants seated in turn."""
    batch = heartbeat.current.batch
    batch.asked = 0
    table = batch.tables[0]
    ctypes.memmove(ctypes.addressof(table), saved or bytes(new_table(roster.rules)), ctypes.sizeof(Table))
    table.rules = encode_rules(roster.rules)
    if not saved:
        for seat in range(roster.rules.players):
            table.entrants[seat] = seat % len(roster.entrants)
    return table


def ask(roster: Roster, table: Table, player: Player) -> Move:
    """The legal move of the bot that is to move, or FaultError. Call this inside `playing`."""
    return timed_ask(roster, table, player)[0]


def timed_ask(roster: Roster, table: Table, player: Player) -> tuple[Move, float]:
    """`ask`, with the seconds that the bot took."""
    stream = table.streams[table.seat]
    stream_before = stream.position
    with _running_a_bot(roster, table, player):
        began = perf_counter()
        code = player.ask_native(table) if player.native else -1
        seconds = perf_counter() - began
        if code >= 0 and is_legal_code(table, code):
            return moves_by_code(table.rules)[code], seconds
        stream.position = stream_before
        answer = player.ask_plain(table)
        seconds = perf_counter() - began
    if not is_legal_code(table, code_of_answer(answer)):
        raise FaultError(fault_at(roster, table, describe_answer(answer)))
    return moves_by_code(table.rules)[code_of_answer(answer)], seconds


def tell_round_over(roster: Roster, table: Table, players: Sequence[Player | None]) -> None:
    """Show a finished round to each seated bot that has a `round_over`. Raises FaultError."""
    to_move = table.seat
    for seat in range(roster.rules.players):
        player = players[table.entrants[seat]]
        if player and player.hears_of_rounds:
            table.seat = seat  # by which a fault is put down to this bot
            with _running_a_bot(roster, table, player):
                player.tell_round_over(table, seat)
    table.seat = to_move


def seated_choices(roster: Roster, table: Table, players: Sequence[Player]) -> Iterator[int]:
    """`choices`, after which the bots are told that the round is over."""
    yield from choices(table)
    tell_round_over(roster, table, players)


@contextlib.contextmanager
def _running_a_bot(roster: Roster, table: Table, player: Player) -> Iterator[None]:
    """Under the time limit of a move. Whatever is raised meanwhile is the fault of the bot that is to move."""
    try:
        with heartbeat.doing(heartbeat.PLAYING):
            yield
    except BaseException as error:
        if _is_interruption(error) and not heartbeat.current.is_shared:
            raise KeyboardInterrupt from None
        raise FaultError(plain_fault(roster, table, player, error)) from None


def _is_interruption(error: BaseException) -> bool:
    """Ctrl-C, or `quit` in the debugger, which from Python 3.14 on exits."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    is_quit = isinstance(error, SystemExit) and frame.f_globals.get("__name__") == "pdb"
    return is_quit or isinstance(error, KeyboardInterrupt | bdb.BdbQuit)


def ask_aside(roster: Roster, table: Table, players: Sequence[Player], index: int) -> Move:
    """What an entrant would play in the place of the seat to move. The seat's random stream is left as it was."""
    seat = table.seat
    seated, position = table.entrants[seat], table.streams[seat].position
    table.entrants[seat] = index
    move = ask(roster, table, players[index])
    table.entrants[seat], table.streams[seat].position = seated, position
    return move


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
    """A stream that discards its text. It is never closed, since a bot's logger may hold on to it."""
    return os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="replace", closefd=False)
