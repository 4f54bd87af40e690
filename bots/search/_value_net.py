"""The value net: it sees every hand, and predicts a seat's margin if the generalist plays them all from here.

It is a pooling network with one group, whose items are the set's numbers. Any change to a feature or to their order
needs new weights: see docs/strong-bots.md.
"""

from typing import NamedTuple

import numpy as np

from chickensim import TileSet, View, World
from chickensim.bots._features import count_spare_toes, fitting_tiles, set_scale, store
from chickensim.bots.search._pooling import Groups, Pooling, rate_groups

# Where a seat stands to the one that is to move. All the seats in BETWEEN count as one hand.
MOVER, NEXT, BETWEEN, PREVIOUS = range(4)
PLACES = 4
POINTS_PER_UNIT = 20  # of the network's output

# A number's features come in blocks: one for each place, its supply's and its own.
# The context has one for each place, and the table's.
_NUMBER_BLOCK, _CONTEXT_BLOCK = 12, 16
ITEM_FEATURES = (PLACES + 2) * _NUMBER_BLOCK
CONTEXT_FEATURES = (PLACES + 1) * _CONTEXT_BLOCK


def place_of(seat: int, mover: int, players: int) -> int:
    """Where the seat stands to the one that is to move: MOVER, NEXT, BETWEEN or PREVIOUS."""
    steps = (seat - mover) % players
    return steps if steps <= NEXT else PREVIOUS if steps == players - 1 else BETWEEN


def can_predict(seat: int, mover: int, players: int) -> bool:
    """Whether the value net has an output for this seat, which needs a place that no other seat shares."""
    return players <= PLACES or place_of(seat, mover, players) != BETWEEN


def predict_margin(value_net: Pooling, world: World, seat: int) -> float:
    """The value net's estimate of the seat's margin at the round's end, in points."""
    view = world.view(world.seat)
    rating = rate_groups(value_net, describe_world(view, world), place_of(seat, view.seat, view.players))[0]
    return POINTS_PER_UNIT * float(rating) / set_scale(view)


def describe_world(view: View, world: World) -> Groups:
    """The value net's inputs for a world, given the view of its seat to move."""
    numbers, nothing = view.rules.highest + 1, view.hand - view.hand
    items = np.zeros((numbers * (PLACES + 2), _NUMBER_BLOCK), np.float32)
    context = np.zeros((PLACES + 1, _CONTEXT_BLOCK), np.float32)
    held = nothing
    for seat in range(view.players):
        held |= world.hand(seat)
    for place in range(PLACES):
        hand, seats = nothing, 0
        for seat in range(view.players):
            if place_of(seat, view.seat, view.players) == place:
                hand, seats = hand | world.hand(seat), seats + 1
        if seats:
            _describe_hand(view, hand, held - hand, 1 / seats, place, items, context)
    _describe_table(view, held, items, context)
    return Groups(
        context.reshape(1, CONTEXT_FEATURES), items.reshape(numbers, ITEM_FEATURES), np.zeros(numbers, np.int64)
    )


class HandNumberFeatures(NamedTuple):
    """The features of one number in one place's hand. Its double is counted apart from its other tiles."""

    tiles: float
    has_any: float
    points: float
    has_double: float
    double_points: float
    own_toes: float  # tiles for the foot of that double
    openers: float  # tiles that fit another end, and so would leave this number
    has_opener: float
    toes_for_own_doubles: float  # tiles whose other number is that of a double in this hand
    openers_for_their_doubles: float  # tiles that show the number of another hand's double, which fits no end
    linked_tiles: float  # those whose other number is on another tile of this hand
    has_every_playable: float  # no playable tile is outside these


class HandFeatures(NamedTuple):
    """The features of one place's hand. A tile "fits" if it shows the number of an open end, or else is "stranded"."""

    size: float
    inverse_size: float
    has_one_tile: float
    has_two_tiles: float
    points: float
    fitting: float
    none_fit: float
    all_fit: float
    stranded_points: float
    unreachable: float  # tiles that no single play from this hand would make fit
    all_reachable: float
    none_playable: float
    doubles: float
    stranded_double_points: float
    fitting_double_points: float
    variety: float  # how many numbers it shows


def _describe_hand(
    view: View, hand: TileSet, theirs: TileSet, share: float, place: int, items: np.ndarray, context: np.ndarray
) -> None:
    """Write one place's features into `items` and `context`. `share` is 1 over the number of seats in that place."""
    scale = share * set_scale(view)
    fitting, fitting_twice = fitting_tiles(view)
    plain = hand - hand.doubles
    # Tiles that show the number of a double of mine, of one of theirs that is shut out, or of another tile of mine.
    to_mine = to_theirs = linked = linked_twice = reachable = playable = hand - hand
    variety = 0
    for number in range(view.rules.highest + 1):
        showing = plain.showing(number)
        variety += len(showing) > 0
        if hand.doubles.showing(number):
            to_mine |= showing
        if theirs.doubles.showing(number) and view.ends(number) == 0:
            to_theirs |= showing
        if len(showing) > 1:
            linked_twice |= linked & showing
            linked |= showing
        if view.ends(number) or showing & fitting:
            reachable |= hand.showing(number)
    for number in view.wanted:
        playable |= hand.showing(number)

    for number in range(view.rules.highest + 1):
        showing, double = plain.showing(number), hand.doubles.showing(number)
        leading_here = showing & (fitting_twice if view.ends(number) else fitting)
        for_number = HandNumberFeatures(
            tiles=len(showing) * share / 2,
            has_any=1.0 * (len(showing) > 0),
            points=view.points(showing) * scale / 20,
            has_double=1.0 * len(double),
            double_points=view.points(double) * scale / 20,
            own_toes=len(double) * len(showing) * share,
            openers=len(leading_here) * share,
            has_opener=1.0 * (len(leading_here) > 0),
            toes_for_own_doubles=len(showing & to_mine) * share * (1 - len(double)),
            openers_for_their_doubles=len(showing & to_theirs) * share,
            linked_tiles=len(showing & (linked_twice if len(showing) > 1 else linked)) * share / 2,
            has_every_playable=1.0 * (len(showing) > 0 and len(playable - showing) == 0),
        )
        store(items, number * (PLACES + 2) + place, for_number)
    for_hand = HandFeatures(
        size=len(hand) * share / 6,
        inverse_size=1.5 / (len(hand) * share),
        has_one_tile=1.0 * (len(hand) == 1),
        has_two_tiles=1.0 * (len(hand) == 2),
        points=view.points(hand) * scale / 50,
        fitting=len(hand & fitting) * share / 4,
        none_fit=1.0 * (len(hand & fitting) == 0),
        all_fit=1.0 * (len(hand - fitting) == 0),
        stranded_points=view.points(hand - fitting) * scale / 30,
        unreachable=len(hand - reachable) * share / 2,
        all_reachable=1.0 * (len(hand - reachable) == 0),
        none_playable=1.0 * (len(playable) == 0),
        doubles=len(hand.doubles) * share / 2,
        stranded_double_points=view.points(hand.doubles - fitting) * scale / 20,
        fitting_double_points=view.points(hand.doubles & fitting) * scale / 20,
        variety=variety * scale / 6,
    )
    store(context, place, for_hand)


class SupplyFeatures(NamedTuple):
    """How one number's tiles are split between the yard and the hands. Its double is counted apart."""

    yard_tiles: float
    draw_chance: float
    points_per_draw: float
    double_in_yard: float
    yard_double_points: float
    double_points_per_draw: float
    opener_draw_chance: float
    held_tiles: float
    none_held: float
    held_openers: float
    toes_short: float  # toes still to be laid, beyond those that the hands hold
    is_exhausted: float


class NumberFeatures(NamedTuple):
    """The features of one number on the table, and of its double."""

    pips: float
    ends: float
    is_open: float
    has_one_end: float
    is_foot: float
    foot_is_dead: float
    double_is_held: float
    held_double_points: float
    stranded_double_points: float
    double_would_block: float
    double_has_no_spare_toe: float
    double_has_one_spare_toe: float


class TableFeatures(NamedTuple):
    """The features of the rules, the foot and the yard."""

    bias: float
    per_opponent: float
    players: float
    drawable: float  # tiles in the yard, less the reserve
    cannot_draw: float
    inverse_drawable: float
    has_reserve: float
    keeps_tile_drawn_in_foot: float
    toes_left: float
    last_toe: float
    two_toes_left: float
    in_foot: float
    open_numbers: float
    fitting_draw_chance: float
    points_per_draw: float
    yard_points: float


def _describe_table(view: View, held: TileSet, items: np.ndarray, context: np.ndarray) -> None:
    """Write the features that belong to no one hand into `items` and `context`."""
    scale = set_scale(view)
    fitting, fitting_twice = fitting_tiles(view)
    yard = view.unseen - held
    drawable = min(max(view.yard_size - view.rules.reserve, 0), 45)
    per_draw = min(drawable, 1) / max(len(yard), 1)
    open_numbers = 0
    for number in range(view.rules.highest + 1):
        ends, in_foot, spare_toes = view.ends(number), view.foot == number, count_spare_toes(view, number)
        open_numbers += ends > 0
        in_yard, yard_double = (yard - yard.doubles).showing(number), yard.doubles.showing(number)
        in_hands, held_double = (held - held.doubles).showing(number), held.doubles.showing(number)
        to_come, leading_here = len(yard_double | held_double), fitting_twice if ends else fitting
        toes_owed = in_foot * view.toes_left + to_come * (view.rules.toes + (ends == 0))
        for_yard = SupplyFeatures(
            yard_tiles=len(in_yard) * scale / 3,
            draw_chance=len(in_yard) * per_draw * 3,
            points_per_draw=view.points(in_yard) * per_draw * scale / 3,
            double_in_yard=1.0 * len(yard_double),
            yard_double_points=view.points(yard_double) * scale / 20,
            double_points_per_draw=view.points(yard_double) * per_draw * scale / 2,
            opener_draw_chance=len(in_yard & leading_here) * per_draw * 4,
            held_tiles=len(in_hands) * scale / 3,
            none_held=1.0 * (len(in_hands) == 0),
            held_openers=len(in_hands & leading_here) * scale / 2,
            toes_short=max(toes_owed - len(in_hands), 0) / 2,
            is_exhausted=1.0 * (len(in_hands | in_yard) == 0),
        )
        for_number = NumberFeatures(
            pips=number * scale / 9,
            ends=min(ends, 4) / 2,
            is_open=1.0 * (ends > 0),
            has_one_end=1.0 * (ends == 1),
            is_foot=1.0 * in_foot,
            foot_is_dead=1.0 * (in_foot and len(in_hands | in_yard) < view.toes_left),
            double_is_held=1.0 * len(held_double),
            held_double_points=view.points(held_double) * scale / 20,
            stranded_double_points=view.points(held_double) * (ends == 0) * scale / 20,
            double_would_block=1.0 * to_come * (spare_toes < 0),
            double_has_no_spare_toe=1.0 * to_come * (spare_toes == 0),
            double_has_one_spare_toe=1.0 * to_come * (spare_toes == 1),
        )
        store(items, number * (PLACES + 2) + PLACES, for_yard)
        store(items, number * (PLACES + 2) + PLACES + 1, for_number)
    for_table = TableFeatures(
        bias=1.0,
        per_opponent=1 / (view.players - 1),
        players=view.players / 4,
        drawable=drawable / 20,
        cannot_draw=1.0 * (drawable == 0),
        inverse_drawable=3 / (3 + drawable),
        has_reserve=1.0 * (view.rules.reserve > 0),
        keeps_tile_drawn_in_foot=1.0 * (view.rules.drawn_in_foot == "keep"),
        toes_left=view.toes_left / 3,
        last_toe=1.0 * (view.toes_left == 1),
        two_toes_left=1.0 * (view.toes_left == 2),
        in_foot=1.0 * (view.toes_left > 0),
        open_numbers=open_numbers / 5,
        fitting_draw_chance=len(yard & fitting) * per_draw,
        points_per_draw=view.points(yard) * per_draw * scale / 10,
        yard_points=view.points(yard) * scale / 150,
    )
    store(context, PLACES, for_table)
