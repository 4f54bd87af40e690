"""`fractions.Fraction`. One whose terms outgrow 64 bits becomes an estimate, which settles most comparisons."""

import fractions
import math
import operator
from typing import Any

from chickensim.compiler.runtime.primitives import hand_back, noinline, split_unions
from chickensim.compiler.runtime.registry import implements
from chickensim.core.values import Value, build

_LARGEST = 2.0**62
# Generous bounds on what one step of float arithmetic can lose, in proportion and by underflow.
_ROUNDING, _UNDERFLOW = 2.0**-50, 2.0**-1000
_TOO_LARGE = "a Fraction's terms are too large for 64 bits"


class Fraction(Value):
    """An estimate has 0 for both its terms, and lies within `_error` of `_estimate`."""

    stands_for = fractions.Fraction
    __slots__ = ("_top", "_bottom", "_estimate", "_error")  # noqa: RUF023
    _top: int
    _bottom: int
    _estimate: float
    _error: float

    @property
    def numerator(self) -> int:
        return self._top if self.denominator else 0

    @property
    def denominator(self) -> int:
        if not self._bottom:
            hand_back(_TOO_LARGE)
        return self._bottom

    def _bounds(self) -> tuple[float, float]:
        """A float, and how far off it may be."""
        if not self._bottom:
            return self._estimate, self._error
        estimate = float(self._top) / float(self._bottom)
        return estimate, abs(estimate) * _ROUNDING

    def __float__(self) -> float:
        return self.numerator / self.denominator

    def __bool__(self) -> bool:
        return not _compared(operator.eq, self, _exact(0))

    def __neg__(self) -> Any:
        return build(Fraction, -self._top, self._bottom, -self._estimate, self._error)

    def __abs__(self) -> Any:
        return build(Fraction, abs(self._top), self._bottom, abs(self._estimate), self._error)

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is not int or exponent < 0:
            hand_back("a power of a Fraction compiles for a whole exponent of 0 or more")
        result, factor = _exact(1), self
        while exponent:
            result, exponent = _product(result, factor) if exponent & 1 else result, exponent >> 1
            factor = _product(factor, factor) if exponent else factor
        return result

    def __hash__(self) -> int:
        hand_back("a Fraction as a key does not compile")


def _of_terms(numerator: int, denominator: int) -> Any:
    """They are in their lowest terms."""
    return build(Fraction, numerator, denominator, 0.0, 0.0)


def _estimated(estimate: float, error: float) -> Any:
    if not math.isfinite(estimate + error):
        hand_back(_TOO_LARGE)
    return build(Fraction, 0, 0, estimate, error + (error + abs(estimate)) * _ROUNDING + _UNDERFLOW)


def _size(one: int, other: int) -> float:
    return abs(float(one) * float(other))


def _exact(number: Any) -> Any:
    if type(number) is fractions.Fraction:
        return number
    if type(number) is not int and type(number) is not bool:
        hand_back("a Fraction compiles with integers, floats and other Fractions")
    return _of_terms(int(number), 1)


@implements(fractions.Fraction)
@split_unions
def new_fraction(numerator: Any = 0, denominator: Any = None) -> Any:
    return _exact(numerator) if denominator is None else _quotient(_exact(numerator), _exact(denominator))


@noinline
def _sum(one: Any, other: Any) -> Any:
    if one._bottom and other._bottom:
        common = math.gcd(one._bottom, other._bottom)
        up, other_up = other._bottom // common, one._bottom // common
        if max(_size(one._top, up) + _size(other._top, other_up), _size(one._bottom, up)) < _LARGEST:
            total = one._top * up + other._top * other_up
            shared = math.gcd(total, common)
            return _of_terms(total // shared, other_up * (other._bottom // shared))
    (left, left_error), (right, right_error) = one._bounds(), other._bounds()
    return _estimated(left + right, left_error + right_error)


@noinline
def _product(one: Any, other: Any) -> Any:
    if one._bottom and other._bottom:
        first, second = math.gcd(one._top, other._bottom), math.gcd(other._top, one._bottom)
        tops, bottoms = (one._top // first, other._top // second), (one._bottom // second, other._bottom // first)
        if max(_size(*tops), _size(*bottoms)) < _LARGEST:
            return _of_terms(tops[0] * tops[1], bottoms[0] * bottoms[1])
    (left, left_error), (right, right_error) = one._bounds(), other._bounds()
    if (one._bottom and not one._top) or (other._bottom and not other._top):
        return _exact(0)
    return _estimated(left * right, abs(left) * right_error + (abs(right) + right_error) * left_error)


def _inverse(number: Any) -> Any:
    if not number:
        raise ZeroDivisionError
    if number._bottom:
        return _of_terms(number._bottom if number._top > 0 else -number._bottom, abs(number._top))
    size, error = abs(number._estimate), number._error
    if size < 2 * error:
        hand_back(_TOO_LARGE)
    return _estimated(1 / number._estimate, 2 * error / size / size)


def _quotient(one: Any, other: Any) -> Any:
    return _product(one, _inverse(other))


def _compared(operation: Any, one: Any, other: Any) -> Any:
    (left, left_error), (right, right_error) = one._bounds(), other._bounds()
    if abs(left - right) > 2 * (left_error + right_error):
        return operation(left, right)
    return operation(_sum(one, -other).numerator, 0)


def _define_arithmetic(operation: Any, exactly: Any) -> None:
    def apply(left: Any, right: Any) -> Any:
        if type(left) is float or type(right) is float:
            return operation(float(left), float(right))
        return exactly(_exact(left), _exact(right))

    setattr(Fraction, f"__{operation.__name__}__", lambda self, other: apply(self, other))
    setattr(Fraction, f"__r{operation.__name__}__", lambda self, other: apply(other, self))


def _define_comparison(operation: Any) -> None:
    def compare(self: Any, other: Any) -> Any:
        if other is None:
            return NotImplemented
        if type(other) is not float:
            return _compared(operation, self, _exact(other))
        estimate, error = self._bounds()
        if abs(estimate - other) > 2 * error:
            return operation(estimate, other)
        # Rounding keeps the order of two numbers, but may make them equal.
        if float(self) == other and self.denominator & (self.denominator - 1):
            hand_back("a Fraction is compared with the float that is nearest to it")
        return operation(float(self), other)

    setattr(Fraction, f"__{operation.__name__}__", compare)


_define_arithmetic(operator.add, _sum)
_define_arithmetic(operator.sub, lambda one, other: _sum(one, -other))
_define_arithmetic(operator.mul, _product)
_define_arithmetic(operator.truediv, _quotient)
for _comparison in (operator.eq, operator.lt, operator.le, operator.gt, operator.ge):
    _define_comparison(_comparison)
