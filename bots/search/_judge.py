"""The judge: a network that sees every hand, and predicts a seat's margin if `champion` plays them all from here.

Its items are the set's numbers. Any change here needs new weights: see docs/strong-bots.md.
"""

import numpy as np

from chickensim import TileSet, View, World
from chickensim.bots._features import count_spare_toes, fitting_tiles, set_scale, store
from chickensim.bots.search._pooling import Groups, Pooling, rate_groups

# Where a seat stands to the one that is to move. All the seats in BETWEEN count as one hand.
MOVER, NEXT, BETWEEN, PREVIOUS = range(4)
PLACES = 4
POINTS_PER_UNIT = 20

# A number's features come in blocks: one for each place, the yard's and its own. The context has none for the yard.
_NUMBER_BLOCK, _CONTEXT_BLOCK = 12, 16
ITEM_FEATURES = (PLACES + 2) * _NUMBER_BLOCK
CONTEXT_FEATURES = (PLACES + 1) * _CONTEXT_BLOCK


def place_of(seat: int, mover: int, players: int) -> int:
    steps = (seat - mover) % players
    return steps if steps <= NEXT else PREVIOUS if steps == players - 1 else BETWEEN


def can_judge(seat: int, mover: int, players: int) -> bool:
    """Whether the seat has its place to itself."""
    return players <= PLACES or place_of(seat, mover, players) != BETWEEN


def predict_margin(judge: Pooling, world: World, seat: int) -> float:
    view = world.view(world.seat)
    rating = rate_groups(judge, describe_world(view, world), place_of(seat, view.seat, view.players))[0]
    return POINTS_PER_UNIT * float(rating) / set_scale(view)


def describe_world(view: View, world: World) -> Groups:
    """The view is the mover's."""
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


def _describe_hand(
    view: View, hand: TileSet, theirs: TileSet, share: float, place: int, items: np.ndarray, context: np.ndarray
) -> None:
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
        for_number = (
            len(showing) * share / 2,
            1.0 * (len(showing) > 0),
            view.points(showing) * scale / 20,
            1.0 * len(double),
            view.points(double) * scale / 20,
            len(double) * len(showing) * share,
            len(leading_here) * share,
            1.0 * (len(leading_here) > 0),
            len(showing & to_mine) * share * (1 - len(double)),
            len(showing & to_theirs) * share,
            len(showing & (linked_twice if len(showing) > 1 else linked)) * share / 2,
            1.0 * (len(showing) > 0 and len(playable - showing) == 0),
        )
        store(items, number * (PLACES + 2) + place, for_number)
    for_hand = (
        len(hand) * share / 6,
        1.5 / (len(hand) * share),
        1.0 * (len(hand) == 1),
        1.0 * (len(hand) == 2),
        view.points(hand) * scale / 50,
        len(hand & fitting) * share / 4,
        1.0 * (len(hand & fitting) == 0),
        1.0 * (len(hand - fitting) == 0),
        view.points(hand - fitting) * scale / 30,
        len(hand - reachable) * share / 2,
        1.0 * (len(hand - reachable) == 0),
        1.0 * (len(playable) == 0),
        len(hand.doubles) * share / 2,
        view.points(hand.doubles - fitting) * scale / 20,
        view.points(hand.doubles & fitting) * scale / 20,
        variety * scale / 6,
    )
    store(context, place, for_hand)


def _describe_table(view: View, held: TileSet, items: np.ndarray, context: np.ndarray) -> None:
    """The yard and the ends."""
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
        for_yard = (
            len(in_yard) * scale / 3,
            len(in_yard) * per_draw * 3,
            view.points(in_yard) * per_draw * scale / 3,
            1.0 * len(yard_double),
            view.points(yard_double) * scale / 20,
            view.points(yard_double) * per_draw * scale / 2,
            len(in_yard & leading_here) * per_draw * 4,
            len(in_hands) * scale / 3,
            1.0 * (len(in_hands) == 0),
            len(in_hands & leading_here) * scale / 2,
            max(toes_owed - len(in_hands), 0) / 2,
            1.0 * (len(in_hands | in_yard) == 0),
        )
        for_number = (
            number * scale / 9,
            min(ends, 4) / 2,
            1.0 * (ends > 0),
            1.0 * (ends == 1),
            1.0 * in_foot,
            1.0 * (in_foot and len(in_hands | in_yard) < view.toes_left),
            1.0 * len(held_double),
            view.points(held_double) * scale / 20,
            view.points(held_double) * (ends == 0) * scale / 20,
            1.0 * to_come * (spare_toes < 0),
            1.0 * to_come * (spare_toes == 0),
            1.0 * to_come * (spare_toes == 1),
        )
        store(items, number * (PLACES + 2) + PLACES, for_yard)
        store(items, number * (PLACES + 2) + PLACES + 1, for_number)
    for_table = (
        1.0,
        1 / (view.players - 1),
        view.players / 4,
        drawable / 20,
        1.0 * (drawable == 0),
        3 / (3 + drawable),
        1.0 * (view.rules.reserve > 0),
        1.0 * (view.rules.drawn_in_foot == "keep"),
        view.toes_left / 3,
        1.0 * (view.toes_left == 1),
        1.0 * (view.toes_left == 2),
        1.0 * (view.toes_left > 0),
        open_numbers / 5,
        len(yard & fitting) * per_draw,
        view.points(yard) * per_draw * scale / 10,
        view.points(yard) * scale / 150,
    )
    store(context, PLACES, for_table)
