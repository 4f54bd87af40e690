"""The inputs of the policy and of its critic, which is also told what the other hands hold.

This is written as a bot is, and the bots' compiler compiles it.
"""

from typing import NamedTuple

import numpy as np

from chickensim.bot.view import View
from chickensim.bot.world import World
from chickensim.bots._features import (
    MOVE_FEATURES,
    NUMBER_FEATURES,
    TABLE_FEATURES,
    describe,
    fitting_tiles,
    set_scale,
    store,
)

HIDDEN_FEATURES = 8  # for the table, and again for each number

MOVE_INPUTS = TABLE_FEATURES + 2 * NUMBER_FEATURES + MOVE_FEATURES
CONTEXT_INPUTS = TABLE_FEATURES + HIDDEN_FEATURES
NUMBER_INPUTS = NUMBER_FEATURES + HIDDEN_FEATURES


def describe_choice(world: World, critic_numbers: int) -> tuple[np.ndarray, ...]:
    """The count of the mover's moves, the two numbers of each, the policy's inputs for each, and the critic's inputs.

    The critic gets a context, and a row for each of `critic_numbers` numbers, which is all 0 for one beyond the set.
    If `critic_numbers` is 0, there is no critic, and its two arrays have no rows.
    """
    view, has_critic = world.view(world.seat), critic_numbers > 0
    features = describe(view, every_number=has_critic)
    moves = np.empty((len(view.moves), MOVE_INPUTS), np.float32)
    halves = np.empty((len(moves), 2), np.int32)
    for row, move in enumerate(view.moves):
        halves[row, 0], halves[row, 1] = move.covers, move.leaves
        covered, left = features.numbers[move.covers], features.numbers[move.leaves]
        _join(moves[row], features.table[0], covered, left, features.moves[row])

    context = np.empty((int(has_critic), CONTEXT_INPUTS), np.float32)
    numbers = np.zeros((critic_numbers, NUMBER_INPUTS), np.float32)
    if has_critic:
        hidden_table, hidden_numbers = describe_hidden(view, world)
        _join(context[0], features.table[0], hidden_table[0])
        for number in range(len(hidden_numbers)):
            _join(numbers[number], features.numbers[number], hidden_numbers[number])
    return np.full(1, len(moves), np.int32), halves, moves, context, numbers


def _join(row: np.ndarray, *parts: np.ndarray) -> None:
    """Fill a row with some shorter ones, end to end."""
    start = 0
    for part in parts:
        row[start : start + len(part)] = part
        start += len(part)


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
