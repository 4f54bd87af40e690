"""Asks Python for the moves that the lanes of a batch are waiting for.

A plain bot's speed is that of this loop, so it spells out `asking.plain_move` with views that are made only once, and
leaves the check of each move to the engine. `tests/players/test_asking.py` holds the two ways together.
"""

import ctypes
import functools
import struct
import sys
import time
from collections import Counter
from sys import getrefcount
from typing import NoReturn

import numpy as np

from chickensim.bot import draws
from chickensim.bot.sequences import moves_by_code
from chickensim.bot.view import View, asked_view_of, offer_hand, offer_moves
from chickensim.core.numbering import NO_MOVE
from chickensim.core.structs import MASK_BYTES
from chickensim.engine.batch import ROUND_OVER, TO_AUDIT, TO_TIME, Batch, Question
from chickensim.engine.codes import encode_rules
from chickensim.engine.mailbox import ANSWERED
from chickensim.engine.table import SEATS, Table
from chickensim.faults.fault import Misplay
from chickensim.players.asking import tell_round_over
from chickensim.players.audit import audited_move
from chickensim.players.blame import raise_fault, raise_misplay
from chickensim.players.external.mailbox_router import MailboxRouter
from chickensim.players.move_check import wrong_answer
from chickensim.players.player import Player, freeze
from chickensim.roster.roster import Roster
from chickensim.rules import Rules
from chickensim.tiles import Move, TileSet

_QUESTION = struct.Struct(f"{MASK_BYTES}s{len(Question.offsets) - 1}i0q")
# Windows counts a thread's time in ticks of 16 ms, which is too coarse for a move.
cpu_clock = time.perf_counter_ns if sys.platform == "win32" else time.thread_time_ns


class BatchAsker:
    """Asks the bots of one batch. Call it inside `playing`. Raises FaultError, Mismatch and Slip."""

    def __init__(
        self, roster: Roster, players: list[Player], batch: Batch, router: MailboxRouter | None = None
    ) -> None:
        self._roster, self._players, self._batch, self._router = roster, players, batch, router
        # The router tells the others.
        self._hearing = [None if player.bot.source.is_external else player for player in players]
        self._moves, self._offered = _move_array(roster.rules), np.frombuffer(batch.offered, np.uint16)  # type: ignore[call-overload]
        self._views = _views_at(ctypes.addressof(batch.tables), len(batch.tables))  # type: ignore[arg-type]
        self._handed_back: Counter[tuple[int, int]] = Counter()
        for player in players:
            player.forget_games()

    @property
    def handed_back(self) -> Counter[tuple[str, str]]:
        """How many choices compiled bots have left to Python, by the bot's name and the reason."""
        counts = Counter(self._router.handed_back if self._router else {})
        for (entrant, code), count in self._handed_back.items():
            counts[self._roster.entrants[entrant].name, self._players[entrant].why_handed_back(code)] += count
        return counts

    def answer_waiting(self) -> None:
        """Fill in the answer of every waiting lane."""
        if self._router:
            self._router.answer_waiting()
        try:
            self._answer_in_python()
        except Misplay as misplay:
            self._blame(misplay)

    def refuse_last_answer(self) -> NoReturn:
        """Blame the bot whose move the engine has found illegal."""
        self._blame(wrong_answer(moves_by_code(encode_rules(self._roster.rules))[self._batch.last_answer]))

    def asked(self) -> Player:
        """The player that was asked last."""
        table = self._batch.tables[self._batch.asked]
        return self._players[table.entrants[table.seat]]

    def _blame(self, misplay: Misplay) -> NoReturn:
        raise_fault(self.asked(), self._batch.tables[self._batch.asked], misplay, self._roster)

    def _answer_in_python(self) -> None:
        batch, players, views, asked = self._batch, self._players, self._views, draws.asked
        codes: list[int] = []
        count, start = batch.waiting_count, 0
        batch.questions += count
        offered = tuple(self._moves[self._offered[: batch.offered_count]].tolist())
        # A copy: before Python 3.13, collecting a memoryview that a fault's traceback holds in use crashes.
        questions = _QUESTION.iter_unpack(ctypes.string_at(ctypes.addressof(batch.waiting), count * _QUESTION.size))  # type: ignore[arg-type]
        from_bytes, blank = int.from_bytes, object.__new__
        for mask, lane, seat, entrant, reason, end in questions:
            view, hand = views[lane][seat], blank(TileSet)
            hand._mask = from_bytes(mask, "little")
            offer_hand(view, hand)
            offer_moves(view, offered[start:end])
            start, batch.asked, asked[0] = end, lane, view._table
            if reason:
                if (code := self._settled(view._table, entrant, reason, len(codes))) is not None:
                    codes.append(code)
                    continue
                idle, began = cpu_clock(), cpu_clock()
            references = getrefcount(view)
            try:
                answer = players[entrant].choose(view)
            except BaseException as error:
                raise_misplay(players[entrant], error)
            finally:
                if getrefcount(view) > references:
                    views[lane][seat] = asked_view_of(view._table, seat)
                    freeze(view)
            if reason:
                self._charge(view._table, cpu_clock() - began - (began - idle))
            if not isinstance(answer, Move):
                raise wrong_answer(answer)
            codes.append(answer._key)
        batch.answers[:count] = codes

    def _settled(self, table: Table, entrant: int, reason: int, place: int) -> int | None:
        """The answer to a question that is no plain bot's ordinary choice, or None if Python must still choose."""
        if reason == ANSWERED:
            return self._batch.answers[place]
        if reason == ROUND_OVER:
            tell_round_over(self._hearing, table, self._roster)
            return 0
        if reason == TO_AUDIT and (move := audited_move(self._players[entrant], table)):
            return move._key
        if reason not in (TO_AUDIT, TO_TIME):
            self._handed_back[entrant, reason] += 1
        return None

    def _charge(self, table: Table, nanoseconds: int) -> None:
        if timing := self._batch.games[table.game].timing:
            self._batch.seat_clocks[timing * SEATS + table.seat].nanoseconds += nanoseconds


@functools.lru_cache(maxsize=8)
def _move_array(rules: Rules) -> np.ndarray:
    """The moves of a set by their codes, in an array, which looks up many at once far faster than a dict does."""
    codes, moves = encode_rules(rules), np.empty(NO_MOVE, object)
    for facts in codes.moves[: 2 * rules.tile_count]:
        moves[facts.code] = moves_by_code(codes)[facts.code]
    return moves


@functools.lru_cache(maxsize=1)
def _views_at(address: int, count: int) -> list[list[View]]:
    """A view for each seat of each table in an array, made once, since making one takes as long as a simple choice."""
    return [[asked_view_of(table, seat) for seat in range(SEATS)] for table in (Table * count).from_address(address)]
