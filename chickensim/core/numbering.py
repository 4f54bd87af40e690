"""Tiles and moves as numbers. A tile is a bit position: 0-0 is bit 0, then 1-0, 1-1, 2-0 and so on, in any set."""

from collections.abc import Callable

from chickensim.core.bits import Lookup, MaskLookup

NUMBERS = 19
NO_NUMBER = NUMBERS

_HALVES = [(high, low) for high in range(NUMBERS) for low in range(high + 1)]
TILES = len(_HALVES)
NO_TILE = TILES

CODES_PER_TILE = 32
NO_MOVE = NO_TILE * CODES_PER_TILE


def _by_number(holds: Callable[[int, int, int], bool]) -> MaskLookup:
    return MaskLookup(
        sum(1 << index for index, (high, low) in enumerate(_HALVES) if holds(number, high, low))
        for number in range(NUMBERS + 1)
    )


def _by_set(masks: tuple[int, ...]) -> MaskLookup:
    unions = [0]
    for mask in masks:
        unions += [union | mask for union in unions]
    return MaskLookup(unions)


HIGH = Lookup(high for high, _ in _HALVES)
LOW = Lookup(low for _, low in _HALVES)
PIPS = Lookup(high + low for high, low in _HALVES)

# Each table ends with an empty mask, at NO_TILE or NO_NUMBER, so that "nothing" needs no branch.
ONLY = MaskLookup([*(1 << index for index in range(TILES)), 0])
SHOWING = _by_number(lambda number, high, low: number in (high, low))
DOUBLES_FROM = _by_number(lambda number, high, low: high == low >= number)

# By a set of numbers, the tiles whose low half shows one of them, and those whose high half does. A double counts as
# low. One table for all 19 numbers would be too large, so the small and the large ones each have their own.
SMALL_NUMBERS = 10
_LOW_HALF = _by_number(lambda number, high, low: low == number)
_HIGH_HALF = _by_number(lambda number, high, low: low != high == number)
LOW_IN_SMALL, LOW_IN_LARGE = _by_set(_LOW_HALF[:SMALL_NUMBERS]), _by_set(_LOW_HALF[SMALL_NUMBERS:NUMBERS])
HIGH_IN_SMALL, HIGH_IN_LARGE = _by_set(_HIGH_HALF[:SMALL_NUMBERS]), _by_set(_HIGH_HALF[SMALL_NUMBERS:NUMBERS])


def tile_index(high: int, low: int) -> int:
    return (high * (high + 1) >> 1) + low


def move_code(tile: int, covers: int) -> int:
    """A move as the one number that a bot hands to the engine."""
    return tile * CODES_PER_TILE + covers
