"""What a seat can see."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from chickensim.bot.sequences import Turn, checked_index, history_of, moves_of, numbers_in
from chickensim.core.bits import RANDOM_BITS, count_bits, pick
from chickensim.core.numbering import NO_NUMBER, NUMBERS
from chickensim.core.values import Value, build, compiled_as
from chickensim.engine.codes import RuleCodes, decode_rules
from chickensim.engine.score import mask_points
from chickensim.engine.stream import Stream, below, next_word
from chickensim.engine.table import Table, count_ends
from chickensim.rules import Rules
from chickensim.tiles import Move, Tile, TileSet, mask_of_set, tile_set

if TYPE_CHECKING:
    from chickensim.bot.world import World

T = TypeVar("T")

_FLOAT_BITS = 53


class View(Value):
    """The table as one seat sees it. It is read-only, and nothing in it depends on where the unseen tiles are.

    >>> def choose(view: View) -> Move:
    ...     return max(view.moves, key=lambda move: move.points)
    """

    __slots__ = ("_table", "seat")
    _table: Table
    seat: int
    """My seat, from 0. Play passes to the next higher seat."""

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves, in tile order, the lower covered number first."""
        return moves_of(self._table, self.seat)

    @property
    def wanted(self) -> tuple[int, ...]:
        """The numbers that a tile may cover now, rising: the foot's alone, or every open end's."""
        return numbers_in(self._table.wanted)

    @property
    def hand(self) -> TileSet:
        """My tiles."""
        return tile_set(self._table.hands[self.seat])

    @property
    def played(self) -> TileSet:
        """The tiles on the table, the opening double among them."""
        return tile_set(self._table.played)

    @property
    def unseen(self) -> TileSet:
        """The tiles in the other hands and in the yard."""
        table = self._table
        return tile_set(table.rules.whole_set & ~(table.played | table.hands[self.seat]))

    @property
    def first(self) -> int:
        """The seat that played first in this round."""
        return self._table.first

    @property
    def players(self) -> int:
        """How many seats there are."""
        return self._table.rules.players

    @property
    def yard_size(self) -> int:
        """How many tiles lie face down, any reserve among them."""
        return self._table.yard_size

    @property
    def toes_left(self) -> int:
        """The tiles still owed to the opening double or to a foot; 0 in open play."""
        return self._table.toes_left

    @property
    def foot(self) -> int:
        """The number of the double that is still owed tiles; -1 in open play."""
        return pick(self._table.toes_left > 0, self._table.foot, -1)

    @property
    def double(self) -> int:
        """The number of this round's opening double."""
        return self._table.double

    @property
    def rounds_left(self) -> int:
        """How many rounds of the game come after this one."""
        return self._table.rules.round_count - 1 - self._table.round

    @property
    def history(self) -> tuple[Turn, ...]:
        """This round's finished turns, the earliest first."""
        return history_of(self._table)

    @property
    def rules(self) -> Rules:
        """The options in force, as attributes: `view.rules.toes`."""
        return _rules_of(self._table.rules)

    def hand_size(self, seat: int) -> int:
        """How many tiles a seat holds. As in a list, -1 is the last seat."""
        return count_bits(self._table.hands[checked_seat(self._table, seat)])

    def total(self, seat: int) -> int:
        """A seat's score in this game, before this round."""
        return self._table.totals[checked_seat(self._table, seat)]

    def ends(self, number: int) -> int:
        """How many ends show a number. A double that is still owed tiles is not an end."""
        return count_ends(self._table, pick((number >= 0) & (number < NUMBERS), number, NO_NUMBER))

    def points(self, tiles: Tile | TileSet) -> int:
        """What a tile, or a set of them, scores under these rules."""
        if isinstance(tiles, Tile):
            return self._table.rules.tile_points[tiles._index]
        return mask_points(self._table.rules, mask_of_set(tiles))

    def random(self) -> float:
        """A number from 0 up to 1, from this seat's own reproducible stream."""
        return uniform_float(self._stream)

    def choice(self, sequence: Sequence[T]) -> T:
        """One item of a sequence, picked with this seat's own reproducible stream."""
        return pick_item(self._stream, sequence)

    def sample(self, greedy: bool = False) -> World:
        """A random deal of the unseen tiles that agrees with all that this seat knows, to look ahead in.

        With `greedy`, it also supposes that no other seat has passed over a tile that scores more than the one it
        played. Where the round so far rules that out, the supposition is dropped.
        """
        # A world has views, so its module imports this one.
        from chickensim.bot.world import sample_world

        return sample_world(self._table, self.seat, greedy)

    # As for a tuple, a copy is the thing itself. So one that is kept counts as the view being kept.
    def __copy__(self) -> View:
        return self

    def __deepcopy__(self, memo: dict[int, object]) -> View:
        return self

    @property
    def _stream(self) -> Stream:
        return self._table.streams[self.seat]

    def __repr__(self) -> str:
        return f"<View from seat {self.seat}: hand {list(self.hand)}, moves {list(self.moves)}>"


def view_of(table: Table, seat: int) -> View:
    return build(View, table, seat)


class _AskedView(View):
    """For a plain bot in a tournament, where the engine has listed the hand and the moves already."""

    __slots__ = ("hand", "moves")
    __qualname__ = "View"


_AskedView.__name__ = "View"
offer_hand, offer_moves = (vars(_AskedView)[name].__set__ for name in _AskedView.__slots__)


def asked_view_of(table: Table, seat: int) -> View:
    """It has what `offer_hand(view, hand)` and `offer_moves(view, moves)` last gave it."""
    view = object.__new__(_AskedView)
    for name, field in zip(View.__slots__, (table, seat), strict=True):
        object.__setattr__(view, name, field)
    return view


def checked_seat(table: Table, seat: int) -> int:
    players = table.rules.players
    if not -players <= seat < players:
        raise IndexError("there is no such seat; the next one is (view.seat + 1) % view.players")
    return checked_index(seat, players)


def uniform_float(stream: Stream) -> float:
    return (next_word(stream) >> (RANDOM_BITS - _FLOAT_BITS)) / (1 << _FLOAT_BITS)


def pick_item(stream: Stream, sequence: Sequence[T]) -> T:
    if len(sequence) == 0:
        raise IndexError("cannot choose from an empty sequence")
    return sequence[below(stream, len(sequence))]


class CodedRules(Value):
    """What compiled code gets for `Rules`. The compiler reads each option from the codes."""

    __slots__ = ("_codes",)


def _coded_rules(codes: RuleCodes) -> Any:
    return build(CodedRules, codes)


@compiled_as(_coded_rules)
def _rules_of(codes: RuleCodes) -> Rules:
    return decode_rules(codes)
