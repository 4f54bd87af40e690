"""Setting up a round: the shuffle, the hands and the opening double."""

from chickensim.core.bits import RANDOM_BITS, drop_lowest, lowest_bit, mix
from chickensim.core.numbering import DOUBLES_FROM, HIGH, NO_TILE, NUMBERS, ONLY, tile_index
from chickensim.engine.codes import DRAW_IN_TURN, HIGHEST_HELD, RANDOM_LEADER, SET_ASIDE
from chickensim.engine.moves import update_wanted
from chickensim.engine.stream import derive
from chickensim.engine.table import NOBODY, OVER, SEATS, UNDER_WAY, Table, next_seat
from chickensim.engine.turn import lay_from_hand, take_from_yard

# Branches of a round's key, which saved seeds depend on. The seats' own streams take the others, in order.
_SHUFFLE, _LEADER = 8, 9

# One random word places four tiles. That leaves a bias under one part in ten million, with the largest set.
_TILES_PER_WORD = 4
_FRACTION_BITS = 55


def begin_game(table: Table, seed: int, deal: int) -> None:
    """A game's tiles follow from the seed and the deal's number alone, whoever sits at the table."""
    table.deal = deal
    table.game_key = derive(seed, deal)
    table.round = 0
    for seat in range(SEATS):
        table.totals[seat] = 0


def deal_round(table: Table) -> None:
    rules = table.rules
    key = derive(table.game_key, table.round)
    for seat in range(rules.players):
        table.streams[seat].position = derive(key, seat if seat < _SHUFFLE else seat + 2)
    double = rules.round_doubles[table.round]
    set_aside = tile_index(double, double) if rules.opening == SET_ASIDE else NO_TILE
    _shuffle(table, derive(key, _SHUFFLE), set_aside)
    deal_from_yard(table, double, _leader(table, key))


def deal_from_yard(table: Table, double: int, leader: int) -> None:
    """Deal the hands from a shuffled yard, and open the round."""
    rules = table.rules
    table.held = ONLY[NO_TILE]
    for seat in range(rules.players):
        hand = ONLY[NO_TILE]
        for place in range(table.yard_size - rules.hand, table.yard_size):
            hand |= ONLY[table.yard[place]]
        table.yard_size -= rules.hand
        table.hands[seat] = hand
        table.held |= hand
    if rules.opening == SET_ASIDE:
        open_round(table, double, leader)
        return
    tile = _draw_for_opening(table, double, leader)
    holder = 0
    while not table.hands[holder] & ONLY[tile]:
        holder += 1
    lay_from_hand(table, holder, tile)
    open_round(table, HIGH[tile], next_seat(table, holder))


def open_round(table: Table, double: int, first: int) -> None:
    """Begin play, with the hands and the yard in place and the double in neither."""
    rules = table.rules
    table.double = table.foot = double
    table.first = table.seat = first
    table.played = ONLY[tile_index(double, double)]
    table.toes_left = rules.arms
    table.drew = table.turn_count = table.open_numbers = 0
    for number in range(NUMBERS):
        table.places[number] = 0
    table.places[double] = rules.arms
    update_wanted(table)

    opener = (first if first else rules.players) - 1
    table.went_out = NOBODY if table.hands[opener] else opener
    table.step = UNDER_WAY if table.hands[opener] else OVER


def _leader(table: Table, round_key: int) -> int:
    rules = table.rules
    if rules.leader == RANDOM_LEADER:
        return derive(round_key, _LEADER) % rules.players
    return (table.game_key + table.round) % rules.players


def _shuffle(table: Table, position: int, set_aside: int) -> None:
    """Fill the yard by Fisher and Yates's method, inside out."""
    yard = table.yard
    size = table.yard_size = table.rules.tile_count - (set_aside != NO_TILE)
    fraction = 0
    for count in range(size):
        if count % _TILES_PER_WORD == 0:
            fraction = mix(position + count) >> (RANDOM_BITS - _FRACTION_BITS)
        scaled = fraction * (count + 1)
        place = scaled >> _FRACTION_BITS
        fraction = scaled & ((1 << _FRACTION_BITS) - 1)
        yard[count] = yard[place]
        yard[place] = count + (count >= set_aside)


def _draw_for_opening(table: Table, double: int, leader: int) -> int:
    """Draw until somebody holds a double that may open the round, and return that tile."""
    rules = table.rules
    openers = DOUBLES_FROM[0] if rules.opening == HIGHEST_HELD else ONLY[tile_index(double, double)]
    seat = leader
    while table.yard_size > 0:
        if table.held & openers and (seat == leader or rules.opening == DRAW_IN_TURN):
            break
        take_from_yard(table, seat)
        seat = next_seat(table, seat)
    held = table.held & openers
    while drop_lowest(held):
        held = drop_lowest(held)
    return lowest_bit(held)
