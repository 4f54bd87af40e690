"""What the critic is told beside the policy's features: what the other hands hold."""

from typing import NamedTuple

import numpy as np

from chickensim.bot.view import View
from chickensim.bot.world import World
from chickensim.bots._features import fitting_tiles, set_scale, store

HIDDEN_FEATURES = 8  # for the table, and again for each number


class HiddenTableFeatures(NamedTuple):
    """What only the critic is told of the hands. A tile "fits" if it shows an open number, or else is "stranded"."""

    mean_other_points: float
    mean_other_stranded_points: float
    my_stranded_points: float
    next_points: float
    next_fitting: float
    next_has_none_fitting: float
    can_finish: float  # summed over the other hands in which every tile fits, and more for a small one
    nearness: float  # to going out, summed over the other hands


class HiddenNumberFeatures(NamedTuple):
    """What only the critic is told of one number in the others' hands. Its double is counted apart."""

    tiles: float
    mean_points: float
    next_tiles: float
    next_has_none: float
    previous_has_none: float
    double_is_held: float
    double_points: float
    next_holds_double: float


def describe_hidden(view: View, world: World) -> tuple[np.ndarray, np.ndarray]:
    """What the other hands hold: a row for the table, and one for each number. The view is the mover's."""
    others, (fitting, _) = view.players - 1, fitting_tiles(view)
    rows, scale = view.rules.highest + 1, set_scale(view)
    after, before = world.hand((view.seat + 1) % view.players), world.hand(view.seat - 1)
    held, can_finish, nearness = after, 0.0, 0.0
    for step in range(1, view.players):
        hand = world.hand((view.seat + step) % view.players)
        held |= hand
        can_finish += (len(hand - fitting) == 0) / len(hand)
        nearness += 1 / (len(hand) + len(hand - fitting) + len(hand.doubles))
    table, numbers = np.empty((1, HIDDEN_FEATURES), np.float32), np.empty((rows, HIDDEN_FEATURES), np.float32)
    for_table = HiddenTableFeatures(
        mean_other_points=view.points(held) * scale / others / 60,
        mean_other_stranded_points=view.points(held - fitting) * scale / others / 30,
        my_stranded_points=view.points(view.hand - fitting) * scale / 30,
        next_points=view.points(after) * scale / 60,
        next_fitting=len(after & fitting) / 4,
        next_has_none_fitting=1.0 * (len(after & fitting) == 0),
        can_finish=can_finish,
        nearness=nearness,
    )
    store(table, 0, for_table)
    for number in range(rows):
        double = held.doubles.showing(number)
        showing = held.showing(number) - double
        for_number = HiddenNumberFeatures(
            tiles=len(showing) / 3,
            mean_points=view.points(showing) * scale / others / 20,
            next_tiles=len(after & showing) / 2,
            next_has_none=1.0 * (len(after & showing) == 0),
            previous_has_none=1.0 * (len(before & showing) == 0),
            double_is_held=1.0 * len(double),
            double_points=view.points(double) * scale / 20,
            next_holds_double=1.0 * len(after & double),
        )
        store(numbers, number, for_number)
    return table, numbers
