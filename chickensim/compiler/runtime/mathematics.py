"""`math`."""

import math
import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime.arithmetic import float_power
from chickensim.compiler.runtime.primitives import ABSENT, assume, c_math, cast, hand_back, split_unions
from chickensim.compiler.runtime.registry import implements

_DOMAIN = "a function of `math` has no finite result"


def finite(number: float) -> float:
    if not math.isfinite(number):
        hand_back(_DOMAIN)
    return number


def _define_from_c(name: str) -> None:
    @implements(getattr(math, name))
    def function(number: Any, /) -> float:
        return finite(c_math(name, number))


def _define_rounding(name: str) -> None:
    @implements(getattr(math, name))
    @split_unions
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
    result = finite(c_math("log", number))
    if base is ABSENT:
        return result
    assume("floats")
    return result / logarithm(base)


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
    assume("sums")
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
            # The product below might not fit, even where its quotient does.
            quotient, rest = divmod(count, step + 1)
            count = quotient * (whole - step) + rest * (whole - step) // (step + 1)
        else:
            count = count * (whole - step) // (step + 1)
    return count
