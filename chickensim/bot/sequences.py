"""The view's sequences. A plain bot gets tuples. A compiled one gets these lazy walks, which allocate nothing."""

from __future__ import annotations

import ctypes
from typing import Any

from chickensim.core.bits import count_bits, drop_lowest, lowest_bit, pick
from chickensim.core.numbering import CODES_PER_TILE, NO_TILE, PIPS, move_code
from chickensim.core.values import Value, build, compiled_as
from chickensim.engine.codes import RuleCodes
from chickensim.engine.moves import legal_moves, move_codes, showing_any
from chickensim.engine.table import Table
from chickensim.tiles import Move, Tile, TileSet, tile_at, tile_set


class Walk(Value):
    """What a tuple offers, for a subclass with `_first`, `_rest` and `__len__`."""

    __slots__ = ()

    def __getitem__(self: Any, index: int) -> Any:
        return self._at(checked_index(index, len(self)))

    def _at(self: Any, index: int) -> Any:
        rest = self
        for _ in range(index):
            rest = rest._rest()
        return rest._first()

    def __contains__(self: Any, wanted: object) -> bool:
        return self.count(wanted) > 0

    def count(self: Any, wanted: object) -> int:
        count = 0
        for item in self:
            count += item == wanted
        return count

    def index(self: Any, wanted: object) -> int:
        for index, item in enumerate(self):
            if item == wanted:
                return index
        raise ValueError("not in the sequence")


def checked_index(index: int, length: int) -> int:
    if not -length <= index < length:
        raise IndexError("index out of range")
    return index + length if index < 0 else index


class Numbers(Walk):
    __slots__ = ("_numbers",)
    _numbers: int

    def __len__(self) -> int:
        return count_bits(self._numbers)

    def __bool__(self) -> bool:
        return self._numbers != 0

    def __contains__(self, number: Any) -> bool:
        return bool((number >= 0) & (number < 32) & (self._numbers >> (number & 31)))

    def _first(self) -> int:
        return lowest_bit(self._numbers)

    def _rest(self) -> Numbers:
        return build(Numbers, drop_lowest(self._numbers))


def _lazy_numbers(mask: int) -> Any:
    return build(Numbers, mask)


@compiled_as(_lazy_numbers)
def numbers_in(mask: int) -> tuple[int, ...]:
    return tuple(number for number in range(mask.bit_length()) if mask >> number & 1)


def _new_move(rules: RuleCodes, tile: int, covers: int) -> Move:
    return build(Move, move_code(tile, covers), covers, PIPS[tile] - covers, rules.tile_points[tile], tile_at(tile))


class MovesByCode(dict[int, Move]):
    """Every plain move under one set of rules, each made once, so that `is` means what it does compiled."""

    def __init__(self, rules: RuleCodes) -> None:
        self.rules = rules

    def __missing__(self, code: int) -> Move:
        return self.setdefault(code, _new_move(self.rules, *divmod(code, CODES_PER_TILE)))


_MOVES: dict[int, MovesByCode] = {}


def moves_by_code(rules: RuleCodes) -> MovesByCode:
    address = ctypes.addressof(rules)
    if address not in _MOVES:
        _MOVES[address] = MovesByCode(rules)
    return _MOVES[address]


@compiled_as(_new_move)
def move_of(rules: RuleCodes, tile: int, covers: int) -> Move:
    return moves_by_code(rules)[move_code(tile, covers)]


class Moves(Walk):
    """The tiles that can cover their low number, and those that can cover their high one."""

    __slots__ = ("_high", "_low", "_rules")
    _high: int
    _low: int
    _rules: RuleCodes

    def __len__(self) -> int:
        return count_bits(self._low) + count_bits(self._high)

    def __bool__(self) -> bool:
        return bool(self._low | self._high)

    def _first(self) -> Move:
        low, high = lowest_bit(self._low), lowest_bit(self._high)
        place = pick(low <= high, 2 * low, 2 * high + 1)
        facts = self._rules.moves[place]
        tile = build(Tile, place >> 1, facts.high, facts.low)
        return build(Move, facts.code, facts.covers, facts.leaves, facts.points, tile)

    def _rest(self) -> Moves:
        low, high = self._low, self._high
        was_low = lowest_bit(low) <= lowest_bit(high)
        return build(Moves, pick(was_low, high, drop_lowest(high)), pick(was_low, drop_lowest(low), low), self._rules)


def _lazy_moves(table: Table, seat: int) -> Any:
    low, high = legal_moves(table, seat)
    return build(Moves, high, low, table.rules)


@compiled_as(_lazy_moves)
def moves_of(table: Table, seat: int) -> tuple[Move, ...]:
    return tuple(map(moves_by_code(table.rules).__getitem__, move_codes(table, seat)))


class Turn(Value):
    """One turn of this round, as everybody at the table saw it. Turns come from `view.history`."""

    __slots__ = ("_covers", "_rules", "_tile", "_wanted", "drew", "seat")
    _covers: int
    _rules: RuleCodes
    _tile: int
    _wanted: int
    drew: int
    """How many tiles the seat drew."""
    seat: int
    """The seat whose turn it was."""

    @property
    def wanted(self) -> tuple[int, ...]:
        """The numbers that a tile could have covered in that turn, in rising order."""
        return numbers_in(self._wanted)

    @property
    def fitting(self) -> TileSet:
        """Every tile of the set that shows one of the numbers in `wanted`, wherever it lay."""
        return tile_set(showing_any(self._rules, self._wanted))

    @property
    def passed(self) -> bool:
        """Whether the turn ended with no tile played."""
        return self._tile == NO_TILE

    @property
    def move(self) -> Move | None:
        """The move that was made, or None if the seat passed."""
        if self._tile == NO_TILE:
            return None
        return move_of(self._rules, self._tile, self._covers)

    def __repr__(self) -> str:
        return f"Turn(seat={self.seat}, wanted={self.wanted}, drew={self.drew}, move={self.move})"


class History(Walk):
    __slots__ = ("_start", "_stop", "_table")
    _start: int
    _stop: int
    _table: Table

    def __len__(self) -> int:
        return self._stop - self._start

    def __bool__(self) -> bool:
        return self._start < self._stop

    def _at(self, index: int) -> Turn:
        entry = self._table.history[self._start + index]
        return build(Turn, entry.covers, self._table.rules, entry.tile, entry.wanted, entry.drew, entry.seat)

    def _first(self) -> Turn:
        return self._at(0)

    def _rest(self) -> History:
        return build(History, self._start + 1, self._stop, self._table)


def _lazy_history(table: Table) -> Any:
    return build(History, 0, table.turn_count, table)


@compiled_as(_lazy_history)
def history_of(table: Table) -> tuple[Turn, ...]:
    history = _lazy_history(table)
    return tuple(map(history._at, range(len(history))))
