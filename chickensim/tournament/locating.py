"""Finds the line at which a bot hangs or crashes, by having it do so once more as plain Python, under a trace.

Compiled code has no lines, and a plain bot's stack shows whichever line of a loop it happened to be on. This gives
the loop's first line, or else the line that never came back, and so the same line every time.
"""

import collections
import contextlib
import dataclasses
import sys
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.score import close_round
from chickensim.engine.table import OVER, Table, new_table
from chickensim.engine.turn import advance, is_legal, play
from chickensim.errors import ChickensimError
from chickensim.roster.entrant import Bundle, Entrant, Nominee
from chickensim.roster.loader import load
from chickensim.roster.player import place_of, playing
from chickensim.tiles import CODES_PER_TILE
from chickensim.tournament import board
from chickensim.tournament.batch import players_of
from chickensim.tournament.blame import is_own_source
from chickensim.tournament.faults import Fault
from chickensim.tournament.job import Job
from chickensim.tournament.pool import Pool
from chickensim.tournament.supervisor import WorkerLost

_SETTLING_SECONDS = 0.3
_WATCHING_SECONDS = 0.4


def located(pool: Pool, fault: Fault, lost: WorkerLost, bot: Entrant | Nominee, job: Job | None = None) -> Fault:
    """The fault of a lost worker, with a better place if one can be found."""
    # Memory runs out on the line that asks for it, which the stack has already shown.
    if fault.place and lost.cause != "time":
        return fault
    if job and fault.deal:
        table = Table.from_buffer_copy(lost.table)
        seating = table.entrants[: job.rules.players]
        future = pool.submit(_place_in_play, job, seating, table.deal, table.round, table.turn_count)
    else:
        future = pool.submit(_place_on_import, None, bot.bundle)
    try:
        place = future.result()
    except WorkerLost as again:
        place = again.traced if again.activity == board.LOCATING else ""
        # An import may have been slow on an earlier line than the one where it hangs.
        if not fault.deal and again.cause == "time":
            place = fault.place
    except ChickensimError:
        place = ""
    return dataclasses.replace(fault, place=place or fault.place)


def _place_on_import(bundle: Bundle) -> str:
    return _Tracer(bundle).place_of(lambda: load(bundle))


def _place_in_play(job: Job, seating: list[int], deal: int, round: int, turn: int) -> str:
    """The game is played from its start, since the lost table's random streams have moved on."""
    players = players_of(job)
    table = new_table(job.rules)
    begin_game(table, job.seed, deal)
    with playing(players):
        while True:
            deal_round(table)
            advance(table)
            while table.step != OVER:
                index = seating[table.seat]
                if (table.round, table.turn_count) == (round, turn):
                    return _Tracer(job.entrants[index].bundle).place_of(lambda: players[index].ask_plain(table))  # noqa: B023
                try:
                    with board.doing(board.PLAYING):
                        move = divmod(players[index].ask(table), CODES_PER_TILE)
                except BaseException:
                    return ""
                if not is_legal(table, *move):
                    return ""
                play(table, *move)
                advance(table)
            if not close_round(table):
                return ""


class _Found(BaseException):
    pass


class _Tracer:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._is_own: dict[str, bool] = {}
        self._watch_from = time.monotonic() + _SETTLING_SECONDS
        self._watch_until = 0.0
        self._visits: collections.Counter[tuple[FrameType, int]] = collections.Counter()
        self._found = ""

    def place_of(self, call: Callable[[], object]) -> str:
        board.board.traced = b""
        with board.doing(board.LOCATING), contextlib.redirect_stdout(None):
            sys.settrace(self._enter)
            try:
                call()
            except BaseException as error:
                return self._found or place_of(error, self._owns)
            finally:
                sys.settrace(None)
        return self._found

    def _owns(self, file: str) -> bool:
        if file not in self._is_own:
            self._is_own[file] = is_own_source(file, self._bundle)
        return self._is_own[file]

    def _enter(self, frame: FrameType, event: str, arg: Any) -> Any:
        return self._step if self._owns(frame.f_code.co_filename) else None

    def _step(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == "return" and frame.f_back and self._owns(frame.f_back.f_code.co_filename):
            self._show(frame.f_back, frame.f_back.f_lineno)
        elif event == "line":
            self._show(frame, frame.f_lineno)
            if (now := time.monotonic()) >= self._watch_from:
                self._watch_until = self._watch_until or now + _WATCHING_SECONDS
                self._visits[frame, frame.f_lineno] += 1
                if now >= self._watch_until:
                    self._stop_in_loop(frame)
        return self._step

    def _stop_in_loop(self, innermost: FrameType) -> None:
        """At the first repeated line of the outermost function that repeats any."""
        repeated: dict[FrameType, int] = {}
        for (frame, line), count in self._visits.items():
            if count > 1:
                repeated[frame] = min(line, repeated.get(frame, line))
        for frame, _ in traceback.walk_stack(innermost):
            if frame in repeated:
                self._found = self._show(frame, repeated[frame])
        if self._found:
            raise _Found

    def _show(self, frame: FrameType, line: int) -> str:
        place = f"{frame.f_code.co_filename}:{line}"
        board.board.traced = place.encode(errors="replace")[-board.PLACE_BYTES :]
        return place
