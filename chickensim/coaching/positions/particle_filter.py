"""Makes many choices at random, so that the tallies that they add to end where they should.

This is sequential Monte Carlo. A crowd of attempts makes the choices one at a time. Each tally looks ahead to how well
it could still end if it were the only one, and after each choice the crowd is drawn afresh by those chances. Several
crowds work side by side, each with chances and goals of its own, and each yields its own result.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

Tally = tuple[str, int]

_TINY = 1e-300


class Choice(NamedTuple):
    adds: Sequence[Mapping[Tally, int]]  # by option
    chances: np.ndarray  # by [option, crowd]


class Goal(NamedTuple):
    """How good each final value of a tally is, by [crowd, value]. A value past either side counts as that side's."""

    weights: np.ndarray
    start: int = 0


def choose_all(
    choices: Sequence[Choice], goals: Mapping[Tally, Goal], size: int, chance: np.random.Generator
) -> list[tuple[int, list[bytes]]]:
    """Each crowd that met its goals, with its different attempts in a random order: the option of each choice."""
    ahead = {tally: goal.weights for tally, goal in goals.items()}
    factors: list[dict[Tally, tuple[np.ndarray, np.ndarray, list[int]]]] = []
    for adds, chances in reversed(choices):
        factors.append({})
        for tally in dict.fromkeys(tally for option in adds for tally in option):
            steps = sorted({option.get(tally, 0) for option in adds})
            step_of = [steps.index(option.get(tally, 0)) for option in adds]
            after = ahead[tally].take(np.add.outer(steps, range(ahead[tally].shape[1])), 1, mode="clip").swapaxes(0, 1)
            ahead[tally] = np.einsum("oc,ocv->cv", chances, after[step_of])
            gains = (after / (ahead[tally] + _TINY)).reshape(len(steps), -1)
            factors[-1][tally] = np.array(steps)[step_of], gains, step_of

    alive = np.all([ahead[tally][:, goal.start] > 0 for tally, goal in goals.items()], axis=0)
    crowds, rows = np.arange(len(alive)).repeat(size), {tally: row for row, tally in enumerate(goals)}
    # Each value is kept as its place in the flattened weights.
    values = np.array([crowds * goal.weights.shape[1] + goal.start for goal in goals.values()], np.int32)
    taken = np.zeros((len(crowds), len(choices)), np.int8)
    for index, (choice, factor) in enumerate(zip(choices, reversed(factors), strict=True)):
        if not alive.any():
            break
        weights = choice.chances.repeat(size, axis=1)
        for tally, (_, gains, step_of) in factor.items():
            weights *= gains.take(values[rows[tally]], 1, mode="clip")[step_of]
        sums = weights.reshape(-1, len(alive), size).swapaxes(0, 1).reshape(len(alive), -1).cumsum(axis=1)
        alive &= sums[:, -1] > _TINY
        sums[~alive] = 1
        copies = np.diff((sums / sums[:, -1:] * size + chance.random((len(alive), 1))).astype(int), prepend=0)
        options, parents = np.divmod(np.arange(copies.size).repeat(copies.ravel()) % copies.shape[1], size)
        values, taken = values.take(crowds * size + parents, 1), taken.take(crowds * size + parents, 0)
        taken[:, index] = options
        for tally, (adds_by_option, _, _) in factor.items():
            values[rows[tally]] += adds_by_option[options]
    ended = [(crowd, chance.permutation(taken[crowds == crowd])) for crowd in np.flatnonzero(alive).tolist()]
    return [(crowd, list(dict.fromkeys(map(bytes, attempts)))) for crowd, attempts in ended]
