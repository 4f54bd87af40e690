"""Which bots the evidence separates, at 95% for all pairs together."""

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.intervals import ALPHA, FEWEST_DEALS, Floats, critical_value


def surely_better(means: Floats, difference_variances: Floats, count: int, samples: int = 1) -> NDArray[np.bool_]:
    """[a, b] is true where a is shown to be better than b.

    Holm's step-down method over every ordered pair's one-sided paired t test, so that the chance of any false claim
    is at most 5%, however the tests depend on each other. Each mean is over `samples` sets of `count` deals.
    """
    bots = len(means)
    error = np.sqrt(difference_variances / max(count, 1))
    lead = means[:, None] - means[None, :]
    scores = np.divide(lead, error, out=np.zeros_like(lead), where=error > 0)
    better = np.zeros((bots, bots), dtype=bool)
    while bots > 1 and count * samples >= FEWEST_DEALS:
        open_claims = bots * (bots - 1) - better.sum()
        shown = scores > critical_value(count, ALPHA / open_claims)
        if shown.sum() == better.sum():
            break
        better = shown
    return better


def rank_ranges(better: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The best and the worst place that each bot could hold."""
    return 1 + better.sum(axis=0), len(better) - better.sum(axis=1)
