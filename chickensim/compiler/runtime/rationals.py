"""`fractions.Fraction`, for as long as both its terms fit in 64 bits."""

import fractions
import math
import operator
from typing import Any

from chickensim.compiler.runtime.library import implements
from chickensim.compiler.runtime.primitives import for_each_type, hand_back
from chickensim.core.values import Value, build


class Fraction(Value):
    stands_for = fractions.Fraction
    __slots__ = ("numerator", "denominator")  # noqa: RUF023
    numerator: int
    denominator: int

    def __float__(self) -> float:
        return self.numerator / self.denominator

    def __bool__(self) -> bool:
        return self.numerator != 0

    def __neg__(self) -> Any:
        return build(Fraction, -self.numerator, self.denominator)

    def __abs__(self) -> Any:
        return build(Fraction, abs(self.numerator), self.denominator)

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is not int or exponent < 0:
            hand_back("a power of a Fraction compiles for a whole exponent of 0 or more")
        return build(Fraction, int(self.numerator**exponent), int(self.denominator**exponent))

    def __hash__(self) -> int:
        hand_back("a Fraction as a key does not compile")


def _reduced(numerator: int, denominator: int) -> Any:
    if denominator == 0:
        raise ZeroDivisionError
    common = math.gcd(numerator, denominator) * (1 if denominator > 0 else -1)
    return build(Fraction, numerator // common, denominator // common)


def _exact(number: Any) -> Any:
    if type(number) is fractions.Fraction:
        return number
    if type(number) is not int and type(number) is not bool:
        hand_back("a Fraction compiles with integers, floats and other Fractions")
    return build(Fraction, int(number), 1)


@implements(fractions.Fraction)
@for_each_type
def new_fraction(numerator: Any = 0, denominator: Any = None) -> Any:
    return _exact(numerator) if denominator is None else _quotient(_exact(numerator), _exact(denominator))


def _sum(one: Any, other: Any) -> Any:
    common = math.gcd(one.denominator, other.denominator)
    up, other_up = other.denominator // common, one.denominator // common
    total = one.numerator * up + other.numerator * other_up
    shared = math.gcd(total, common)
    return build(Fraction, total // shared, other_up * (other.denominator // shared))


def _product(one: Any, other: Any) -> Any:
    first, second = _reduced(one.numerator, other.denominator), _reduced(other.numerator, one.denominator)
    return build(Fraction, first.numerator * second.numerator, first.denominator * second.denominator)


def _quotient(one: Any, other: Any) -> Any:
    return _product(one, _reduced(other.denominator, other.numerator))


def _define_arithmetic(operation: Any, exactly: Any) -> None:
    def apply(left: Any, right: Any) -> Any:
        if type(left) is float or type(right) is float:
            return operation(float(left), float(right))
        return exactly(_exact(left), _exact(right))

    setattr(Fraction, f"__{operation.__name__}__", lambda self, other: apply(self, other))
    setattr(Fraction, f"__r{operation.__name__}__", lambda self, other: apply(other, self))


def _compared(operation: Any, one: Any, other: Any) -> Any:
    if one.denominator == other.denominator:
        return operation(one.numerator, other.numerator)
    # Where floats can tell them apart, this spares products that might not fit.
    left, right = float(one.numerator) * float(other.denominator), float(other.numerator) * float(one.denominator)
    return operation(_sum(one, -other).numerator, 0) if math.isclose(left, right) else operation(left, right)


def _define_comparison(operation: Any) -> None:
    def compare(self: Any, other: Any) -> Any:
        if other is None:
            return NotImplemented
        if type(other) is not float:
            return _compared(operation, self, _exact(other))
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
