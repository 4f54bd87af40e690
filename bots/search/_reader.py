"""The reader: a network that tells from the others' choices which tiles they hold, if they play like `champion`.

A seat that let a heavy double go by has not got it; one that laid a double probably has a toe for it. There is a group
for each other seat and unseen tile, whose items are that seat's plays which bear on the tile. Any change here needs new
weights: see docs/strong-bots.md.
"""

import math

import numpy as np

from chickensim import Move, Tile, TileSet, View, World
from chickensim.bots._features import set_scale, store
from chickensim.bots.search._pooling import Groups, Pooling, rate_groups

ITEM_FEATURES = 32
CONTEXT_FEATURES = 8
SAMPLES_PER_WORLD = 16


def read_hands(reader: Pooling, view: View) -> np.ndarray:
    """For each group, the logarithm of how much likelier the plays make it that the seat holds the tile."""
    return rate_groups(reader, describe_plays(view), 0)


def sample_likely_world(readings: np.ndarray, view: View) -> World:
    """One of several samples, each with a chance in proportion to how well it explains the others' plays."""
    chosen = view.sample()
    best = log_likelihood(readings, view, chosen) + _gumbel_noise(view)
    for _ in range(SAMPLES_PER_WORLD - 1):
        world = view.sample()
        noisy = log_likelihood(readings, view, world) + _gumbel_noise(view)
        if noisy > best:
            chosen, best = world, noisy
    return chosen


def _gumbel_noise(view: View) -> float:
    return -math.log(-math.log(max(view.random(), 1e-300)))


def log_likelihood(readings: np.ndarray, view: View, world: World) -> float:
    """Of the others' plays in this world, up to a constant."""
    total = 0.0
    for group in held_groups(view, world):
        total += float(readings[group])
    return total


def held_groups(view: View, world: World) -> np.ndarray:
    """The groups whose seat holds their tile in this world."""
    groups = np.empty(len(view.unseen) - view.yard_size + 1, np.int64)
    count = 0
    for step in range(1, view.players):
        hand = world.hand((view.seat + step) % view.players)
        for place, tile in enumerate(view.unseen):
            groups[count] = (step - 1) * len(view.unseen) + place
            count += tile in hand
    return groups[:count]


def describe_plays(view: View) -> Groups:
    unseen, history = view.unseen, view.history
    contexts = np.empty(((view.players - 1) * len(unseen), CONTEXT_FEATURES), np.float32)
    items = np.empty((len(history) * len(unseen), ITEM_FEATURES), np.float32)
    owners = np.empty(len(items), np.int64)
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
            fitting = unseen - unseen
            for number in turn.wanted:
                fitting |= off_table.showing(number)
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
                    store(items, count, play + _describe_tile(view, tile, move, places, off_table, fitting))
                    owners[count] = first_group + place
                    count += 1
        for place, tile in enumerate(unseen):
            for_group = (
                1.0,
                1 / (view.players - 1),
                1.0 * tile.is_double,
                view.points(tile) * set_scale(view) / 20,
                1.0 * (tile in maybe_held),
                1.5 / view.hand_size(seat),
                drawn_since / (drawn_since + view.hand_size(seat)),
                view.yard_size / len(unseen),
            )
            store(contexts, first_group + place, for_group)
    return Groups(contexts, items[:count], owners[:count])


def _describe_play(
    view: View,
    move: Move,
    places: np.ndarray,
    off_table: TileSet,
    wanted: int,
    size: int,
    drawn_since: int,
    known_options: int,
) -> tuple[float, ...]:
    scale, doubles = set_scale(view), off_table.doubles.without(move.tile)
    return (
        move.points * scale / 10,
        1.0 * move.tile.is_double,
        1.0 * (places[move.covers] == 1),
        1.0 * (places[move.leaves] == 0),
        1.0 * len(doubles.showing(move.covers)),
        view.points(doubles.showing(move.covers)) * scale / 20,
        1.0 * len(doubles.showing(move.leaves)),
        view.points(doubles.showing(move.leaves)) * scale / 20,
        len(off_table.showing(move.leaves)) * scale / 5,
        1.0 * (wanted == 1),
        wanted / 5,
        2 / size,
        drawn_since / (drawn_since + size),
        1.0 * (drawn_since > 0),
        (known_options - 1) / 2,
        1.0 * (len(view.unseen.doubles.showing(move.leaves)) > 0),
    )


def _describe_tile(
    view: View, tile: Tile, move: Move, places: np.ndarray, off_table: TileSet, fitting: TileSet
) -> tuple[float, ...]:
    """How the tile stood to the move, and what it would have done if played instead."""
    scale, fits, doubles = set_scale(view), tile in fitting, off_table.doubles.without(tile)
    low_fits = places[tile.low] > 0 and (places[tile.high] == 0 or tile.low == move.covers)
    covers, leaves = (tile.low, tile.high) if low_fits else (tile.high, tile.low)
    extra_points = (view.points(tile) - move.points) * scale
    return (
        1.0 * fits,
        1.0 * (fits and tile.is_double),
        fits * max(extra_points, 0.0) / 8,
        fits * max(-extra_points, 0.0) / 8,
        1.0 * (fits and extra_points > 0),
        1.0 * (move.covers == tile.high or move.covers == tile.low),
        1.0 * (move.leaves == tile.high or move.leaves == tile.low),
        1.0 * (places[covers] == 0),
        1.0 * (places[covers] == 1),
        1.0 * (places[leaves] == 0),
        1.0 * len(doubles.showing(covers)),
        view.points(doubles.showing(covers)) * scale / 20,
        1.0 * len(doubles.showing(leaves)),
        view.points(doubles.showing(leaves)) * scale / 20,
        len(off_table.showing(leaves)) * scale / 5,
        1.0 * (len(off_table.showing(leaves)) <= view.rules.toes),
    )
