"""A 95% interval for a mean that holds however often it is looked at.

It is an asymptotic confidence sequence (Waudby-Smith and others, arXiv 2103.06476). At the true mean, the likelihood
ratio of a normal mixture has at most one chance in 20 of ever reaching 20, and the interval is the means at which it
has not. The variance is that of the observations so far, which may be too small. So the boundary is widened as
Student's t widens the normal, and a run of equal observations is not taken to prove that there are no others.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from chickensim.analysis.intervals import ALPHA, FEWEST_DEALS, Floats, critical_value

Verdict = Literal["different", "equal", "undecided"]

# The mixture's variances, in units of one observation's: for leads that take tens, hundreds or many thousands to show.
_PRIORS = np.array([1, 1 / 30, 1 / 1000])
_SCORES = np.linspace(2, 6, 81)
_LOOK_GROWTH = 1.03


class ConfidenceSequence:
    """`rare_lead` is how large an observation may be that is too rare to have been seen among the ties.

    If it is 0, one tie proves that all are ties.
    """

    def __init__(self, rare_lead: float) -> None:
        self.count, self._ties, self._rare_lead = 0, 0, rare_lead
        self._sum = self._squares = 0.0

    def add(self, observations: Floats) -> None:
        self.count += len(observations)
        self._ties += int((observations == 0).sum())
        self._sum += float(observations.sum())
        self._squares += float((observations**2).sum())

    @property
    def mean(self) -> float:
        """The best estimate. Play that stops once it is clear of 0 tends to stop on a lucky stretch.

        At t standard errors, that adds k / t**2 of the average. Theory gives k = 2, and simulation shows that k grows
        with the length of play, which has more stretches on which to be lucky.
        """
        if not self._is_clear:
            return self._average
        return self._average - (1.2 + 0.3 * math.log(self.count)) * self._variance / self._sum

    def interval(self) -> tuple[float, float]:
        reach = self._reach
        if self.count and not self._is_clear:
            reach += math.log(2 / ALPHA) * self._rare_lead * self._ties / self.count**2
        return self._average - reach, self._average + reach

    def verdict(self, tolerance: float) -> Verdict:
        """`different` if the interval leaves out 0, or else `equal` if it lies within the tolerance of 0."""
        if self._is_clear:
            return "different"
        return "equal" if max(map(abs, self.interval())) <= tolerance else "undecided"

    @property
    def _average(self) -> float:
        return self._sum / max(self.count, 1)

    @property
    def _variance(self) -> float:
        return max(self._squares - self._sum * self._average, 0) / (self.count - 1)

    @property
    def _is_clear(self) -> bool:
        return abs(self._average) > self._reach

    @property
    def _reach(self) -> float:
        if self.count < FEWEST_DEALS:
            return math.inf if self._rare_lead or self._squares else 0.0
        weights = self.count * _PRIORS[:, None]
        log_ratios = np.log((np.exp(weights / (1 + weights) * _SCORES**2 / 2) / np.sqrt(1 + weights)).mean(axis=0))
        score = np.interp(math.log(1 / ALPHA), log_ratios, _SCORES)
        # As if one more observation were a tie, for a bot that has won every game so far.
        error = math.sqrt((self._variance + self._average**2 / self.count) / self.count)
        return float(critical_value(self.count, math.erfc(score / math.sqrt(2)) / 2)) * error


def decide(sequence: ConfidenceSequence, batches: Iterable[Floats], tolerance: float) -> Verdict:
    """Feed the sequence until it has a verdict, or the batches run out. Where they are split makes no difference."""
    for stretch in _between_looks(batches):
        sequence.add(stretch)
        if (verdict := sequence.verdict(tolerance)) != "undecided":
            return verdict
    return "undecided"


def _between_looks(batches: Iterable[Floats]) -> Iterator[Floats]:
    """The same observations, cut at counts that are fixed in advance."""
    waiting = np.zeros(0)
    looked = 0
    for batch in batches:
        waiting = np.concatenate([waiting, batch])
        while len(waiting) >= (size := int(looked * _LOOK_GROWTH) + 1 - looked):
            yield waiting[:size]
            waiting, looked = waiting[size:], looked + size
    if len(waiting):
        yield waiting
