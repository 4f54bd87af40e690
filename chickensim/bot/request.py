"""A view as the line of JSON that a program is sent."""

import ctypes
import functools
import struct

import msgspec

from chickensim.bot.sequences import numbers_in
from chickensim.bot.view import View
from chickensim.core.numbering import HIGH, LOW, NO_TILE, PIPS
from chickensim.engine.table import Table, TurnEntry
from chickensim.rules import Rules

FORMAT = 1

_TILE_NAMES = [f"{high}-{low}" for high, low in zip(HIGH, LOW, strict=True)]
_TURN = struct.Struct(f"{ctypes.sizeof(TurnEntry)}s")


def request_line(view: View) -> bytes:
    """`moves` comes straight after `format`, so that a program needs no JSON library to find them."""
    table, rules, moves = view._table, view.rules, view.moves
    seats, hand, played = range(rules.players), table.hands[view.seat], table.played
    ends = table.places[: rules.highest + 1]
    ends[table.foot] -= table.toes_left
    turns = ctypes.string_at(ctypes.addressof(table) + Table.offsets["history"], table.turn_count * _TURN.size)
    request = {
        "format": FORMAT,
        "moves": list(map(str, moves)),
        "points": [move.points for move in moves],
        "hand": _tiles(hand),
        "played": _tiles(played),
        "unseen": _tiles((1 << rules.tile_count) - 1 & ~(hand | played)),
        "wanted": view.wanted,
        "ends": ends,
        "foot": view.foot,
        "toes_left": view.toes_left,
        "seat": view.seat,
        "first": view.first,
        "players": rules.players,
        "hand_sizes": [table.hands[seat].bit_count() for seat in seats],
        "yard_size": view.yard_size,
        "double": view.double,
        "rounds_left": view.rounds_left,
        "totals": table.totals[: rules.players],
        "random": view.random(),
        "history": [_turn(*turn) for turn in _TURN.iter_unpack(turns)],
        "rules": _rules(rules),
    }
    return msgspec.json.encode(request) + b"\n"


def _tiles(mask: int) -> list[str]:
    return [name for name, bit in zip(_TILE_NAMES, reversed(f"{mask:b}"), strict=False) if bit == "1"]


@functools.lru_cache(maxsize=2**16)
def _turn(packed: bytes) -> msgspec.Raw:
    entry = TurnEntry.from_buffer_copy(packed)
    passed = entry.tile == NO_TILE
    move = None if passed else f"{entry.covers}-{PIPS[entry.tile] - entry.covers}"
    turn = {"seat": entry.seat, "wanted": numbers_in(entry.wanted), "drew": entry.drew, "passed": passed, "move": move}
    return msgspec.Raw(msgspec.json.encode(turn))


@functools.cache
def _rules(rules: Rules) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode({**rules.options(), "tile_count": rules.tile_count}))
