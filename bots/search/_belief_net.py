"""The belief net: it infers from the others' choices which tiles they hold, if they play like the generalist.

A seat that let a heavy double go by has not got it; one that laid a double probably has a toe for it. It is a pooling
network with a group for each other seat and unseen tile, whose items are that seat's plays which bear on the tile. Any
change to a feature or to their order needs new weights: see docs/strong-bots.md.
"""

import math
from typing import NamedTuple

import numpy as np

from chickensim import Move, Tile, TileSet, View, World
from chickensim.bots._features import set_scale, store
from chickensim.bots.search._pooling import Groups, Pooling, rate_groups

_ITEM_HALF = 16  # an item is a row of PlayFeatures and then one of TileFeatures
ITEM_FEATURES = 2 * _ITEM_HALF
CONTEXT_FEATURES = 8
SAMPLES_PER_WORLD = 16


def infer_beliefs(belief_net: Pooling, view: View) -> np.ndarray:
    """For each other seat and unseen tile, the log-likelihood ratio that the plays give to the seat's holding it."""
    return rate_groups(belief_net, describe_plays(view), 0)


def sample_likely_world(beliefs: np.ndarray, view: View) -> World:
    """A world drawn from several samples, each with a chance in proportion to the likelihood of the others' plays."""
    chosen = view.sample()
    best = log_likelihood(beliefs, view, chosen) + _gumbel_noise(view)
    for _ in range(SAMPLES_PER_WORLD - 1):
        world = view.sample()
        noisy = log_likelihood(beliefs, view, world) + _gumbel_noise(view)
        if noisy > best:
            chosen, best = world, noisy
    return chosen


def _gumbel_noise(view: View) -> float:
    return -math.log(-math.log(max(view.random(), 1e-300)))


def log_likelihood(beliefs: np.ndarray, view: View, world: World) -> float:
    """The log-likelihood of the others' plays if the hands are this world's, up to a constant."""
    total = 0.0
    for group in held_groups(view, world):
        total += float(beliefs[group])
    return total


def held_groups(view: View, world: World) -> np.ndarray:
    """The indices of the (seat, unseen tile) groups whose seat holds the tile in this world."""
    groups = np.empty(len(view.unseen) - view.yard_size + 1, np.int64)
    count = 0
    for step in range(1, view.players):
        hand = world.hand((view.seat + step) % view.players)
        for place, tile in enumerate(view.unseen):
            groups[count] = (step - 1) * len(view.unseen) + place
            count += tile in hand
    return groups[:count]


class HoldingFeatures(NamedTuple):
    """The features of the claim that one seat holds one unseen tile: a group's context."""

    bias: float
    per_opponent: float
    is_double: float
    points: float
    never_ruled_out: float  # the seat has not drawn or passed when the tile would have fitted
    inverse_hand_size: float
    drawn_share: float  # of the seat's tiles
    yard_share: float  # of the unseen tiles


def describe_plays(view: View) -> Groups:
    """The belief net's inputs: a group for each other seat and unseen tile, with the plays that bear on it."""
    unseen, history = view.unseen, view.history
    contexts = np.empty(((view.players - 1) * len(unseen), CONTEXT_FEATURES), np.float32)
    owners = np.empty(len(history) * len(unseen), np.int64)
    halves = np.empty((2 * len(owners), _ITEM_HALF), np.float32)
    count = 0
    for step in range(1, view.players):
        seat, first_group = (view.seat + step) % view.players, (step - 1) * len(unseen)
        # The turns are undone one by one, so these are as they were before the turn in hand.
        size, drawn_since, off_table = view.hand_size(seat), 0, view.hand | unseen
        maybe_held, later_played = unseen, unseen - unseen
        places = np.zeros(view.rules.highest + 1, np.int64)  # ends, and toes that are owed
        for number in range(len(places)):
            places[number] = view.ends(number) + (view.foot == number) * view.toes_left
        for index in range(len(history) - 1, -1, -1):
            turn = history[index]
            move = turn.move
            if move is not None:
                places[move.covers] += 1
                places[move.leaves] -= view.rules.toes if move.tile.is_double else 1
                laid = view.played & TileSet([move.tile])
                off_table |= laid
                if turn.seat == seat:
                    later_played |= laid
            if turn.seat != seat:
                continue
            fitting = off_table & turn.fitting
            kept = turn.drew - (move is not None)
            size -= kept
            if move is None or turn.drew:
                maybe_held, drawn_since = maybe_held - fitting, drawn_since + kept
                continue
            bearing = maybe_held & (fitting | unseen.showing(move.leaves) | unseen.doubles)
            play = _describe_play(
                view, move, places, off_table, len(turn.wanted), size, drawn_since, len(later_played & fitting)
            )
            for place, tile in enumerate(unseen):
                if tile in bearing:
                    store(halves, 2 * count, play)
                    store(halves, 2 * count + 1, _describe_tile(view, tile, move, places, off_table, fitting))
                    owners[count] = first_group + place
                    count += 1
        for place, tile in enumerate(unseen):
            for_group = HoldingFeatures(
                bias=1.0,
                per_opponent=1 / (view.players - 1),
                is_double=1.0 * tile.is_double,
                points=view.points(tile) * set_scale(view) / 20,
                never_ruled_out=1.0 * (tile in maybe_held),
                inverse_hand_size=1.5 / view.hand_size(seat),
                drawn_share=drawn_since / (drawn_since + view.hand_size(seat)),
                yard_share=view.yard_size / len(unseen),
            )
            store(contexts, first_group + place, for_group)
    return Groups(contexts, halves.reshape(len(owners), ITEM_FEATURES)[:count], owners[:count])


class PlayFeatures(NamedTuple):
    """The features of a past play, as things stood before it: the first half of an item."""

    points: float
    is_double: float
    closes_number: float  # it covered the number's last end
    opens_number: float  # it left the number's first end
    covered_double_to_come: float
    covered_double_points: float
    left_double_to_come: float
    left_double_points: float
    left_number_tiles: float  # off the table
    one_number_wanted: float
    numbers_wanted: float
    inverse_hand_size: float
    drawn_since_share: float
    has_drawn_since: float
    known_alternatives: float  # tiles that fitted then, and that the seat played later
    left_double_is_unseen: float


def _describe_play(
    view: View,
    move: Move,
    places: np.ndarray,
    off_table: TileSet,
    wanted: int,
    size: int,
    drawn_since: int,
    known_options: int,
) -> PlayFeatures:
    scale, doubles = set_scale(view), off_table.doubles.without(move.tile)
    return PlayFeatures(
        points=move.points * scale / 10,
        is_double=1.0 * move.tile.is_double,
        closes_number=1.0 * (places[move.covers] == 1),
        opens_number=1.0 * (places[move.leaves] == 0),
        covered_double_to_come=1.0 * len(doubles.showing(move.covers)),
        covered_double_points=view.points(doubles.showing(move.covers)) * scale / 20,
        left_double_to_come=1.0 * len(doubles.showing(move.leaves)),
        left_double_points=view.points(doubles.showing(move.leaves)) * scale / 20,
        left_number_tiles=len(off_table.showing(move.leaves)) * scale / 5,
        one_number_wanted=1.0 * (wanted == 1),
        numbers_wanted=wanted / 5,
        inverse_hand_size=2 / size,
        drawn_since_share=drawn_since / (drawn_since + size),
        has_drawn_since=1.0 * (drawn_since > 0),
        known_alternatives=(known_options - 1) / 2,
        left_double_is_unseen=1.0 * (len(view.unseen.doubles.showing(move.leaves)) > 0),
    )


class TileFeatures(NamedTuple):
    """The features of an unseen tile as an alternative to a past play: the second half of an item."""

    fits: float
    is_fitting_double: float
    points_heavier: float  # than the tile that was played
    points_lighter: float
    is_heavier: float
    shows_covered_number: float  # of the play
    shows_left_number: float
    # What playing this tile instead would have done.
    is_stranded: float  # it shows no open number
    closes_number: float
    opens_number: float
    covered_double_to_come: float
    covered_double_points: float
    left_double_to_come: float
    left_double_points: float
    left_number_tiles: float
    left_number_is_scarce: float  # it has no more tiles off the table than a foot has toes


def _describe_tile(
    view: View, tile: Tile, move: Move, places: np.ndarray, off_table: TileSet, fitting: TileSet
) -> TileFeatures:
    scale, fits, doubles = set_scale(view), tile in fitting, off_table.doubles.without(tile)
    low_fits = places[tile.low] > 0 and (places[tile.high] == 0 or tile.low == move.covers)
    covers, leaves = (tile.low, tile.high) if low_fits else (tile.high, tile.low)
    extra_points = (view.points(tile) - move.points) * scale
    return TileFeatures(
        fits=1.0 * fits,
        is_fitting_double=1.0 * (fits & tile.is_double),
        points_heavier=fits * max(extra_points, 0.0) / 8,
        points_lighter=fits * max(-extra_points, 0.0) / 8,
        is_heavier=1.0 * (fits & (extra_points > 0)),
        shows_covered_number=1.0 * ((move.covers == tile.high) | (move.covers == tile.low)),
        shows_left_number=1.0 * ((move.leaves == tile.high) | (move.leaves == tile.low)),
        is_stranded=1.0 * (places[covers] == 0),
        closes_number=1.0 * (places[covers] == 1),
        opens_number=1.0 * (places[leaves] == 0),
        covered_double_to_come=1.0 * len(doubles.showing(covers)),
        covered_double_points=view.points(doubles.showing(covers)) * scale / 20,
        left_double_to_come=1.0 * len(doubles.showing(leaves)),
        left_double_points=view.points(doubles.showing(leaves)) * scale / 20,
        left_number_tiles=len(off_table.showing(leaves)) * scale / 5,
        left_number_is_scarce=1.0 * (len(off_table.showing(leaves)) <= view.rules.toes),
    )
