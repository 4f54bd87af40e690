"""A 95% interval for a mean that holds however often it is looked at, and however rare the large values are.

It is a betting confidence sequence (Waudby-Smith and Ramdas). For each candidate mean, a gambler stakes a fixed
fraction of its wealth on every observation being above it, and another on its being below. At the true mean both
bets are fair, so by Ville's inequality each has at most one chance in 40 of ever multiplying its wealth by 40. The
interval is the means at which neither has. No variance is estimated, so a run of zeros proves only as much as it
should: that values as large as the bound are rare.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.intervals import ALPHA

Verdict = Literal["different", "equal", "undecided"]

# The best stake is not known in advance, so the wealth is shared among many: bold ones decide soon, timid ones finely.
_STAKES = 0.9 * 0.5 ** np.arange(16)
_SHARES = 1 / (np.arange(1, 17) * np.arange(2, 18))
_LOG_SHARES = np.log(_SHARES / _SHARES.sum())
_LOG_FORTUNE = np.log(2 / ALPHA)

_LOOK_GROWTH = 1.03
_BISECTIONS = 50


class ConfidenceSequence:
    """Observations are whole numbers, and `unit` of them make one point. All else is in points.

    The guarantee assumes that no observation can be further from 0 than `bound`. One that is raises the bound.
    """

    def __init__(self, bound: float, unit: int = 1) -> None:
        self.count = 0
        self._bound, self._unit = bound, unit
        self._values = np.zeros(0, np.int64)
        self._counts: NDArray[Any] = np.zeros(0)

    def add(self, observations: NDArray[np.int64]) -> None:
        values, places = np.unique(np.concatenate([self._values, observations]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([self._counts, np.ones(len(observations))]))
        self._values, self._counts, self.count = values, counts, self.count + len(observations)
        self._bound = max(self._bound, float(np.abs(values).max(initial=0)) / self._unit)

    @property
    def mean(self) -> float:
        return float(self._values @ self._counts) / (self._unit * max(self.count, 1))

    def interval(self) -> tuple[float, float]:
        return self._lowest_mean(1), -self._lowest_mean(-1) + 0.0

    def verdict(self, tolerance: float) -> Verdict:
        """`different` if the interval leaves out 0, or else `equal` if it lies within the tolerance of 0."""
        if self._bound == 0:
            return "equal"
        if self._rules_out(1, 0.0) or self._rules_out(-1, 0.0):
            return "different"
        return "equal" if self._rules_out(1, -tolerance) and self._rules_out(-1, -tolerance) else "undecided"

    def _rules_out(self, sign: int, mean: float) -> bool:
        """Whether the observations, times `sign`, surely have a mean above this one."""
        if mean <= -self._bound:
            return True
        returns = (sign * self._values / self._unit - mean) / (self._bound + mean)
        log_wealths = (np.log1p(np.outer(_STAKES, returns)) * self._counts).sum(axis=1)
        return bool(np.logaddexp.reduce(log_wealths + _LOG_SHARES) >= _LOG_FORTUNE)

    def _lowest_mean(self, sign: int) -> float:
        ruled_out, possible = 0.0 - self._bound, sign * self.mean
        for _ in range(_BISECTIONS):
            middle = (ruled_out + possible) / 2
            ruled_out, possible = (middle, possible) if self._rules_out(sign, middle) else (ruled_out, middle)
        return ruled_out


def decide(sequence: ConfidenceSequence, batches: Iterable[NDArray[np.int64]], tolerance: float) -> Verdict:
    """Feed the sequence until it has a verdict, or the batches run out. Where they are split makes no difference."""
    for stretch in _between_looks(batches):
        sequence.add(stretch)
        if (verdict := sequence.verdict(tolerance)) != "undecided":
            return verdict
    return "undecided"


def _between_looks(batches: Iterable[NDArray[np.int64]]) -> Iterator[NDArray[np.int64]]:
    """The same observations, cut at counts that are fixed in advance."""
    waiting = np.zeros(0, np.int64)
    looked = 0
    for batch in batches:
        waiting = np.concatenate([waiting, batch])
        while len(waiting) >= (size := int(looked * _LOOK_GROWTH) + 1 - looked):
            yield waiting[:size]
            waiting, looked = waiting[size:], looked + size
    if len(waiting):
        yield waiting
