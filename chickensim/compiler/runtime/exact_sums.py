"""`math.fsum`, and the means and median of `statistics`. Their sums are exact, and are rounded only once."""

import math
import statistics
from typing import Any

from chickensim.compiler.runtime.mathematics import finite
from chickensim.compiler.runtime.primitives import assume, c_math, cast, hand_back
from chickensim.compiler.runtime.registry import implements

# Of an ulp: how far a result must lie from half way between two floats for its rounding to be sure.
_MARGIN = 2.0**-30
_SMALLEST, _LARGEST = 2.0**-400, 2.0**400


def _add_exactly(partials: list[float], number: float) -> None:
    """Shewchuk's way: floats that do not overlap, smallest first, whose sum is exact."""
    kept = 0
    for index in range(len(partials)):
        large, small = (partials[index], number) if abs(number) < abs(partials[index]) else (number, partials[index])
        number = large + small
        if lost := small - (number - large):
            partials[kept] = lost
            kept += 1
    while len(partials) > kept:
        partials.pop()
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
    assume("statistics")
    partials: list[float] = []
    for number in numbers:
        _add_exactly(partials, cast(number, float))
    return _rounded_total(partials)


def _add_product(partials: list[float], one: float, other: float) -> None:
    if one and other and not _SMALLEST < abs(one * other) < _LARGEST:
        hand_back("these numbers are too small or too large for compiled statistics")
    _add_exactly(partials, one * other)
    _add_exactly(partials, c_math("fma", one, other, -(one * other)))


@implements(statistics.fmean)
def float_mean(data: Any) -> float:
    numbers = list(data)
    if not numbers:
        raise statistics.StatisticsError
    return exact_sum(numbers) / len(numbers)


@implements(statistics.mean)
def mean(data: Any) -> Any:
    """Python divides as fractions. This estimates the quotient, and corrects it by the exact remainder."""
    assume("statistics")
    rest: list[float] = []
    count, are_whole = 0, True
    for number in data:
        if type(number) not in (int, float) or float(number) != number:
            hand_back("mean() compiles only for Python's own integers and floats")
        _add_exactly(rest, float(number))
        count, are_whole = count + 1, are_whole and isinstance(number, int)
    if not count:
        raise statistics.StatisticsError
    estimate = _rounded_total(rest) / count
    _add_product(rest, -estimate, float(count))
    if are_whole and not rest and estimate.is_integer():
        return int(estimate)
    if are_whole and abs(estimate) > 2.0**52:
        hand_back("these numbers are too large for compiled statistics")
    correction = _rounded_total(rest) / count
    _add_product(rest, -correction, float(count))
    if rest and estimate + correction * (1 - _MARGIN) != estimate + correction * (1 + _MARGIN):
        hand_back("a mean lies too close to half way between two floats")
    return estimate + correction


@implements(statistics.median)
def median(data: Any) -> Any:
    assume("statistics")
    ordered = sorted(data)
    if not ordered:
        raise statistics.StatisticsError
    middle = len(ordered) // 2
    return ordered[middle] if len(ordered) % 2 else (ordered[middle - 1] + ordered[middle]) / 2
