"""Estimates as the coaching commands give them: a mean with its 95% interval."""

import math

from chickensim.analysis.intervals import ALPHA, Floats, critical_value

Estimate = dict[str, float]


def estimate_of(samples: Floats) -> Estimate:
    """Of the mean of two or more independent samples."""
    mean, reach = float(samples.mean()), _reach(samples, ALPHA)
    return {"mean": mean, "low": mean - reach, "high": mean + reach}


def is_surely_positive(samples: Floats, comparisons: int) -> bool:
    """Whether their mean is above zero, at 95% for so many comparisons together (Bonferroni)."""
    return bool(samples.mean() > _reach(samples, ALPHA / comparisons))


def _reach(samples: Floats, level: float) -> float:
    return float(critical_value(len(samples), level / 2) * samples.std(ddof=1) / math.sqrt(len(samples)))
