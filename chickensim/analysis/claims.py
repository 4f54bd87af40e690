"""What the evidence allows a report to say in words."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.csgraph import shortest_path
from scipy.special import ndtri

from chickensim.analysis.intervals import ALPHA, FEWEST_DEALS, Estimate, Floats, critical_value

POWER = 0.8


def beyond_doubt(difference: Floats, error: Floats, deals: ArrayLike, comparisons: int) -> NDArray[np.bool_]:
    """Which differences are real, at 95% for so many comparisons together (Bonferroni).

    A difference that never varied has no error. The same sign in every deal then counts as a sign test.
    """
    deals, level = np.asarray(deals), ALPHA / max(comparisons, 1)
    critical = critical_value(np.maximum(deals, FEWEST_DEALS), level / 2)
    shown = np.where(error > 0, np.abs(difference) > critical * error, 2 * 0.5**deals < level)
    return shown & (np.abs(difference) > 0) & (deals >= FEWEST_DEALS)


def clear_of_zero(estimate: Estimate, deals: Any, comparisons: int) -> NDArray[np.bool_]:
    """Which estimates surely differ from 0: `beyond_doubt`, for means with Student's intervals."""
    error = (estimate.high - estimate.mean) / critical_value(np.maximum(deals, 2))
    return beyond_doubt(estimate.mean, error, deals, comparisons)


def shortest_cycle(beats: NDArray[np.bool_]) -> list[int]:
    """Bots of which each beats the next, and the last beats the first. Empty where there are none."""
    # Given an array in another order, as a DataFrame's is, SciPy prints an error and returns no paths.
    steps, before = shortest_path(np.ascontiguousarray(beats, float), unweighted=True, return_predecessors=True)
    closing = np.where(beats.T, steps, np.inf)
    if np.isinf(closing).all():
        return []
    first, last = np.unravel_index(closing.argmin(), closing.shape)
    cycle = [int(last)]
    while cycle[0] != first:
        cycle.insert(0, int(before[first, cycle[0]]))
    return cycle


def deals_to_separate(gap: float, variance: float, deals: int, bots: int) -> float:
    """The deals at which a gap of this true size would show four times in five. NaN where there is no telling."""
    if gap == 0 or deals < FEWEST_DEALS:
        return math.nan
    errors = ndtri(POWER) - ndtri(ALPHA / (bots * (bots - 1)))
    return max(math.ceil(errors**2 * variance / gap**2), deals + 1)
