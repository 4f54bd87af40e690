"""A position as a graph, for the networks that look at every number: the numbers are nodes, and the tiles link them.

One graph holds what a seat can see, and the other what every hand holds. Both begin with the features of
`_features.py`, and follow its conventions. Any change to a value or to the order needs new weights.
"""

from typing import NamedTuple

import numpy as np

from chickensim import TileSet, View, World
from chickensim.bots._features import NUMBER_FEATURES, TABLE_FEATURES, Features, describe, set_scale, store

BLOCK = 8  # features are added in blocks of so many
_FADING = 0.85  # of a play's weight, with each later turn of its seat


class Graph(NamedTuple):
    """A network's inputs, as float32 matrices."""

    context: np.ndarray  # a single row
    nodes: np.ndarray  # a row for each number
    # Two rows for each number, with a column for each other one. They tell how surely the tile that joins the two is
    # mine, and how surely it is in another hand.
    links: np.ndarray


# The widths of a graph's context and of its nodes.
SEEN_WIDTHS = (TABLE_FEATURES + 4 * BLOCK, NUMBER_FEATURES + 4 * BLOCK)
OPEN_WIDTHS = (TABLE_FEATURES + 7 * BLOCK, NUMBER_FEATURES + 5 * BLOCK)


def seen_graph(view: View, features: Features) -> Graph:
    """What a seat can see. The features must be those of every number."""
    after = (view.seat + 1) % view.players
    graph = _begin_graph(view, features, [view.hand, view.unseen, features.evidence.plausible[after]], SEEN_WIDTHS)
    held = np.zeros(view.rules.highest + 1, np.float32)
    for number in range(len(held)):
        for seat in range(view.players):
            held[number] += np.float32(features.chances[seat, number])
    for tile in view.unseen - view.unseen.doubles:
        chance = min(held[tile.high], held[tile.low])
        graph.links[2 * tile.high + 1, tile.low] = graph.links[2 * tile.low + 1, tile.high] = chance
    describe_plays(view, features, after, graph.nodes[:, -BLOCK:])
    return graph


def open_graph(world: World, seat: int, faces_field: bool) -> tuple[Graph, float]:
    """What every hand holds, and the sign that turns a margin on the graph's side into this seat's.

    The round must not be over. `faces_field` tells that the other seats play unlike the learner: see `TurnFeatures`.
    """
    # In a duel, one seat's gain is the other's loss. So a network need only learn the side of the seat to move.
    is_swapped = world.view(seat).players == 2 and world.seat != seat
    view = world.view(world.seat if is_swapped else seat)
    held = view.hand - view.hand
    for step in range(1, view.players):
        held |= world.hand((view.seat + step) % view.players)
    after, before = world.hand((view.seat + 1) % view.players), world.hand(view.seat - 1)
    hands = [view.hand, after, before - after, held - after - before, view.unseen - held]
    graph = _begin_graph(view, describe(view, every_number=True), hands, OPEN_WIDTHS)
    for tile in held - held.doubles:
        graph.links[2 * tile.high + 1, tile.low] = graph.links[2 * tile.low + 1, tile.high] = 1
    steps = (world.seat - view.seat) % view.players
    turn = TurnFeatures(
        i_move=1.0 * (steps == 0),
        next_moves=1.0 * (steps == 1),
        second_moves=1.0 * (steps == 2),
        previous_moves=1.0 * (steps == view.players - 1),
        turns_to_mine=-steps % view.players / 4,
        can_draw_an_odd_number=1.0 * (max(view.yard_size - view.rules.reserve, 0) % 2),
        i_face_a_field=1.0 * (faces_field and not is_swapped),
        i_am_the_field=1.0 * (faces_field and is_swapped),
    )
    store(graph.context[:, -BLOCK:], 0, turn)
    return graph, -1.0 if is_swapped else 1.0


def unit_of(view: View) -> float:
    """The points of two average tiles. The networks' outputs are in this unit."""
    return 2 * view.points(view.hand | view.unseen | view.played) / view.rules.tile_count


class TurnFeatures(NamedTuple):
    """Whose choice it is, and who plays. In training, a "field" is some other bot in every seat but the learner's."""

    i_move: float
    next_moves: float
    second_moves: float
    previous_moves: float
    turns_to_mine: float
    can_draw_an_odd_number: float
    i_face_a_field: float
    i_am_the_field: float


class RuleFeatures(NamedTuple):
    """The options of the rules that `TableFeatures` leaves out."""

    bias: float
    fewer_toes: float
    blank_points: float
    out_on_double_points: float
    draws_until_playable: float
    keeps_tile_drawn_in_foot: float
    keeps_tile_drawn_in_open: float
    blocks_at_once: float  # when a foot is dead


def _begin_graph(view: View, features: Features, hands: list[TileSet], widths: tuple[int, int]) -> Graph:
    """A graph with my links, and the blocks of the rules and of each of the hands."""
    rules, scale, count = view.rules, set_scale(view), view.rules.highest + 1
    context, nodes = np.empty((1, widths[0]), np.float32), np.empty((count, widths[1]), np.float32)
    context[:, :TABLE_FEATURES] = features.table
    nodes[:, :NUMBER_FEATURES] = features.numbers
    for_rules = RuleFeatures(
        bias=1.0,
        fewer_toes=3.0 - rules.toes,
        blank_points=rules.blank * scale / 25,
        out_on_double_points=rules.out_on_double * scale / 50,
        draws_until_playable=1.0 * (rules.draw == "until-playable"),
        keeps_tile_drawn_in_foot=1.0 * (rules.drawn_in_foot == "keep"),
        keeps_tile_drawn_in_open=1.0 * (rules.drawn_in_open == "keep"),
        blocks_at_once=1.0 * (rules.dead_foot == "end-round"),
    )
    store(context[:, TABLE_FEATURES:], 0, for_rules)
    for place, hand in enumerate(hands):
        for_hand = context[:, TABLE_FEATURES + (place + 1) * BLOCK :]
        _describe_hand(view, features, hand, for_hand, nodes[:, NUMBER_FEATURES + place * BLOCK :])
    links = np.zeros((2 * count, count), np.float32)
    for tile in view.hand - view.hand.doubles:
        links[2 * tile.high, tile.low] = links[2 * tile.low, tile.high] = 1
    return Graph(context, nodes, links)


class HandFeatures(NamedTuple):
    """The features of some tiles, such as a hand or the yard. A tile that fits no open end is "stranded"."""

    size: float
    inverse_size: float
    points: float
    fitting: float
    all_fit: float
    none_playable: float
    stranded_points: float
    double_points: float


class SuitFeatures(NamedTuple):
    """The features of one number among those tiles. Its double is counted apart."""

    tiles: float
    has_none: float
    has_at_most_one: float
    has_at_most_two: float
    points: float
    has_double: float
    double_points: float
    openers: float  # tiles that fit another end, and so would leave this number


def _describe_hand(view: View, features: Features, hand: TileSet, context: np.ndarray, nodes: np.ndarray) -> None:
    scale, plain, fitting = set_scale(view), hand - hand.doubles, features.fitting
    for_hand = HandFeatures(
        size=len(hand) * scale / 10,
        inverse_size=(len(hand) > 0) * 2 / max(len(hand), 1),
        points=view.points(hand) * scale / 100,
        fitting=len(hand & fitting) * scale / 6,
        all_fit=1.0 * (len(hand - fitting) == 0),
        none_playable=1.0 * (len(hand.showing(view.foot) if view.toes_left else hand & fitting) == 0),
        stranded_points=view.points(hand - fitting) * scale / 40,
        double_points=view.points(hand.doubles) * scale / 40,
    )
    store(context, 0, for_hand)
    for number in range(len(nodes)):
        showing, double = plain.showing(number), hand.doubles.showing(number)
        for_suit = SuitFeatures(
            tiles=len(showing) * 0.5,
            has_none=1.0 * (len(showing) == 0),
            has_at_most_one=1.0 * (len(showing) <= 1),
            has_at_most_two=1.0 * (len(showing) <= 2),
            points=view.points(showing) * scale * 0.04,
            has_double=1.0 * len(double),
            double_points=view.points(double) * scale * 0.05,
            openers=len(showing & (features.fitting_twice if view.ends(number) else fitting)) * 0.5,
        )
        store(nodes, number, for_suit)


class PlayFeatures(NamedTuple):
    """What another seat's turns tell of one number. The first four count its plays, of which the older fade."""

    covered: float
    left: float
    opened: float  # it left the number when that could not be played on
    declined: float  # it played elsewhere
    last_covered: float
    last_left: float
    may_show_share: float  # of its tiles
    may_double_share: float


def describe_plays(view: View, features: Features, seat: int, nodes: np.ndarray) -> None:
    """Write a seat's `PlayFeatures` into a row for each number."""
    counts, weight, last = np.zeros((4, len(nodes))), 1.0, (-1, -1)
    for index in range(len(view.history) - 1, -1, -1):
        turn = view.history[index]
        if turn.seat != seat:
            continue
        move = turn.move
        if move is not None and not turn.drew:
            counts[0, move.covers] += weight * (len(turn.wanted) > 1)
            counts[1, move.leaves] += weight
            counts[2, move.leaves] += weight * (move.leaves not in turn.wanted)
            for number in turn.wanted:
                counts[3, number] += weight * (number != move.covers)
            last = (move.covers, move.leaves) if weight == 1 else last
        weight *= _FADING
    share = 1 / view.hand_size(seat)
    for number in range(len(nodes)):
        values = PlayFeatures(
            covered=float(counts[0, number]),
            left=float(counts[1, number]),
            opened=float(counts[2, number]),
            declined=float(counts[3, number]) * 0.5,
            last_covered=1.0 * (number == last[0]),
            last_left=1.0 * (number == last[1]),
            may_show_share=min(float(features.evidence.may_show[seat, number]) * share, 1.0),
            may_double_share=min(float(features.evidence.may_double[seat, number]) * share, 1.0),
        )
        store(nodes, number, values)
