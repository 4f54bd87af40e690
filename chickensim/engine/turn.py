"""A turn: draw, then play or pass. Each step ends by setting `table.step` to the one that follows.

Whether a tile fits is a coin toss to the CPU, so these steps say `pick`, `&` and `|` where `if` would cost a
misprediction. A plain `if` tests only what is rare, or the same for a whole run.
"""

from chickensim.core.bits import count_bits, lowest_bit, pick
from chickensim.core.numbering import HIGH, LOW, NO_NUMBER, NO_TILE, ONLY, SHOWING, SHOWING_HIGH, SHOWING_LOW
from chickensim.engine.codes import END_ROUND, KEEP, UNTIL_PLAYABLE
from chickensim.engine.table import (
    CHOICE,
    DRAW,
    FORCED,
    OVER,
    PASS,
    Table,
    can_draw,
    count_moves,
    in_opening,
    next_seat,
)


def begin_turn(table: Table) -> None:
    moves = count_moves(table, table.seat)
    drawable = can_draw(table)
    blocked = (not drawable) & (not table.held & (table.fit_low | table.fit_high))
    table.drew = 0
    table.step = pick(blocked, OVER, pick((moves == 0) & drawable, DRAW, min(moves, CHOICE)))


def take_from_yard(table: Table, seat: int) -> None:
    table.yard_size -= 1
    tile = ONLY[table.yard[table.yard_size]]
    table.hands[seat] |= tile
    table.held |= tile


def draw(table: Table) -> None:
    rules = table.rules
    take_from_yard(table, table.seat)
    table.drew += 1
    moves = count_moves(table, table.seat)
    again = (rules.draw == UNTIL_PLAYABLE) & (moves == 0) & can_draw(table)
    table.step = pick(again, DRAW, pick(keeps_drawn_tile(table), PASS, min(moves, CHOICE)))


def keeps_drawn_tile(table: Table) -> bool:
    rules = table.rules
    in_foot = pick(in_opening(table), rules.drawn_in_opening, rules.drawn_in_foot)
    return pick(table.toes_left > 0, in_foot, rules.drawn_in_open) == KEEP


def pass_turn(table: Table) -> None:
    _finish_turn(table, NO_TILE, 0)
    begin_turn(table)


def is_legal(table: Table, tile: int, covers: int) -> bool:
    """Whether the seat to move may cover a number with a tile. The tile shows that number, or is NO_TILE."""
    return bool(table.hands[table.seat] & ONLY[tile]) & bool(table.wanted >> covers & 1)


def play_forced(table: Table) -> None:
    hand = table.hands[table.seat]
    tile = lowest_bit(hand & (table.fit_low | table.fit_high))
    play(table, tile, pick(hand & table.fit_low, LOW[tile], HIGH[tile]))


def play(table: Table, tile: int, covers: int) -> None:
    """Make a legal move."""
    seat = table.seat
    leaves = HIGH[tile] + LOW[tile] - covers
    _finish_turn(table, tile, covers)
    lay_from_hand(table, seat, tile)
    _cover(table, covers, leaves)
    begin_turn(table)
    if not table.hands[seat]:
        table.went_out = seat
        table.step = OVER
    if table.rules.dead_foot == END_ROUND and covers == leaves and _foot_is_dead(table):
        table.step = OVER


def lay_from_hand(table: Table, seat: int, tile: int) -> None:
    only = ONLY[tile]
    table.hands[seat] ^= only
    table.held ^= only
    table.played |= only


def advance(table: Table) -> None:
    """Take every step that needs no decision, until a seat has a choice or the round is over."""
    while table.step != CHOICE and table.step != OVER:
        if table.step == DRAW:
            draw(table)
        elif table.step == FORCED:
            play_forced(table)
        else:
            pass_turn(table)


def update_wanted(table: Table) -> None:
    """Work out what may be played from the foot and the open ends."""
    in_foot = table.toes_left > 0
    table.wanted = pick(in_foot, 1 << table.foot, table.open_numbers)
    table.fit_low = pick(in_foot, SHOWING_LOW[table.foot], table.open_low)
    table.fit_high = pick(in_foot, SHOWING_HIGH[table.foot], table.open_high)


def _cover(table: Table, covers: int, leaves: int) -> None:
    in_foot = table.toes_left > 0
    is_double = covers == leaves
    table.ends[covers] -= not in_foot
    table.ends[leaves] += not is_double

    closed = pick(table.ends[covers] == 0, covers, NO_NUMBER)
    opened = pick(is_double, NO_NUMBER, leaves)
    table.open_numbers = table.open_numbers & ~(1 << closed) | (not is_double) << leaves
    table.open_low = table.open_low & ~SHOWING_LOW[closed] | SHOWING_LOW[opened]
    table.open_high = table.open_high & ~SHOWING_HIGH[closed] | SHOWING_HIGH[opened]

    table.toes_left = pick(is_double, table.rules.toes, table.toes_left - in_foot)
    table.foot = pick(is_double, covers, table.foot)
    update_wanted(table)


def _foot_is_dead(table: Table) -> bool:
    rules = table.rules
    return count_bits(rules.whole_set & ~table.played & SHOWING[table.foot]) < rules.toes


def _finish_turn(table: Table, tile: int, covers: int) -> None:
    seat, drew, wanted, turn_count = table.seat, table.drew, table.wanted, table.turn_count
    table.turn_count = turn_count + 1
    table.seat = next_seat(table, seat)
    entry = table.history[turn_count]
    entry.wanted = wanted
    entry.seat = seat
    entry.drew = drew
    entry.tile = tile
    entry.covers = covers
