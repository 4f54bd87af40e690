"""What a seat can see."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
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
    """The table as one seat sees it, which is what a bot's `choose` is given.

    It is read-only, and nothing in it depends on where the unseen tiles are.

    >>> def choose(view: View) -> Move:
    ...     return max(view.moves, key=lambda move: move.points)
    """

    __slots__ = ("_table", "seat")
    _table: Table
    seat: int
    """My seat, from 0. Play passes to the next higher seat."""

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves, in tile order. If a tile fits both ways, the move that covers its lower number is first."""
        return moves_of(self._table, self.seat)

    @property
    def wanted(self) -> tuple[int, ...]:
        """The numbers that a tile may cover now, in rising order.

        While a double is owed tiles, this is its number alone. Otherwise it is the number of every open end.
        """
        return numbers_in(self._table.wanted)

    @property
    def hand(self) -> TileSet:
        """My tiles."""
        return tile_set(self._table.hands[self.seat])

    @property
    def played(self) -> TileSet:
        """The tiles on the table, including the opening double."""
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
        """How many tiles lie face down in the yard, including any reserve that cannot be drawn."""
        return self._table.yard_size

    @property
    def toes_left(self) -> int:
        """How many tiles are still owed to the opening double or to a foot. In open play it is 0."""
        return self._table.toes_left

    @property
    def foot(self) -> int:
        """The number of the double that is still owed tiles, which may be the opening one. In open play it is -1."""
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
        """This round's finished turns, with the earliest first."""
        return history_of(self._table)

    @property
    def rules(self) -> Rules:
        """The rules in force, with each option as an attribute, such as `view.rules.toes`."""
        return _rules_of(self._table.rules)

    def hand_size(self, seat: int) -> int:
        """Count the tiles that a seat holds.

        Args:
            seat: The seat, from 0. As in a list, -1 is the last seat. The next one is `(view.seat + 1) % view.players`.

        Returns:
            The number of tiles in its hand.

        Raises:
            IndexError: There is no such seat.
        """
        return count_bits(self._table.hands[checked_seat(self._table, seat)])

    def total(self, seat: int) -> int:
        """Look up a seat's score in this game.

        Args:
            seat: The seat, from 0. As in a list, -1 is the last seat.

        Returns:
            The sum of its points in the earlier rounds. Lower is better.

        Raises:
            IndexError: There is no such seat.
        """
        return self._table.totals[checked_seat(self._table, seat)]

    def ends(self, number: int) -> int:
        """Count the open ends that show a number. A double that is still owed tiles is not an end.

        Args:
            number: The number to look for.

        Returns:
            How many ends show it, which is 0 for a number that is not in the set.
        """
        return count_ends(self._table, pick((number >= 0) & (number < NUMBERS), number, NO_NUMBER))

    def points(self, tiles: Tile | TileSet) -> int:
        """Work out what tiles score under these rules, if they are left in a hand.

        Args:
            tiles: One tile, or a set of them.

        Returns:
            Their points, added up.

        Raises:
            TypeError: The argument is neither a tile nor a set of tiles.
        """
        if isinstance(tiles, Tile):
            return self._table.rules.tile_points[tiles._index]
        return mask_points(self._table.rules, mask_of_set(tiles))

    def heavier(self, tile: Tile) -> TileSet:
        """Pick out the tiles that score more than one under these rules.

        Args:
            tile: The tile to compare with.

        Returns:
            Every such tile of the set, wherever it lies.

        Raises:
            TypeError: The argument is not a `Tile`. For a move, pass `move.tile`.
        """
        if not isinstance(tile, Tile):
            raise TypeError("heavier takes a tile. For a move, use move.tile.")
        return tile_set(self._table.rules.whole_set & self._table.rules.heavier[tile._index])

    def random(self) -> float:
        """Draw a number from this seat's own random stream, which the run's seed governs.

        Returns:
            A float that is at least 0 and less than 1.
        """
        return uniform_float(self._stream)

    def choice(self, sequence: Sequence[T]) -> T:
        """Pick an item with this seat's own random stream, which the run's seed governs.

        Args:
            sequence: The items to pick from, such as `view.moves`.

        Returns:
            One of the items. Each is equally likely.

        Raises:
            IndexError: The sequence is empty.
        """
        return pick_item(self._stream, sequence)

    def sample(self, greedy: bool = False) -> World:
        """Imagine one deal of the unseen tiles, to look ahead in. This draws from the seat's random stream.

        Args:
            greedy: Whether to suppose as well that no other seat has passed over a tile that scores more than the one
                it played. If no such deal is found, you get an ordinary sample.

        Returns:
            A world that agrees with all that this seat knows, picked at random from among those that do.

        Raises:
            ValueError: The round is over or blocked, or no deal agrees with a position that was built by hand.
        """
        # A world has views, so its module imports this one.
        from chickensim.bot.world import sample_world

        return sample_world(self._table, self.seat, greedy)

    def suppose(self, hands: Mapping[int, Iterable[Tile]]) -> World:
        """Imagine a deal in which some seats hold tiles that I name. This draws from the seat's random stream.

        Args:
            hands: By seat, the tiles that it is supposed to hold, such as `{1: [Tile(9, 9)]}`. They may be its whole
                hand or a part of it. As in a list, -1 is the last seat.

        Returns:
            A world in which those seats hold those tiles. The other unseen tiles are dealt as `sample` deals them.

        Raises:
            ValueError: The round is over, or the hands contradict what this seat has seen. A tile may be given twice
                or be known to lie elsewhere, a seat may be given too many, or the history may rule them out.
            IndexError: There is no such seat.
            TypeError: An item of a hand is not a `Tile`.
        """
        from chickensim.bot.world import suppose_world

        return suppose_world(self._table, self.seat, hands)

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
