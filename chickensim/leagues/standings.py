"""The league's table: each entry's figures as means over its opponents, from pairs that share no deal."""

import functools
import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.claims import clear_of_zero
from chickensim.analysis.intervals import Estimate, Floats, mean_interval, share_interval, spread
from chickensim.analysis.ranks import rank_ranges, surely_better
from chickensim.analysis.tally import MEASURES, units
from chickensim.rules import Rules
from chickensim.store.league_folder import Pair

_MARGIN, _POINTS = MEASURES.index("margin"), MEASURES.index("points")


class LeagueTable:
    """Arrays are in the order of the entries' `numbers`. Every pair must have played `deals`. One alone has NaN."""

    def __init__(self, numbers: Sequence[int], pairs: Iterable[Pair], deals: int, rules: Rules) -> None:
        self.numbers, self._deals = numbers, deals
        self._opponents = len(numbers) - 1 if len(numbers) > 1 else np.nan
        places = {number: place for place, number in enumerate(numbers)}
        sums, squares = np.zeros((2, len(MEASURES), len(numbers), len(numbers)), np.int64)
        for pair in pairs:
            first, second = map(places.__getitem__, pair.numbers)
            sums[:, [first, second], [second, first]] = pair.sums
            squares[:, [first, second], [second, first]] = pair.squares
        unit = np.array([units(rules)[measure] for measure in MEASURES], float)[:, None, None]
        self._margin_sums = sums[_MARGIN].sum(axis=1)
        # Of one deal, by [measure, entry, opponent].
        self._means = sums / (unit * deals)
        self._variances = spread(deals, sums, sums, squares) / unit**2
        # As in `analysis.standings`: that two bots have tied every deal is no proof that they always will.
        self._variances[_MARGIN] += (self._variances[_POINTS] + self._variances[_POINTS].T) / (2 * deals)

    @property
    def order(self) -> NDArray[np.intp]:
        """Best first."""
        return np.argsort(-self._margin_sums, kind="stable")

    def estimate(self, measure: str) -> Estimate:
        mean, variance = self._over_opponents(MEASURES.index(measure))
        return (mean_interval if measure in ("points", "margin") else share_interval)(mean, variance, self._deals)

    @functools.cached_property
    def ranks(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The best and the worst place that each could hold."""
        mean, own = self._over_opponents(_MARGIN)
        # What one of a pair gains the other loses, so their own match counts twice in their difference.
        differences = own[:, None] + own[None, :] + 2 * self._variances[_MARGIN] / self._opponents**2
        return rank_ranges(surely_better(mean, differences, self._deals, len(self.numbers) - 1))

    def against_each(self, measure: str) -> Estimate:
        """By [entry, opponent]."""
        index = MEASURES.index(measure)
        interval = mean_interval if measure in ("points", "margin") else share_interval
        return interval(self._means[index], self._variances[index], self._deals)

    @property
    def clear_pairs(self) -> NDArray[np.bool_]:
        """By [entry, opponent], whether the margin is surely not 0, at 95% for all the pairs together."""
        return clear_of_zero(self.against_each("margin"), self._deals, math.comb(len(self.numbers), 2))

    def _over_opponents(self, measure: int) -> tuple[Floats, Floats]:
        means, variances = self._means[measure].sum(axis=1), self._variances[measure].sum(axis=1)
        return means / self._opponents, variances / self._opponents**2
