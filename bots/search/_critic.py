"""The second network that champion's training makes. Seeing every hand, it predicts the margin of the seat to move.

Any change here needs new weights: see docs/strong-bots.md.
"""

from typing import NamedTuple

import numpy as np

from chickensim import View, World
from chickensim.bots._features import NUMBER_FEATURES, TABLE_FEATURES, describe, fitting_tiles, store
from chickensim.bots._network import NARROW, WIDE, add_to_narrow, add_to_wide

NUMBERS = 10  # in training, where a smaller set has rows of zeros
SECRETS = 8  # for the table, and again for each number
POOLING = 0.25
POINTS_PER_UNIT = 20

_ZERO = np.float32(0)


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


def predict_margin(critic: Critic, world: World) -> float:
    view = world.view(world.seat)
    features = describe(view)
    rows = max(len(features.numbers), NUMBERS)
    table_secrets, number_secrets = describe_secrets(view, world, rows)

    context = critic.number_context[-1:].copy()
    add_to_narrow(context, 0, features.table, 0, critic.number_context[:TABLE_FEATURES])
    add_to_narrow(context, 0, table_secrets, 0, critic.number_context[TABLE_FEATURES:-1])
    by_number, pooled = np.empty((1, NARROW), np.float32), np.zeros((1, NARROW), np.float32)
    share = np.float32(POOLING * NUMBERS / rows)
    for number in range(rows):
        for unit in range(NARROW):
            by_number[0, unit] = context[0, unit]
        if number < len(features.numbers):
            add_to_narrow(by_number, 0, features.numbers, number, critic.number[:NUMBER_FEATURES])
        add_to_narrow(by_number, 0, number_secrets, number, critic.number[NUMBER_FEATURES:])
        for unit in range(NARROW):
            pooled[0, unit] += share * max(by_number[0, unit], _ZERO)

    wide, narrow = critic.wide[-1:].copy(), np.zeros((1, NARROW), np.float32)
    add_to_wide(wide, 0, pooled, 0, critic.wide[:NARROW])
    add_to_wide(wide, 0, features.table, 0, critic.wide[NARROW : NARROW + TABLE_FEATURES])
    add_to_wide(wide, 0, table_secrets, 0, critic.wide[NARROW + TABLE_FEATURES : -1])
    for unit in range(WIDE):
        wide[0, unit] = max(wide[0, unit], _ZERO)
    add_to_narrow(narrow, 0, wide, 0, critic.narrow)
    value = _ZERO
    for unit in range(NARROW):
        value += max(narrow[0, unit], _ZERO) * critic.value[unit, 0]
    return POINTS_PER_UNIT * float(value)
