"""`math` and `statistics`."""

import math
import operator
import statistics
from typing import Any

import numpy as np

from chickensim.compiler.runtime.arithmetic import float_power
from chickensim.compiler.runtime.library import implements
from chickensim.compiler.runtime.primitives import ABSENT, c_math, cast, for_each_type, hand_back

_DOMAIN = "a function of `math` has no finite result"
# Of an ulp: how far a result must lie from half way between two floats for its rounding to be sure.
_MARGIN = 2.0**-30
_SMALLEST, _LARGEST = 2.0**-400, 2.0**400


def _finite(number: float) -> float:
    if not math.isfinite(number):
        hand_back(_DOMAIN)
    return number


def _define_from_c(name: str) -> None:
    @implements(getattr(math, name))
    def function(number: Any, /) -> float:
        return _finite(c_math(name, number))


def _define_rounding(name: str) -> None:
    @implements(getattr(math, name))
    @for_each_type
    def function(number: Any, /) -> int:
        if isinstance(number, int):
            return int(number)
        if isinstance(number, np.integer | np.bool_) or (name == "trunc" and not isinstance(number, float)):
            hand_back("rounding this kind of NumPy number with `math` does not compile")
        return int(c_math(name, number))


for _name in ("exp", "expm1", "log1p", "log2", "log10", "sin", "cos", "tan", "atan", "tanh", "erf", "fabs"):
    _define_from_c(_name)
for _name in ("floor", "ceil", "trunc"):
    _define_rounding(_name)


@implements(math.isfinite)
def is_finite(number: Any, /) -> bool:
    return abs(cast(number, float)) < math.inf


@implements(math.isinf)
def is_infinite(number: Any, /) -> bool:
    return abs(cast(number, float)) == math.inf


@implements(math.isnan)
def is_nan(number: Any, /) -> bool:
    return cast(number, float) != cast(number, float)


@implements(math.sqrt)
def square_root(number: Any, /) -> float:
    if cast(number, float) < 0:
        raise ValueError
    return c_math("sqrt", number)


@implements(math.log)
def logarithm(number: Any, base: Any = ABSENT, /) -> float:
    if cast(number, float) <= 0:
        raise ValueError
    result = _finite(c_math("log", number))
    return result if base is ABSENT else result / logarithm(base)


@implements(math.pow)
def power(base: Any, exponent: Any, /) -> float:
    return float_power(cast(base, float), cast(exponent, float))


@implements(math.copysign)
def with_sign(size: Any, sign: Any, /) -> float:
    if math.isnan(sign):
        hand_back("the sign of NaN is not known to compiled code")
    return c_math("copysign", size, sign)


@implements(math.isclose)
def is_close(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> bool:
    one, other, relative, absolute = cast(a, float), cast(b, float), cast(rel_tol, float), cast(abs_tol, float)
    if relative < 0 or absolute < 0:
        raise ValueError
    if one == other or math.isinf(one) or math.isinf(other):
        return one == other
    gap = abs(other - one)
    return gap <= abs(relative * other) or gap <= abs(relative * one) or gap <= absolute


@implements(math.prod)
def product(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@implements(math.perm)
def arrangements(n: Any, k: Any, /) -> int:
    whole, chosen = operator.index(n), operator.index(k)
    if whole < 0 or chosen < 0:
        raise ValueError
    return product(range(whole - chosen + 1, whole + 1)) if chosen <= whole else 0


@implements(math.factorial)
def factorial(n: Any, /) -> int:
    return arrangements(n, n)


@implements(math.comb)
def selections(n: Any, k: Any, /) -> int:
    whole, chosen = operator.index(n), operator.index(k)
    if whole < 0 or chosen < 0:
        raise ValueError
    count = int(chosen <= whole)
    for step in range(min(chosen, whole - chosen)):
        if (count | whole) >> 31:
            # The product might not fit.
            common = math.gcd(count, step + 1)
            count = count // common * ((whole - step) // ((step + 1) // common))
        else:
            count = count * (whole - step) // (step + 1)
    return count


@implements(math.gcd)
def greatest_divisor(a: Any, b: Any, /) -> int:
    one, other = abs(operator.index(a)), abs(operator.index(b))
    while other:
        one, other = other, one % other
    return one


def _add_exactly(partials: list[float], number: float) -> None:
    """Shewchuk's way: floats that do not overlap, smallest first, whose sum is exact."""
    kept = 0
    for place in range(len(partials)):
        large, small = (partials[place], number) if abs(number) < abs(partials[place]) else (number, partials[place])
        number = large + small
        if lost := small - (number - large):
            partials[kept] = lost
            kept += 1
    partials[kept:] = (number,) if _finite(number) else ()


def _rounded_total(partials: list[float]) -> float:
    total = lost = 0.0
    place = len(partials)
    while place and not lost:
        place -= 1
        before, total = total, total + partials[place]
        lost = partials[place] - (total - before)
    if place and lost and (lost < 0) == (partials[place - 1] < 0) and 2 * lost == (total + 2 * lost) - total:
        return total + 2 * lost
    return total


@implements(math.fsum)
def exact_sum(numbers: Any, /) -> float:
    partials: list[float] = []
    for number in numbers:
        _add_exactly(partials, cast(number, float))
    return _rounded_total(partials)


@implements(statistics.fmean)
def float_mean(data: Any) -> float:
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
    sums: list[float] = []
    squares: list[float] = []
    partials: list[float] = []
    for number in numbers:
        _add_exactly(sums, number)
        _add_product(squares, number, number)
    for square in squares:
        _add_product(partials, square, float(len(numbers)))
    for one in sums:
        for other in sums:
            _add_product(partials, -one, other)
    return partials, len(numbers) * (len(numbers) - lost_freedom), are_whole


def _deviation(data: Any, lost_freedom: int) -> float:
    partials, divisor, _ = _spread(data, lost_freedom)
    estimate = math.sqrt(_rounded_total(partials) / divisor)
    square: list[float] = []
    _add_product(square, estimate, estimate)
    for part in square:
        _add_product(partials, -part, float(divisor))
    return _nearest(estimate, _rounded_total(partials) / divisor / (2 * estimate), False) if estimate else 0.0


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
