"""Tiles as bit positions: 0-0 is bit 0, then 1-0, 1-1, 2-0 and so on, whatever the set."""

from collections.abc import Callable

from chickensim.core.bits import Lookup, MaskLookup

NUMBERS = 19
NO_NUMBER = NUMBERS

_HALVES = [(high, low) for high in range(NUMBERS) for low in range(high + 1)]
TILES = len(_HALVES)
NO_TILE = TILES


def _by_number(holds: Callable[[int, int, int], bool]) -> MaskLookup:
    return MaskLookup(
        sum(1 << index for index, (high, low) in enumerate(_HALVES) if holds(number, high, low))
        for number in range(NUMBERS + 1)
    )


HIGH = Lookup(high for high, _ in _HALVES)
LOW = Lookup(low for _, low in _HALVES)

# Each table ends with an empty mask, at NO_TILE or NO_NUMBER, so that "nothing" needs no branch.
ONLY = MaskLookup([*(1 << index for index in range(TILES)), 0])
SHOWING_LOW = _by_number(lambda number, high, low: low == number)
SHOWING_HIGH = _by_number(lambda number, high, low: low != high == number)
SHOWING = MaskLookup(low | high for low, high in zip(SHOWING_LOW, SHOWING_HIGH, strict=True))
DOUBLES_FROM = _by_number(lambda number, high, low: high == low >= number)


def tile_index(high: int, low: int) -> int:
    return (high * (high + 1) >> 1) + low
