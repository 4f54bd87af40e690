"""Means per round or per turn, whose uncertainty is worked out over whole deals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.claims import beyond_doubt
from chickensim.analysis.intervals import Estimate, Floats, mean_interval, share_interval


class Ratios:
    """For each column, the sum of `values` over the sum of `counts`. Both are by [deal, column]. 0/0 is NaN."""

    def __init__(self, values: NDArray[Any], counts: Any) -> None:
        counts = np.broadcast_to(counts, values.shape)
        self.deals = len(values)
        self.counts = counts.sum(axis=0)
        self.mean: Floats = _divided(values.sum(axis=0), self.counts)
        self._evidence = (counts > 0).sum(axis=0)
        # Each deal's pull on the ratio, to first order.
        self._pulls = np.nan_to_num(_divided(values - self.mean * counts, self.counts / self.deals))

    def estimate(self) -> Estimate:
        return mean_interval(self.mean, self._variance(self._pulls) * self._evidence / self.deals, self._evidence)

    def share(self) -> Estimate:
        """The estimate of a ratio that lies from 0 to 1."""
        variance = self._variance(self._pulls) * self._evidence / self.deals
        columns = [
            share_interval(self.mean[[column]], variance[[column]], deals)
            for column, deals in enumerate(self._evidence.tolist())
        ]
        return Estimate(*(np.concatenate(part) for part in zip(*columns, strict=True)))

    def differs_from(self, column: int, comparisons: int) -> NDArray[np.bool_]:
        """Which columns surely differ from that one, deal for deal, where so many pairs are looked at in all."""
        error = np.sqrt(self._variance(self._pulls - self._pulls[:, [column]]) / self.deals)
        evidence = np.minimum(self._evidence, self._evidence[column])
        return beyond_doubt(self.mean - self.mean[column], error, evidence, comparisons)

    def clear_extremes(self) -> tuple[int, int] | None:
        """The lowest and the highest column, if they surely differ. They were picked from all the pairs."""
        columns = len(self.mean)
        low, high = int(np.nanargmin(self.mean)), int(np.nanargmax(self.mean))
        return (low, high) if self.differs_from(low, columns * (columns - 1) // 2)[high] else None

    def _variance(self, pulls: Floats) -> Floats:
        return (pulls**2).sum(axis=0) / max(self.deals - 1, 1)


class Parts:
    """One part of each bot's mean over a whole run: that mean, times the part's share of a sample's points.

    So the parts add up to the mean in the standings. `part` and `whole` are per round, by [deal of the sample, bot].
    """

    def __init__(self, part: Floats, whole: Floats, run_means: Floats, run_deals: int) -> None:
        self._part, self._deals, self._run_deals = part, len(part), run_deals
        share = _divided(part.sum(axis=0), whole.sum(axis=0))
        self.mean: Floats = np.where(run_means == 0, 0.0, share * run_means)
        self._unexplained = part - np.nan_to_num(share) * whole

    def estimate(self) -> Estimate:
        """The part's estimate. It is unbounded where the sample holds none of it, though the run might."""
        variance = self._error(self._part, self._unexplained) ** 2 * self._deals
        mean, low, high = mean_interval(self.mean, variance, np.where(self._part.any(axis=0), self._deals, 0))
        return Estimate(mean, np.maximum(low, 0), high)

    def differs_from(self, bot: int, comparisons: int) -> NDArray[np.bool_]:
        error = self._error(self._part - self._part[:, [bot]], self._unexplained - self._unexplained[:, [bot]])
        return beyond_doubt(self.mean - self.mean[bot], error, self._deals, comparisons)

    def _error(self, part: Floats, unexplained: Floats) -> Floats:
        """A ratio estimate's in two-phase sampling: the run's own error, and what seeing only a sample adds."""
        freedom = min(self._deals - 1, 1)
        own = part.var(axis=0, ddof=freedom) / self._run_deals
        return np.sqrt(own + unexplained.var(axis=0, ddof=freedom) * (1 / self._deals - 1 / self._run_deals))


def _divided(values: Any, by: Any) -> Floats:
    return np.divide(values, by, out=np.full(np.shape(values), np.nan), where=by > 0)
