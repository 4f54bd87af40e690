"""95% intervals from sums over independent deals. Where there is too little to tell, an interval is unbounded."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

ALPHA = 0.05
# Scores are skewed, and a handful of deals says little about how much they vary. Fewer than these prove no difference.
FEWEST_DEALS = 10


class Estimate(NamedTuple):
    mean: Floats
    low: Floats
    high: Floats


def spread(count: int, sums: Any, other_sums: Any, products: Any) -> Floats:
    """The sample covariance, worked out in whole numbers so that no rounding can make a variance negative."""
    scaled = count * _exact(products) - _exact(sums) * _exact(other_sums)
    return np.asarray(scaled, dtype=float) / max(count * (count - 1), 1)


def _exact(values: Any) -> Any:
    return np.asarray(values).astype(object)


def critical_value(count: ArrayLike, tail: ArrayLike = ALPHA / 2) -> Floats:
    """Student's t for `count` observations. Infinite for fewer than two."""
    from scipy.special import stdtrit

    count = np.asarray(count)
    return np.where(count > 1, -stdtrit(np.maximum(count - 1, 1), tail), np.inf)


def mean_interval(mean: Floats, variance: Floats, count: ArrayLike) -> Estimate:
    critical = critical_value(count)
    error = np.sqrt(variance / np.maximum(count, 1))
    half_width = np.where(np.isinf(critical), np.inf, np.nan_to_num(critical, posinf=0.0) * error)
    return Estimate(mean, mean - half_width, mean + half_width)


def share_interval(share: Floats, variance: Floats, count: int) -> Estimate:
    """Wilson's interval at the sample size that the variance is worth, so a share of 0 is not taken for certainty."""
    if count < 2:
        return mean_interval(share, variance, count)
    binomial = share * (1 - share)
    size = count * np.divide(binomial, variance, out=np.ones_like(share), where=(variance > 0) & (binomial > 0))
    pull = critical_value(count) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    half_width = np.sqrt(pull * binomial + pull**2 / 4) / (1 + pull)
    return Estimate(share, np.clip(centre - half_width, 0, share), np.clip(centre + half_width, share, 1))


def ratio_interval(moments: Any, extra_variance: ArrayLike = 0.0) -> Estimate:
    """A mean per meeting, where deals hold unequal numbers of meetings. `moments` are over the deals that hold any:
    their count, and the sums of meetings, values, meetings squared, meetings times values, and values squared."""
    deals, meetings, values, meetings_squared, mixed, values_squared = np.asarray(moments, dtype=float)
    mean = np.divide(values, meetings, out=np.full_like(values, np.nan), where=meetings > 0)
    residual = np.maximum(values_squared - 2 * mean * mixed + mean**2 * meetings_squared, 0)
    variance = residual / np.maximum(deals - 1, 1) * (deals / np.maximum(meetings, 1)) ** 2
    return mean_interval(mean, variance + extra_variance, deals)
