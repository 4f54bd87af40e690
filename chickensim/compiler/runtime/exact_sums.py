"""`math.fsum`, `math.hypot` and `statistics`, which round only once."""

import math
import statistics
import sys
from typing import Any

from chickensim.compiler.runtime.mathematics import finite
from chickensim.compiler.runtime.primitives import c_math, cast, hand_back
from chickensim.compiler.runtime.registry import implements

# Of an ulp: how far a result must lie from half way between two floats for its rounding to be sure.
_MARGIN = 2.0**-30
_SMALLEST, _LARGEST = 2.0**-400, 2.0**400
# The variance of so many integers below this can be worked out in the 53 bits of a float.
_FEW, _SMALL = 2**10, 2**16
_WEIGHTED_MEAN_IS_EXACT = sys.version_info >= (3, 12)


def _add_exactly(partials: list[float], number: float) -> None:
    """Shewchuk's way: floats that do not overlap, smallest first, whose sum is exact."""
    kept = 0
    for index in range(len(partials)):
        large, small = (partials[index], number) if abs(number) < abs(partials[index]) else (number, partials[index])
        number = large + small
        if lost := small - (number - large):
            partials[kept] = lost
            kept += 1
    partials._length = kept  # type: ignore[attr-defined]
    if finite(number):
        partials.append(number)


def _rounded_total(partials: list[float]) -> float:
    total = lost = 0.0
    index = len(partials)
    while index and not lost:
        index -= 1
        before, total = total, total + partials[index]
        lost = partials[index] - (total - before)
    if index and lost and (lost < 0) == (partials[index - 1] < 0) and 2 * lost == (total + 2 * lost) - total:
        return total + 2 * lost
    return total


@implements(math.fsum)
def exact_sum(numbers: Any, /) -> float:
    partials: list[float] = []
    for number in numbers:
        _add_exactly(partials, cast(number, float))
    return _rounded_total(partials)


@implements(statistics.fmean)
def float_mean(data: Any, weights: Any = None) -> float:
    if weights is not None:
        shares = list(weights)
        total = exact_sum(number * share for number, share in zip(data, shares, strict=True))
        if _WEIGHTED_MEAN_IS_EXACT or not exact_sum(shares):
            hand_back("fmean() does not compile with these weights")
        return total / exact_sum(shares)
    numbers = list(data)
    if not numbers:
        raise statistics.StatisticsError
    return exact_sum(numbers) / len(numbers)


def _add_product(partials: list[float], one: float, other: float) -> None:
    if one and other and not _SMALLEST < abs(one * other) < _LARGEST:
        hand_back("these numbers are too small or too large for compiled statistics")
    _add_exactly(partials, one * other)
    _add_exactly(partials, c_math("fma", one, other, -(one * other)))


def _exact_floats(data: Any, least: int) -> tuple[list[float], bool]:
    """The numbers, and whether they were all integers."""
    numbers, are_whole = [], True
    for number in data:
        if type(number) not in (int, float) or float(number) != number:
            hand_back("`statistics` compiles only for Python's own integers and floats")
        numbers.append(float(number))
        are_whole &= isinstance(number, int)
    if len(numbers) < least:
        raise statistics.StatisticsError
    return numbers, are_whole


def _nearest(estimate: float, correction: float, is_exact: bool) -> float:
    """The float nearest to a sum, of which the second term is a little off unless it `is_exact`."""
    if not is_exact and estimate + correction * (1 - _MARGIN) != estimate + correction * (1 + _MARGIN):
        hand_back("a statistic lies too close to half way between two floats")
    return estimate + correction


def _quotient(partials: list[float], divisor: int, may_be_whole: bool) -> Any:
    """An exact sum over a count, rounded once."""
    estimate, rest = _rounded_total(partials) / divisor, partials.copy()
    _add_product(rest, -estimate, float(divisor))
    if may_be_whole and not rest and estimate.is_integer():
        return int(estimate)
    if may_be_whole and abs(estimate) > 2.0**52:
        hand_back("these numbers are too large for compiled statistics")
    correction = _rounded_total(rest) / divisor
    _add_product(rest, -correction, float(divisor))
    return _nearest(estimate, correction, not rest)


@implements(statistics.mean)
def mean(data: Any) -> Any:
    numbers, are_whole = _exact_floats(data, 1)
    partials: list[float] = []
    for number in numbers:
        _add_exactly(partials, number)
    return _quotient(partials, len(numbers), are_whole)


def _spread(data: Any, lost_freedom: int) -> tuple[list[float], int, bool]:
    """A variance as an exact sum and its divisor, and whether the data were all integers."""
    numbers, are_whole = _exact_floats(data, 1 + lost_freedom)
    count = len(numbers)
    if count < _FEW and all(abs(number) < _SMALL and number.is_integer() for number in numbers):
        total = count * sum(number * number for number in numbers) - sum(numbers) * sum(numbers)
        return [total] if total else [], count * (count - lost_freedom), are_whole
    sums: list[float] = []
    squares: list[float] = []
    partials: list[float] = []
    for number in numbers:
        _add_exactly(sums, number)
        _add_product(squares, number, number)
    for square in squares:
        _add_product(partials, square, float(count))
    for one in sums:
        for other in sums:
            _add_product(partials, -one, other)
    return partials, count * (count - lost_freedom), are_whole


def _deviation(data: Any, lost_freedom: int) -> float:
    partials, divisor, _ = _spread(data, lost_freedom)
    return _root(partials, divisor)


def _root(partials: list[float], divisor: int) -> float:
    estimate = math.sqrt(_rounded_total(partials) / divisor)
    square: list[float] = []
    _add_product(square, estimate, estimate)
    for part in square:
        _add_product(partials, -part, float(divisor))
    return _nearest(estimate, _rounded_total(partials) / divisor / (2 * estimate), False) if estimate else 0.0


@implements(math.hypot)
def length(*coordinates: Any) -> float:
    partials: list[float] = []
    for coordinate in coordinates:
        _add_product(partials, cast(coordinate, float), cast(coordinate, float))
    return _root(partials, 1)


@implements(math.dist)
def distance(p: Any, q: Any, /) -> float:
    return length(*[cast(one, float) - cast(other, float) for one, other in zip(p, q, strict=True)])


@implements(statistics.pvariance)
def population_variance(data: Any) -> Any:
    return _quotient(*_spread(data, 0))


@implements(statistics.variance)
def sample_variance(data: Any) -> Any:
    return _quotient(*_spread(data, 1))


@implements(statistics.pstdev)
def population_deviation(data: Any) -> float:
    return _deviation(data, 0)


@implements(statistics.stdev)
def sample_deviation(data: Any) -> float:
    return _deviation(data, 1)


@implements(statistics.median)
def median(data: Any) -> Any:
    ordered = sorted(data)
    if not ordered:
        raise statistics.StatisticsError
    middle = len(ordered) // 2
    return ordered[middle] if len(ordered) % 2 else (ordered[middle - 1] + ordered[middle]) / 2
