"""The vocabulary of the game: a tile, a set of tiles, and a move."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from chickensim.core.bits import count_bits, drop_lowest, lowest_bit, pick
from chickensim.core.numbering import (
    DOUBLES_FROM,
    HIGH,
    LOW,
    NO_NUMBER,
    NO_TILE,
    NUMBERS,
    ONLY,
    SHOWING,
    TILES,
    tile_index,
)
from chickensim.core.values import Keyed, Ordered, build, compiled_as


class Tile(Ordered):
    """A domino. Tiles can be compared, and sort in tile order: 0-0, 1-0, 1-1, 2-0 and so on.

    >>> Tile(4, 6), Tile(4, 6) == Tile(6, 4)
    (6-4, True)

    Args:
        one: The number on one half.
        other: The number on the other half. The order of the two does not matter.

    Raises:
        ValueError: A number is below 0 or above 18.
    """

    __slots__ = ("_index", "high", "low")
    _index: int
    high: int
    """The higher of its two numbers."""
    low: int
    """The lower of its two numbers."""

    def __new__(cls, one: int, other: int) -> Tile:
        if not (0 <= one < NUMBERS and 0 <= other < NUMBERS):
            raise ValueError("a tile's numbers run from 0 to 18")
        return tile_at(tile_index(int(max(one, other)), int(min(one, other))))

    @property
    def pips(self) -> int:
        """The sum of its two numbers. The rules may give it another score, which is `view.points(tile)`."""
        return self.high + self.low

    @property
    def is_double(self) -> bool:
        """Whether its two numbers are the same."""
        return self.high == self.low

    @property
    def _key(self) -> int:
        return self._index

    @property
    def _mask(self) -> int:
        return ONLY[self._index]

    def __reduce__(self) -> tuple[type[Tile], tuple[int, int]]:
        return Tile, (self.high, self.low)

    def __repr__(self) -> str:
        return f"{self.high}-{self.low}"


def _new_tile(index: int) -> Tile:
    return build(Tile, index, HIGH[index], LOW[index])


_TILES = tuple(_new_tile(index) for index in range(TILES))


@compiled_as(_new_tile)
def tile_at(index: int) -> Tile:
    return _TILES[index]


def _mask_of(tile: Tile) -> int:
    return ONLY[tile._index]


@compiled_as(_mask_of)
def _checked_mask_of(tile: Tile) -> int:
    if not isinstance(tile, Tile):
        hint = " Use move.tile." if isinstance(tile, Move) else ""
        raise TypeError(f"a TileSet holds tiles, not the {type(tile).__name__} {tile!r}.{hint}")
    return ONLY[tile._index]


def _gathered_mask(tiles: Iterable[Tile]) -> int:
    mask = ONLY[NO_TILE]
    for tile in tiles:
        mask = mask | _checked_mask_of(tile)
    return mask


def mask_of_set(tiles: TileSet) -> int:
    if isinstance(tiles, TileSet):
        return tiles._mask
    if not isinstance(tiles, set | frozenset):
        raise TypeError(f"a TileSet combines with another set of tiles, not the {type(tiles).__name__} {tiles!r}.")
    return _gathered_mask(tiles)


# Plain bots spend most of their time in three of a TileSet's methods. So those are spelled out for Python, with no
# inner calls, and these are what the compiler takes in their place.
def _without(tiles: TileSet, tile: Tile) -> TileSet:
    return build(TileSet, tiles._mask & ~_mask_of(tile))


def _showing(tiles: TileSet, number: int) -> TileSet:
    return build(TileSet, tiles._mask & SHOWING[pick((number >= 0) & (number < NUMBERS), number, NO_NUMBER)])


def _size(tiles: TileSet) -> int:
    return count_bits(tiles._mask)


_blank = object.__new__
_ALL_BUT = [(1 << TILES) - 1 - only for only in ONLY]
_SHOWING = list(SHOWING)
# By mask, sets of tiles that share a number. The same few recur, and finding one is quicker than making it.
_SUITS: dict[int, TileSet] = {}
_MOST_SUITS = 2**14


def _new_suit(mask: int) -> TileSet:
    if len(_SUITS) >= _MOST_SUITS:
        _SUITS.clear()
    return _SUITS.setdefault(mask, tile_set(mask))


class TileSet(Keyed):
    """A set of tiles that never changes, such as `view.hand`.

    Like a frozenset, it supports `len`, `in`, `&`, `|`, `-`, `^`, `==` and `<=`, and is false when it is empty. A loop
    over it gives the tiles in tile order.

    >>> hand = TileSet([Tile(9, 4), Tile(9, 9), Tile(3, 0)])
    >>> hand.showing(9) - hand.doubles
    TileSet([9-4])

    Args:
        tiles: The tiles to hold. Without them, the set is empty.

    Raises:
        TypeError: An item is not a `Tile`.
    """

    __slots__ = ("_mask",)
    _mask: int
    # It has no public field to guard, and Python then stores the private one far faster.
    __setattr__, __delattr__ = object.__setattr__, object.__delattr__  # type: ignore[assignment]

    def __new__(cls, tiles: Iterable[Tile] | None = None) -> TileSet:
        if tiles is None:
            return tile_set(ONLY[NO_TILE])
        return tile_set(_gathered_mask(tiles))

    @compiled_as(_without)
    def without(self, tile: Tile) -> TileSet:
        """Leave one tile out.

        Args:
            tile: The tile to leave out, which need not be in the set.

        Returns:
            A set of the other tiles.

        Raises:
            TypeError: The argument is not a `Tile`. For a move, pass `move.tile`.
        """
        if type(tile) is not Tile:
            _checked_mask_of(tile)
        rest = _blank(TileSet)
        rest._mask = self._mask & _ALL_BUT[tile._index]
        return rest

    @compiled_as(_showing)
    def showing(self, number: int) -> TileSet:
        """Pick out the tiles that show a number. For example, `len(view.hand.showing(9))` counts my nines.

        Args:
            number: The number to look for.

        Returns:
            A set of the tiles that have it on either half.
        """
        mask = self._mask & _SHOWING[number] if 0 <= number < NUMBERS else 0
        try:
            return _SUITS[mask]
        except KeyError:
            return _new_suit(mask)

    @property
    def doubles(self) -> TileSet:
        """The doubles among these tiles."""
        return tile_set(self._mask & DOUBLES_FROM[0])

    @compiled_as(_size)
    def __len__(self) -> int:
        return self._mask.bit_count()

    def __bool__(self) -> bool:
        return bool(self._mask)

    def __contains__(self, tile: Tile) -> bool:
        return bool(self._mask & _checked_mask_of(tile))

    def __iter__(self) -> Iterator[Tile]:
        mask = self._mask
        while mask:
            yield _TILES[lowest_bit(mask)]
            mask = drop_lowest(mask)

    def __and__(self, other: TileSet) -> TileSet:
        return tile_set(self._mask & mask_of_set(other))

    def __or__(self, other: TileSet) -> TileSet:
        return tile_set(self._mask | mask_of_set(other))

    def __xor__(self, other: TileSet) -> TileSet:
        return tile_set(self._mask ^ mask_of_set(other))

    def __sub__(self, other: TileSet) -> TileSet:
        return tile_set(self._mask ^ (self._mask & mask_of_set(other)))

    def __le__(self, other: TileSet) -> bool:
        return not self - other

    def __ge__(self, other: TileSet) -> bool:
        return not mask_of_set(other) & ~self._mask

    def __lt__(self, other: TileSet) -> bool:
        return self <= other and not self >= other

    def __gt__(self, other: TileSet) -> bool:
        return self >= other and not self <= other

    def __eq__(self, other: object) -> bool:
        if isinstance(other, set | frozenset):
            return set(self) == other
        return self._mask == other._mask if isinstance(other, TileSet) else NotImplemented

    __hash__ = Keyed.__hash__

    @property
    def _key(self) -> int:
        return self._mask

    def _first(self) -> Tile:
        return tile_at(lowest_bit(self._mask))

    def _rest(self) -> TileSet:
        return tile_set(drop_lowest(self._mask))

    def __repr__(self) -> str:
        return f"TileSet([{', '.join(map(repr, self))}])"


def _new_tile_set(mask: int) -> TileSet:
    return build(TileSet, mask)


@compiled_as(_new_tile_set)
def tile_set(mask: int) -> TileSet:
    """`build(TileSet, mask)`, spelled out because plain bots make these by the million."""
    tiles = _blank(TileSet)
    tiles._mask = mask
    return tiles


class Move(Ordered):
    """A tile, and the number that it is played on. It prints with that number first: `9-4` covers a 9 and leaves a 4.

    You cannot make a move yourself. Moves come from `view.moves`, and sort in its order.
    """

    __slots__ = ("_key", "covers", "leaves", "points", "tile")
    _key: int  # its `move_code`
    covers: int
    """The number that the tile is played on."""
    leaves: int
    """The tile's other number, which is the same for a double."""
    points: int
    """What the tile scores under the rules in force."""
    tile: Tile
    """The tile that is played."""

    def __new__(cls, *args: object, **kwargs: object) -> Move:
        raise TypeError("a Move cannot be made: take one from view.moves")

    def __repr__(self) -> str:
        return f"{self.covers}-{self.leaves}"
