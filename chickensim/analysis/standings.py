"""From a tally to the figures of a run."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.intervals import Estimate, Floats, mean_interval, ratio_interval, share_interval, spread
from chickensim.analysis.ranks import surely_better
from chickensim.analysis.tally import MEASURES, PAIR_MOMENTS, Tally, units
from chickensim.rules import Rules


class Standings:
    """Each bot's figures, in the order of entry. A tally of no deals gives zeros with unbounded intervals."""

    def __init__(self, tally: Tally, rules: Rules, alone: Sequence[bool], by: str = "margin") -> None:
        """`alone` marks each bot that meets only itself, whose margin is 0 and whose share of the wins is certain."""
        self._tally, self._rules, self.by = tally, rules, by
        self.deals = tally.deals
        self._units = units(rules)
        self._alone = np.array(alone, dtype=bool)
        # Where two bots share the table, one gains what the other loses. Their margins, the gap between those and
        # their head to head are then multiples of one figure, and all take their intervals from it.
        self._is_duel = len(alone) == 2 and bool(tally.pairs[PAIR_MOMENTS.index("deals"), 0, 1])

    def estimate(self, measure: str) -> Estimate:
        mean, variance = self._mean(measure), self._variance(measure)
        if measure == "points":
            return mean_interval(mean, variance, self.deals)
        if measure == "margin":
            return mean_interval(mean, variance + self._unseen_variance, self.deals)
        estimate = share_interval(mean, variance, self.deals)
        if measure == "wins" and self.deals > 1:
            return Estimate(*(np.where(self._alone, mean, bound) for bound in estimate))
        return estimate

    @property
    def order(self) -> NDArray[np.intp]:
        """Best first."""
        return np.argsort(-self._tally.sums[MEASURES.index(self.by)], kind="stable")

    @functools.cached_property
    def difference_variances(self) -> Floats:
        """The variance of one deal's ranked measure of a minus that of b, by [a, b]."""
        unseen, unit = self._unseen_variance, self._units[self.by]
        if self.by == "wins":
            # One more deal, in which a single game goes the other way.
            unseen = np.where(self._alone, 0.0, 0.5 / self._rules.players**2 / max(self.deals, 1))
        if self._is_duel:
            return 4 * (self._variance(self.by) + unseen) * (1 - np.eye(2))
        sums = self._tally.sums[MEASURES.index(self.by)]
        covariance = spread(self.deals, sums[:, None], sums[None, :], self._tally.products)
        own = np.diag(covariance) / unit**2 + unseen
        return np.maximum(own[:, None] + own[None, :] - 2 * covariance / unit**2, 0)

    @functools.cached_property
    def better(self) -> NDArray[np.bool_]:
        return surely_better(self._mean(self.by), self.difference_variances, self.deals)

    def gaps(self, above: Any, below: Any) -> Estimate:
        """How far those bots are ahead of these in the ranked measure, deal for deal."""
        means = self._mean(self.by)
        return mean_interval(means[above] - means[below], self.difference_variances[above, below], self.deals)

    def head_to_head(self) -> Estimate:
        """The column's points minus the row's, per round. NaN for two bots that never met."""
        if self._is_duel:
            # A margin is over all pairs of seats, and a lead is over those that hold one bot of each kind.
            players = self._rules.players
            scale = math.comb(players, 2) / (players // 2 * (players - players // 2))
            return Estimate(*(np.fliplr(np.diag(scale * part)) for part in self.estimate("margin")))
        rounds = len(self._rules.doubles)
        unseen = np.add.outer(self._unseen_variance, self._unseen_variance) * rounds**2
        estimate = Estimate(*(part / rounds for part in ratio_interval(self._tally.pairs, unseen)))
        for part in estimate:
            np.fill_diagonal(part, 0.0)
        return estimate

    def _mean(self, measure: str) -> Floats:
        return self._tally.sums[MEASURES.index(measure)] / (self._units[measure] * max(self.deals, 1))

    def _variance(self, measure: str) -> Floats:
        sums, squares = self._tally.sums[MEASURES.index(measure)], self._tally.squares[MEASURES.index(measure)]
        return spread(self.deals, sums, sums, squares) / self._units[measure] ** 2

    @functools.cached_property
    def _unseen_variance(self) -> Floats:
        """What a margin's variance is given beyond its own: one more deal's worth of the variance of points.

        Near twins can tie every deal so far, which is no proof that they always will.
        """
        variance = np.where(self._alone, 0.0, self._variance("points") / max(self.deals, 1))
        return np.full(2, variance.mean()) if self._is_duel else variance
