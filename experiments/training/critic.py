"""The critic of the champion's lesson. Seeing every hand, it predicts the margin of the seat to move."""

from typing import NamedTuple

import numpy as np

from chickensim import View, World
from chickensim.bots._features import fitting_tiles, store

SECRETS = 8  # for the table, and again for each number
POOLING = 0.25
POINTS_PER_UNIT = 20


class Critic(NamedTuple):
    """One layer for each number, summed, and then two more. The last row of `number_context` and `wide` is a bias."""

    number: np.ndarray
    number_context: np.ndarray
    wide: np.ndarray
    narrow: np.ndarray
    value: np.ndarray


def describe_secrets(view: View, world: World, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """What the other hands hold: a row for the table, and one for each number. The view is the mover's."""
    others, (fitting, _) = view.players - 1, fitting_tiles(view)
    after, before = world.hand((view.seat + 1) % view.players), world.hand(view.seat - 1)
    held, can_finish, nearness = after, 0.0, 0.0
    for step in range(1, view.players):
        hand = world.hand((view.seat + step) % view.players)
        held |= hand
        can_finish += (len(hand - fitting) == 0) / len(hand)
        nearness += 1 / (len(hand) + len(hand - fitting) + len(hand.doubles))
    table, numbers = np.empty((1, SECRETS), np.float32), np.empty((rows, SECRETS), np.float32)
    for_table = (
        view.points(held) / others / 60,
        view.points(held - fitting) / others / 30,
        view.points(view.hand - fitting) / 30,
        view.points(after) / 60,
        len(after & fitting) / 4,
        1.0 * (len(after & fitting) == 0),
        can_finish,
        nearness,
    )
    store(table, 0, for_table)
    for number in range(rows):
        double = held.doubles.showing(number)
        showing = held.showing(number) - double
        for_number = (
            len(showing) / 3,
            view.points(showing) / others / 20,
            len(after & showing) / 2,
            1.0 * (len(after & showing) == 0),
            1.0 * (len(before & showing) == 0),
            1.0 * len(double),
            view.points(double) / 20,
            1.0 * len(after & double),
        )
        store(numbers, number, for_number)
    return table, numbers
