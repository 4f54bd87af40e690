"""A view as the line of JSON that a program is sent. Writing it is most of a program's cost, hence the caches."""

import ctypes
import functools
import itertools
import struct

import msgspec

from chickensim.bot.sequences import numbers_in
from chickensim.bot.view import uniform_float
from chickensim.core.numbering import CODES_PER_TILE, HIGH, LOW, NO_TILE, PIPS
from chickensim.core.structs import MASK_BYTES
from chickensim.engine.moves import move_codes
from chickensim.engine.table import Table, TurnEntry, count_ends
from chickensim.rules import Rules

FORMAT = 1

_TILE_NAMES = [f"{high}-{low}" for high, low in zip(HIGH, LOW, strict=True)]
_BITS = bytes.maketrans(b"01", b"\0\1")
_TURN_BYTES = ctypes.sizeof(TurnEntry)


class RequestWriter:
    """For the tables of one set of rules."""

    def __init__(self, rules: Rules) -> None:
        self._players, self._numbers, self._last_round = rules.players, rules.highest + 1, len(rules.doubles) - 1
        self._whole_set = (1 << rules.tile_count) - 1
        self._points = list(map(rules.points, HIGH, LOW))
        self._rules = msgspec.Raw(msgspec.json.encode({**rules.options(), "tile_count": rules.tile_count}))

    def request(self, table: Table) -> tuple[bytes, dict[str, int]]:
        """The line for the seat to move, and the code of each of its moves by the way in which that is written."""
        seat, toes_left, played = table.seat, table.toes_left, table.played
        packed = bytes(table.hands)
        starts = range(0, self._players * MASK_BYTES, MASK_BYTES)
        hands = [int.from_bytes(packed[start : start + MASK_BYTES], "little") for start in starts]
        moves = {_move_name(code): code for code in move_codes(table, seat)}
        ends = table.places[: self._numbers]
        ends[table.foot] = count_ends(table, table.foot)
        turns = struct.unpack_from(f"{_TURN_BYTES}s" * table.turn_count, table, Table.offsets["history"])
        request = {
            "format": FORMAT,
            "moves": list(moves),
            "points": [self._points[code // CODES_PER_TILE] for code in moves.values()],
            "hand": _tiles(hands[seat]),
            "played": _tiles(played),
            "unseen": _tiles(self._whole_set & ~(hands[seat] | played)),
            "wanted": _numbers(table.wanted),
            "ends": ends,
            "foot": table.foot if toes_left else -1,
            "toes_left": toes_left,
            "seat": seat,
            "first": table.first,
            "players": self._players,
            "hand_sizes": list(map(int.bit_count, hands)),
            "yard_size": table.yard_size,
            "double": table.double,
            "rounds_left": self._last_round - table.round,
            "totals": table.totals[: self._players],
            "random": uniform_float(table.streams[seat]),
            "history": list(map(_turn, turns)),
            "rules": self._rules,
        }
        return msgspec.json.encode(request) + b"\n", moves


_numbers = functools.lru_cache(maxsize=2**12)(numbers_in)


def _tiles(mask: int) -> list[str]:
    return list(itertools.compress(_TILE_NAMES, f"{mask:b}".encode().translate(_BITS)[::-1]))


@functools.cache
def _move_name(code: int) -> str:
    tile, covers = divmod(code, CODES_PER_TILE)
    return f"{covers}-{PIPS[tile] - covers}"


@functools.lru_cache(maxsize=2**18)
def _turn(packed: bytes) -> msgspec.Raw:
    entry = TurnEntry.from_buffer_copy(packed)
    passed = entry.tile == NO_TILE
    move = None if passed else _move_name(entry.tile * CODES_PER_TILE + entry.covers)
    turn = {"seat": entry.seat, "wanted": _numbers(entry.wanted), "drew": entry.drew, "passed": passed, "move": move}
    return msgspec.Raw(msgspec.json.encode(turn))
