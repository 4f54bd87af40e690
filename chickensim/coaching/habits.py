"""Works out from its moves how a bot already weighs them, so that a new tip can be set against its old reasons."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from chickensim.coaching.sightings import Measured, Sightings
from chickensim.coaching.tips import WEIGHTS, Tip, Weights, points_shed

_MOST_HABITS = 6
_LEAST_EXPLAINED = 0.01  # of all choices, for a habit to be believed
_SIGNED_WEIGHTS = sorted([0, *(sign * weight for weight in WEIGHTS if weight <= 50 for sign in (1, -1))])


def habits_of(sightings: Sightings, tips: Sequence[Tip]) -> Weights:
    """The few tips that, added to a tile's points, best explain what the bot plays."""
    by_sign = {(tip.name, tip.weight > 0): tip for tip in tips if tip.measure is not points_shed}
    names = sightings.names[1:]
    if not (sightings.choices and names):
        return {}
    signs = [[sign for sign in (False, True) if (name, sign) in by_sign] for name in names]
    weights = _fit([choice.measured for choice in sightings.choices], signs).tolist()
    return {by_sign[name, weight > 0]: int(weight) for name, weight in zip(names, weights, strict=True) if weight}


def _fit(choices: list[Measured], signs: list[list[bool]]) -> NDArray[np.float32]:
    """A weight for each measure but the points, by steepest descent on the choices that are left unexplained."""
    starts = np.cumsum([0, *map(len, choices[:-1])])
    leads = np.concatenate([choice - choice[0] for choice in choices]).T
    price = math.ceil(_LEAST_EXPLAINED * len(choices))

    def costs_of(candidates: NDArray[np.float32]) -> NDArray[np.intp]:
        unexplained = np.maximum.reduceat(leads[0] + candidates @ leads[1:], starts, axis=1) > 0
        return unexplained.sum(axis=1) + price * np.count_nonzero(candidates, axis=1)

    # Only a direction that some tip puts into words.
    lowest, highest = np.array([[-np.inf if False in each else 0, np.inf if True in each else 0] for each in signs]).T
    weights = np.zeros(len(signs), np.float32)
    while True:
        candidates = np.array([weights, *_neighbours(weights.tolist())], np.float32)
        candidates = candidates[((candidates >= lowest) & (candidates <= highest)).all(axis=1)]
        best = costs_of(candidates).argmin()
        if best == 0:
            return weights
        weights = candidates[best]


def _neighbours(weights: list[float]) -> Iterator[list[float]]:
    """Any one weight changed to any value, and any two of the habits moved by a step or two."""
    habits = [place for place, weight in enumerate(weights) if weight]
    for place in range(len(weights)) if len(habits) < _MOST_HABITS else habits:
        yield from ([*weights[:place], weight, *weights[place + 1 :]] for weight in _SIGNED_WEIGHTS)
    for pair, steps in itertools.product(
        itertools.combinations(habits, 2), itertools.product((-2, -1, 1, 2), repeat=2)
    ):
        moved = list(weights)
        for place, step in zip(pair, steps, strict=True):
            rung = _SIGNED_WEIGHTS.index(int(weights[place])) + step
            moved[place] = _SIGNED_WEIGHTS[min(max(rung, 0), len(_SIGNED_WEIGHTS) - 1)]
        yield moved
