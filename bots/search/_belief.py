"""The belief network, which infers from the others' choices which tiles they hold, if they play as `champion` does.

A seat that let a heavy double go by has not got it, and one that laid a double probably has a toe for it. The network
rates a pair of numbers for each other seat and unseen tile. Any change to a feature needs new weights.
"""

import math
from typing import NamedTuple

import numpy as np

from chickensim import Tile, View, World
from chickensim.bots._features import Features, describe, set_scale, store
from chickensim.bots._graph import BLOCK, describe_plays, seen_graph
from chickensim.bots._network import Network, encode, rate_pairs

HOLDING_FEATURES = 5 * BLOCK
SAMPLES_PER_WORLD = 16


def infer_beliefs(network: Network, view: View) -> np.ndarray:
    """For each other seat and unseen tile, the log-likelihood ratio that the plays give to the seat's holding it."""
    features = describe(view, every_number=True)
    (table, numbers), holdings = encode(network.encoder, seen_graph(view, features)), describe_holdings(view, features)
    halves = halves_of_holdings(view)
    return rate_pairs(network, table, np.hstack((numbers[halves[:, 0]], numbers[halves[:, 1]], holdings)))


def sample_likely_world(beliefs: np.ndarray, view: View) -> World:
    """A world drawn from several samples, each with a chance in proportion to the likelihood of the others' plays."""
    chosen, best = view.sample(), -math.inf
    for draw in range(SAMPLES_PER_WORLD):
        world = view.sample() if draw else chosen
        noisy = log_likelihood(beliefs, view, world) - math.log(-math.log(max(view.random(), 1e-300)))
        if noisy > best:
            chosen, best = world, noisy
    return chosen


def log_likelihood(beliefs: np.ndarray, view: View, world: World) -> float:
    """The log-likelihood of the others' plays if the hands are this world's, up to a constant."""
    total, holds = 0.0, holdings_in(view, world)
    for row in range(len(holds)):
        total += float(beliefs[row] * holds[row])
    return total


def holdings_in(view: View, world: World) -> np.ndarray:
    """For each other seat, from the next, and each unseen tile: 1 if the seat holds it in this world, and else 0."""
    holds = np.empty((view.players - 1, len(view.unseen)), np.float32)
    for step in range(1, view.players):
        hand = world.hand((view.seat + step) % view.players)
        for place, tile in enumerate(view.unseen):
            holds[step - 1, place] = tile in hand
    return holds.ravel()


def halves_of_holdings(view: View) -> np.ndarray:
    """In that same order, the tile's two numbers."""
    halves = np.empty((view.players - 1, len(view.unseen), 2), np.int32)
    for place, tile in enumerate(view.unseen):
        halves[:, place, 0], halves[:, place, 1] = tile.high, tile.low
    return halves.reshape(-1, 2)


class HoldingFeatures(NamedTuple):
    """The features of the claim that one seat holds one unseen tile."""

    is_double: float
    points: float
    seat_is_next: float
    seat_is_previous: float
    inverse_hand_size: float
    may_hold_share: float  # of the seat's tiles
    may_double_share: float
    is_plausible: float


class ClueFeatures(NamedTuple):
    """What one play by that seat says of the tile. These are summed over its plays, as far as it may have held it then.

    All but the last five are 0 unless the tile would have fitted.
    """

    fitted: float
    was_heavier: float  # than the tile that was played
    points_heavier: float
    points_lighter: float
    lost_to_a_double: float
    was_in_a_foot: float
    had_the_same_cover: float
    fitted_twice: float
    would_have_opened: float  # a number that could not be played on
    would_have_opened_a_double: float  # that was still to come
    fitted_in_a_small_hand: float
    follows: float  # it shows the number that was left
    follows_an_opening: float
    is_a_toe: float  # for the double that was played
    shows_covered: float
    was_held_long: float


def describe_holdings(view: View, features: Features) -> np.ndarray:
    """In that same order, rows of `HoldingFeatures`, of `ClueFeatures`, and of each number's `PlayFeatures`."""
    rows = np.zeros((view.players - 1, len(view.unseen), HOLDING_FEATURES), np.float32)
    plays, evidence = np.empty((view.rules.highest + 1, BLOCK), np.float32), features.evidence
    for step in range(1, view.players):
        seat, own = (view.seat + step) % view.players, rows[step - 1]
        size, may_show = view.hand_size(seat), evidence.may_show[seat]
        describe_plays(view, features, seat, plays)
        for place, tile in enumerate(view.unseen):
            holding = HoldingFeatures(
                is_double=1.0 * tile.is_double,
                points=view.points(tile) * set_scale(view) / 20,
                seat_is_next=1.0 * (step == 1),
                seat_is_previous=1.0 * (step == view.players - 1),
                inverse_hand_size=2 / size,
                may_hold_share=min(float(min(may_show[tile.high], may_show[tile.low])) / size, 1.0),
                may_double_share=min(float(evidence.may_double[seat, tile.high]) / size, 1.0) * tile.is_double,
                is_plausible=1.0 * (tile in evidence.plausible[seat]),
            )
            store(own, place, holding)
            _add_clues(view, seat, tile, own[place, BLOCK : 3 * BLOCK])
            own[place, 3 * BLOCK : 4 * BLOCK], own[place, 4 * BLOCK :] = plays[tile.high], plays[tile.low]
    return rows.reshape(-1, HOLDING_FEATURES)


def _add_clues(view: View, seat: int, tile: Tile, sums: np.ndarray) -> None:
    """Go back through the seat's turns. `weight` is about the chance that it had the tile by then, if it has it now."""
    size, weight, scale, to_come = view.hand_size(seat), 1.0, set_scale(view), view.hand | view.unseen
    for index in range(len(view.history) - 1, -1, -1):
        turn = view.history[index]
        if turn.seat != seat:
            continue
        move, fits = turn.move, tile in turn.fitting
        if move is None or turn.drew:
            if fits:
                return
            kept = turn.drew - (move is not None)
            size, weight = size - kept, weight * (size - kept) / size
            continue
        size += 1
        extra = (view.points(tile) - move.points) * scale
        other = tile.low if tile.high in turn.wanted else tile.high
        opens, follows = fits and other not in turn.wanted, move.leaves in (tile.high, tile.low)
        shows_covered = move.covers in (tile.high, tile.low)
        clues = ClueFeatures(
            fitted=0.5 * fits,
            was_heavier=1.0 * (fits and extra > 0),
            points_heavier=fits * min(max(extra, 0.0) / 6, 3.0),
            points_lighter=fits * min(max(-extra, 0.0) / 12, 3.0),
            lost_to_a_double=1.0 * (fits and move.tile.is_double),
            was_in_a_foot=1.0 * (fits and len(turn.wanted) == 1),
            had_the_same_cover=1.0 * (fits and shows_covered and len(turn.wanted) > 1),
            fitted_twice=0.5 * (fits and not opens),
            would_have_opened=0.5 * opens,
            would_have_opened_a_double=0.5 * (opens and Tile(other, other) in to_come),
            fitted_in_a_small_hand=3 * fits / size,
            follows=1.0 * follows,
            follows_an_opening=1.0 * (follows and move.leaves not in turn.wanted),
            is_a_toe=1.0 * (follows and move.tile.is_double),
            shows_covered=0.5 * shows_covered,
            was_held_long=0.2,
        )
        for column in range(len(clues)):
            sums[column] += np.float32(weight * clues[column])
