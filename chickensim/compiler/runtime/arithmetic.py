"""Numbers: making them, rounding them, and the operators that take more than an instruction."""

import math
import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime.primitives import (
    Static,
    assume,
    at_compile_time,
    c_math,
    cast,
    hand_back,
    is_known,
    split_unions,
    wrapping,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.strings import as_integer
from chickensim.core.bits import count_bits

_POWERS_OF_TEN = tuple(10.0**digits for digits in range(16))
_LARGEST_WITH_HALVES = 2.0**52


class NumberMethods:
    def is_integer(self: Any) -> bool:
        return math.isfinite(self) and c_math("floor", self) == float(self)

    def bit_count(self: Any) -> int:
        return count_bits(abs(int(self)))

    def bit_length(self: Any) -> int:
        size, length = abs(int(self)), 0
        while size:
            size, length = wrapping("lshr", size, 1), length + 1
        return length

    def item(self: Any) -> Any:
        return bool(self) if isinstance(self, np.bool_) else int(self) if isinstance(self, np.integer) else float(self)


@at_compile_time
def _converted(cls: Any, value: Any) -> Any:
    return cls(value)


@implements(int)
def new_int(value: Static = 0, /) -> Any:
    if type(value) is str:
        return as_integer(value)
    return _converted(int, value) if is_known(value) and type(value) in (int, bool) else cast(value, int)


@implements(float)
def new_float(value: Static = 0.0, /) -> Any:
    return _converted(float, value) if is_known(value) and isinstance(value, str) else cast(value, float)


def _define_constructor(cls: type) -> None:
    @implements(cls)
    def construct(value: Any, /) -> Any:
        return cast(value, cls)


for _cls in (np.bool_, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.float32, np.float64):
    _define_constructor(_cls)


@at_compile_time
def _class_of_result(operation: Any, left: Any, right: Any) -> type:
    return type(operation(left(1), right(1)))


def power(base: Any, exponent: Any) -> Any:
    cls = _class_of_result(operator.pow, type(base), type(exponent))
    if cls is float or cls is np.float64:
        return cast(float_power(float(base), float(exponent)), cls)
    if cls is int and exponent < 0:
        return float_power(float(base), float(exponent))
    if exponent < 0 or (cls is not int and cls is not np.int64):
        hand_back("this power of NumPy's numbers does not compile")
    result, factor, rest = 1, int(base), int(exponent)
    while rest:
        result, rest = result * factor if rest & 1 else result, rest >> 1
        factor = factor * factor if rest else factor
    return cast(result, cls)


def float_power(base: float, exponent: float) -> float:
    assume("floats")
    result = c_math("pow", base, exponent)
    if not math.isfinite(result):
        hand_back("a power is too large, or is not a real number")
    return result


def _float_division(left: Any, right: Any) -> tuple[Any, Any]:
    assume("floats")
    cls = _class_of_result(operator.mod, type(left), type(right))
    if cls is float and right == 0:
        raise ZeroDivisionError
    dividend, divisor = float(left), float(right)
    if cls is np.float32 or divisor == 0 or not (math.isfinite(dividend) and math.isfinite(divisor)):
        hand_back("this division of floats does not compile")
    rest = c_math("fmod", dividend, divisor)
    quotient = (dividend - rest) / divisor
    if rest == 0:
        rest = c_math("copysign", 0.0, divisor)
    elif (divisor < 0) != (rest < 0):
        rest, quotient = rest + divisor, quotient - 1.0
    whole = c_math("floor", quotient) if quotient else c_math("copysign", 0.0, dividend / divisor)
    return cast(whole + 1.0 if quotient - whole > 0.5 else whole, cls), cast(rest, cls)


def floor_quotient(left: Any, right: Any) -> Any:
    return _float_division(left, right)[0]


def remainder(left: Any, right: Any) -> Any:
    return _float_division(left, right)[1]


@implements(divmod)
def quotient_and_remainder(left: Any, right: Any, /) -> Any:
    for side in (left, right):
        if not isinstance(side, int | float | np.number):
            hand_back("divmod() compiles only for numbers")
    return left // right, left % right


@implements(pow)
def raised(base: Any, exp: Any) -> Any:
    return base**exp


@implements(round)
@split_unions
def rounded(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None and isinstance(number, float | np.floating):
        return int(c_math("rint", number))
    if ndigits is None and isinstance(number, int | np.integer):
        return int(number)
    assume("floats")
    if not 0 <= ndigits < len(_POWERS_OF_TEN):
        hand_back("round() compiles for 0 to 15 digits")
    scale = _POWERS_OF_TEN[ndigits]
    if isinstance(number, int):
        return int(number)
    if not isinstance(number, float) or not abs(number * scale) < _LARGEST_WITH_HALVES:
        hand_back("round() of this number to some digits does not compile")
    scaled = float(number) * scale
    nearest = c_math("rint", scaled)
    if isinstance(number, np.float64):
        return np.float64(nearest / scale)
    # Python rounds the exact product, which matters only where the rounded one lies just half way.
    error = c_math("fma", number, scale, -scaled)
    if abs(scaled - nearest) == 0.5 and error:
        nearest = c_math("ceil", scaled) if error > 0 else c_math("floor", scaled)
    return nearest / scale
