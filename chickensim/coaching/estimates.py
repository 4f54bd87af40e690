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


def rough_text(estimate: Estimate) -> str:
    """A loss by the judge, such as `6.4 ± 0.3` or `12 ± 2`. It deserves no more digits."""
    reach = max(estimate["high"] - estimate["mean"], estimate["mean"] - estimate["low"])
    digits = int(reach < 0.95)
    return f"{estimate['mean']:z.{digits}f} ± {max(reach, 0.1):.{digits}f}"


def _reach(samples: Floats, level: float) -> float:
    return float(critical_value(len(samples), level / 2) * samples.std(ddof=1) / math.sqrt(len(samples)))
