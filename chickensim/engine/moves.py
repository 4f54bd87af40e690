"""Which moves are legal. A set of moves is two masks: the tiles that may cover their low number, and their high one."""

from chickensim.core.bits import drop_lowest, lowest_bit, pick, rarely
from chickensim.core.numbering import (
    CODES_PER_TILE,
    HIGH,
    HIGH_IN_LARGE,
    HIGH_IN_SMALL,
    LOW,
    LOW_IN_LARGE,
    LOW_IN_SMALL,
    ONLY,
    SMALL_NUMBERS,
    move_code,
)
from chickensim.engine.codes import RuleCodes
from chickensim.engine.table import Table


def update_wanted(table: Table) -> None:
    """The foot rule: while a double is owed tiles, only its number may be covered. Otherwise any open end may."""
    table.wanted = pick(table.toes_left > 0, 1 << table.foot, table.open_numbers)
    table.fit_low, table.fit_high = tiles_fitting(table.rules, table.wanted)


def tiles_fitting(rules: RuleCodes, numbers: int) -> tuple[int, int]:
    """The tiles that show one of the numbers on their low half, and on their high half. A double counts as low."""
    small, large = numbers % (1 << SMALL_NUMBERS), numbers >> SMALL_NUMBERS
    low, high = LOW_IN_SMALL[small], HIGH_IN_SMALL[small]
    if rarely(rules.highest >= SMALL_NUMBERS):
        low, high = low | LOW_IN_LARGE[large], high | HIGH_IN_LARGE[large]
    return low, high


def showing_any(rules: RuleCodes, numbers: int) -> int:
    """The tiles of the set that show one of the numbers."""
    low, high = tiles_fitting(rules, numbers)
    return rules.whole_set & (low | high)


def legal_moves(table: Table, seat: int) -> tuple[int, int]:
    """The moves that a seat could make now."""
    hand = table.hands[seat]
    return hand & table.fit_low, hand & table.fit_high


def is_legal(table: Table, tile: int, covers: int) -> bool:
    """Whether the seat to move may cover a number with a tile. The tile shows that number, or is NO_TILE."""
    return bool(table.hands[table.seat] & ONLY[tile]) & bool(table.wanted >> covers & 1)


def is_legal_code(table: Table, code: int) -> bool:
    return is_legal(table, code // CODES_PER_TILE, code % CODES_PER_TILE)


def write_move_codes(table: Table, seat: int, codes: list[int], count: int) -> int:
    """Put the codes of a seat's legal moves after the first `count` of `codes`, and return the new count.

    They come in tile order, the lower covered number first. `codes` needs room for one more.
    """
    low, high = legal_moves(table, seat)
    tiles = low | high
    while tiles:
        tile = lowest_bit(tiles)
        tiles = drop_lowest(tiles)
        codes[count] = move_code(tile, LOW[tile])
        count += bool(low & ONLY[tile])
        codes[count] = move_code(tile, HIGH[tile])
        count += bool(high & ONLY[tile])
    return count


def move_codes(table: Table, seat: int) -> list[int]:
    """`write_move_codes` as a new list, for plain Python."""
    low, high = legal_moves(table, seat)
    codes = []
    tiles = low | high
    while tiles:
        only = tiles & -tiles
        tiles ^= only
        tile = only.bit_length() - 1
        if low & only:
            codes.append(tile * CODES_PER_TILE + LOW[tile])
        if high & only:
            codes.append(tile * CODES_PER_TILE + HIGH[tile])
    return codes
