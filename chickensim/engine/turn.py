"""A turn: draw if need be, then play or pass.

A round is one long chain of steps that each wait for the last. So a move changes the table with `pick` where `if`
would be mispredicted, and looks up all that it may need at once.
"""

from chickensim.core.bits import count_bits, lowest_bit, pick, rarely
from chickensim.core.numbering import (
    HIGH,
    LOW,
    NO_TILE,
    ONLY,
    PIPS,
    SHOWING,
)
from chickensim.core.values import inlined
from chickensim.engine.codes import END_ROUND, FIRST_STUCK, KEEP, UNTIL_PLAYABLE
from chickensim.engine.moves import legal_moves, update_wanted
from chickensim.engine.table import CHOICE, OVER, UNDER_WAY, Table, can_draw, in_opening, next_seat


def take_turn(table: Table) -> None:
    """Draw if need be, and then pass or make the only move. With more moves, leave the turn at its CHOICE."""
    if not can_play(table):
        _draw(table)
        if not can_play(table) or rarely(_keeps_drawn_tile(table)):
            _pass(table)
            return
    low, high = legal_moves(table, table.seat)
    if count_bits(low) + count_bits(high) > 1:
        table.step = CHOICE
    else:
        tile = lowest_bit(low | high)
        play(table, tile, pick(low, LOW[tile], HIGH[tile]))


def play(table: Table, tile: int, covers: int) -> None:
    """Make a legal move."""
    seat, wanted = table.seat, table.wanted
    leaves = PIPS[tile] - covers
    _cover(table, covers, leaves)
    lay_from_hand(table, seat, tile)
    _finish_turn(table, wanted, tile, covers)
    table.step = UNDER_WAY
    if rarely(not table.hands[seat]):
        table.went_out = seat
        table.step = OVER
    if rarely(table.rules.dead_foot == END_ROUND) and _foot_is_dead(table, covers == leaves):
        table.step = OVER


def take_from_yard(table: Table, seat: int) -> None:
    table.yard_size -= 1
    tile = ONLY[table.yard[table.yard_size]]
    table.hands[seat] |= tile
    table.held |= tile


def lay_from_hand(table: Table, seat: int, tile: int) -> None:
    only = ONLY[tile]
    table.hands[seat] ^= only
    table.held ^= only
    table.played |= only


def is_stuck(table: Table) -> bool:
    """Whether the round is blocked, if the seat to move can neither play nor draw."""
    return (table.rules.blocked == FIRST_STUCK) | (not table.held & (table.fit_low | table.fit_high))


def can_play(table: Table) -> bool:
    return bool(table.hands[table.seat] & (table.fit_low | table.fit_high))


@inlined
def _draw(table: Table) -> None:
    while can_draw(table):
        take_from_yard(table, table.seat)
        table.drew += 1
        if not rarely(table.rules.draw == UNTIL_PLAYABLE) or can_play(table):
            return


def _keeps_drawn_tile(table: Table) -> bool:
    rules = table.rules
    in_foot = pick(in_opening(table), rules.drawn_in_opening, rules.drawn_in_foot)
    return pick(table.toes_left > 0, in_foot, rules.drawn_in_open) == KEEP


def _pass(table: Table) -> None:
    """Pass. If the seat could draw nothing and play is stuck, the round is blocked instead."""
    if rarely((table.drew == 0) & is_stuck(table)):
        table.step = OVER
    else:
        _finish_turn(table, table.wanted, NO_TILE, 0)


def _cover(table: Table, covers: int, leaves: int) -> None:
    """A tile uses up a place for the number that it covers, and makes one for the other: a double, one for each toe."""
    toes, is_double, places = table.rules.toes, covers == leaves, table.places[covers]
    table.places[covers] = places - 1
    table.places[leaves] += pick(is_double, toes, 1)
    table.open_numbers = table.open_numbers & ~((places == 1) << covers) | 1 << leaves
    table.toes_left = pick(is_double, toes, max(table.toes_left - 1, 0))
    table.foot = covers
    update_wanted(table)


def _foot_is_dead(table: Table, just_begun: bool) -> bool:
    rules = table.rules
    return just_begun & (count_bits(rules.whole_set & ~table.played & SHOWING[table.foot]) < rules.toes)


def _finish_turn(table: Table, wanted: int, tile: int, covers: int) -> None:
    entry = table.history[table.turn_count]
    entry.wanted = wanted
    entry.seat = table.seat
    entry.drew = table.drew
    entry.tile = tile
    entry.covers = covers
    table.turn_count += 1
    table.seat = next_seat(table, table.seat)
    table.drew = 0
