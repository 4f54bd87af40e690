"""The state of a round, and of the game around it."""

import ctypes
from typing import Annotated

from chickensim.core.numbering import NUMBERS, TILES
from chickensim.core.structs import Byte, Int, Long, Mask, Struct, copy_struct, layout, masks, prefetch, reference
from chickensim.engine.codes import RuleCodes, encode_rules
from chickensim.engine.stream import Stream
from chickensim.rules import Rules
from chickensim.rules.options import MOST_PLAYERS

SEATS = MOST_PLAYERS
NOBODY = -1

# Each tile is drawn at most once and played at most once, and fewer than a lap of seats pass between two plays.
MOST_TURNS = TILES * (SEATS + 1)

# Where a round stands. `turn.advance` takes it from the first to one of the others.
UNDER_WAY, CHOICE, OVER = range(3)


@layout
class TurnEntry(Struct):
    wanted: Int
    seat: Byte
    drew: Byte
    tile: Byte  # NO_TILE for a pass
    covers: Byte


@layout
class Table(Struct):
    """Sets of tiles are masks over tile indices. Sets of numbers are masks over the numbers."""

    rules: Annotated[RuleCodes, reference(RuleCodes)]
    step: Int
    seat: Int
    drew: Int  # in the turn under way
    turn_count: Int
    yard_size: Int
    toes_left: Int
    foot: Int  # the number last covered, which is the foot's while toes are left
    open_numbers: Int
    wanted: Int
    went_out: Int
    # By number, how many tiles could cover it: its open ends, and the toes that are owed to it.
    places: Annotated[list[int], ctypes.c_uint8 * (NUMBERS + 1)]

    # The tiles that may cover a wanted number with their low half, and with their high half. A double counts as low.
    fit_low: Mask
    fit_high: Mask

    held: Mask  # by any seat
    played: Mask
    hands: Annotated[list[int], masks(SEATS)]
    yard: Annotated[list[int], ctypes.c_uint8 * TILES]  # drawn from the back, which leaves the drawn tiles in place

    double: Int
    first: Int
    streams: Annotated[list[Stream], Stream * SEATS]

    # The game around the round.
    entrants: Annotated[list[int], ctypes.c_uint8 * SEATS]
    round: Int
    game: Int  # in its batch
    deal: Long
    game_key: Long
    totals: Annotated[list[int], ctypes.c_int32 * SEATS]  # before this round
    is_made_up: Long  # from a description, so its history does not go back to the deal
    lane: Long  # which tells the tables apart that a bot plays at side by side
    history: Annotated[list[TurnEntry], TurnEntry * MOST_TURNS]


_BYTES_OF_ROUND = Table.offsets["entrants"]
_BYTES_BEFORE_HISTORY = Table.offsets["history"]
_BYTES_PER_TURN = ctypes.sizeof(TurnEntry)
_BYTES_USUALLY_IN_USE = _BYTES_BEFORE_HISTORY + 40 * _BYTES_PER_TURN
_BYTES_PER_CACHE_LINE = 64


def new_table(rules: Rules) -> Table:
    table = Table()
    table.rules = encode_rules(rules)
    return table


def table_from(content: bytes, rules: Rules) -> Table:
    """A table from the bytes of one. Those may come from another process, where its rules lay at another address."""
    table = Table.from_buffer_copy(content.ljust(ctypes.sizeof(Table), b"\0"))
    table.rules = encode_rules(rules)
    return table


def bytes_in_use(table: Table) -> int:
    return _BYTES_BEFORE_HISTORY + table.turn_count * _BYTES_PER_TURN


def used_bytes(table: Table) -> bytes:
    """A copy of the table that stops where its history does."""
    return ctypes.string_at(ctypes.addressof(table), bytes_in_use(table))


def copy_table(target: Table, source: Table) -> None:
    copy_struct(target, source, bytes_in_use(source))


def copy_dealt_round(target: Table, source: Table) -> None:
    """Copy a round that has had no turn yet, and keep the target's game."""
    copy_struct(target, source, _BYTES_OF_ROUND)


def prefetch_table(table: Table) -> None:
    """For a loop over many tables, which lie so far apart that the CPU would otherwise wait for each."""
    for offset in range(0, _BYTES_USUALLY_IN_USE, _BYTES_PER_CACHE_LINE):
        prefetch(table, offset)


def count_ends(table: Table, number: int) -> int:
    return table.places[number] - (number == table.foot) * table.toes_left


def can_draw(table: Table) -> bool:
    return table.yard_size > table.rules.reserve


def in_opening(table: Table) -> bool:
    return (table.toes_left > 0) & (table.foot == table.double)


def next_seat(table: Table, seat: int) -> int:
    return (seat + 1) * (seat + 1 < table.rules.players)
