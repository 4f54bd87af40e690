"""In a worker: Python's answers to the lanes of a batch that wait for them."""

import ctypes
import functools
import operator
import struct
from collections import Counter
from sys import getrefcount

from chickensim.bot import draws
from chickensim.bot.sequences import moves_by_code
from chickensim.bot.view import View, asked_view_of, offer_hand, offer_moves
from chickensim.core.structs import MASK_BYTES
from chickensim.engine.batch import ROUND_OVER, TO_AUDIT, Batch, Question
from chickensim.engine.codes import encode_rules
from chickensim.engine.mailbox import ANSWERED
from chickensim.engine.table import SEATS, Table
from chickensim.faults.fault import FaultError, describe_answer, fault_at, plain_fault
from chickensim.roster.player import Player, freeze
from chickensim.roster.roster import Roster
from chickensim.tiles import Move, tile_set
from chickensim.tournament.audit import audited_code
from chickensim.tournament.relay import Relay
from chickensim.tournament.remote import RemotePlayer
from chickensim.tournament.table import tell_round_over

_QUESTION = struct.Struct(f"{MASK_BYTES}s{len(Question.offsets) - 1}i0q")


class Answerer:
    """Asks the bots of one batch. Call it inside `playing`. Raises FaultError and Mismatch."""

    def __init__(self, roster: Roster, players: list[Player], batch: Batch, relay: Relay | None = None) -> None:
        self._roster, self._players, self._batch, self._relay = roster, players, batch, relay
        self._hearing = [None if relay and isinstance(player, RemotePlayer) else player for player in players]
        self._moves = moves_by_code(encode_rules(roster.rules))
        self._views = _views_at(ctypes.addressof(batch.tables), len(batch.tables))  # type: ignore[arg-type]
        self._handed_back: Counter[tuple[int, int]] = Counter()
        for player in players:
            player.forget_games()

    @property
    def handed_back(self) -> Counter[tuple[str, str]]:
        """How many choices compiled bots have left to Python, by the bot's name and the reason."""
        counts = Counter(self._relay.handed_back if self._relay else {})
        for (entrant, code), count in self._handed_back.items():
            counts[self._roster.entrants[entrant].name, self._players[entrant].why_handed_back(code)] += count
        return counts

    def answer_waiting(self) -> None:
        """Answer every waiting lane. This spells `Player.ask_plain` out, because a plain bot's speed is this loop's."""
        batch, players, views, asked = self._batch, self._players, self._views, draws.asked
        codes: list[int] = []
        count, start = batch.waiting_count, 0
        batch.questions += count
        if self._relay:
            self._relay.answer_waiting()
        offered = operator.itemgetter(*batch.offered[: batch.offered_count])(self._moves) if batch.offered_count else ()
        # A copy: before Python 3.13, collecting a memoryview that a fault's traceback holds in use crashes.
        questions = _QUESTION.iter_unpack(ctypes.string_at(ctypes.addressof(batch.waiting), count * _QUESTION.size))  # type: ignore[arg-type]
        from_bytes = int.from_bytes
        for hand, lane, seat, entrant, reason, end in questions:
            view = views[lane][seat]
            offer_hand(view, tile_set(from_bytes(hand, "little")))
            offer_moves(view, offered[start:end])
            start, batch.asked, asked[0] = end, lane, view._table
            if reason and (code := self._settled(view._table, entrant, reason, len(codes))) is not None:
                codes.append(code)
                continue
            references = getrefcount(view)
            try:
                answer = players[entrant].choose(view)
            except BaseException as error:
                fault = plain_fault(self._roster, view._table, players[entrant], error)
                raise FaultError(fault) from None
            finally:
                if getrefcount(view) > references:
                    views[lane][seat] = asked_view_of(view._table, seat)
                    freeze(view)
            if type(answer) is not Move:
                raise FaultError(fault_at(self._roster, view._table, describe_answer(answer)))
            codes.append(answer._key)
        batch.answers[:count] = codes

    def _settled(self, table: Table, entrant: int, reason: int, place: int) -> int | None:
        """The answer to a question that is no plain bot's ordinary choice, or None if Python must still choose."""
        if reason == ANSWERED:
            return self._batch.answers[place]
        if reason == ROUND_OVER:
            tell_round_over(self._roster, table, self._hearing)
            return 0
        if reason != TO_AUDIT:
            self._handed_back[entrant, reason] += 1
        elif self._players[entrant].native:
            return audited_code(self._roster.entrants[entrant], self._players[entrant], table)
        return None


@functools.lru_cache(maxsize=1)
def _views_at(address: int, count: int) -> list[list[View]]:
    """A view for each seat of each table in an array, made once, since making one takes as long as a simple choice."""
    return [[asked_view_of(table, seat) for seat in range(SEATS)] for table in (Table * count).from_address(address)]
