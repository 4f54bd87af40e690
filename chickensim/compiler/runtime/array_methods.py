"""The operators and methods of an array that stand for NumPy's functions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from chickensim.compiler.runtime.primitives import Static, assume, at_compile_time, hand_back
from chickensim.core.values import Value


class ArrayMethods(Value):
    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    def __bool__(self: Any) -> bool:
        if self.size != 1:
            hand_back("an array is used as a condition")
        return bool(self._data[0])

    def __contains__(self: Any, value: Any) -> bool:
        return bool(np.any(self == value))

    def __pow__(self: Any, exponent: Any) -> Any:
        assume("array powers")
        if isinstance(exponent, np.ndarray | list | tuple) or exponent not in (2, 0.5, -1):
            return np.power(self, exponent)
        # NumPy has short cuts for these, whose dtypes differ between its versions.
        is_float = self._kind.cls is np.float64 or (self._kind.cls is np.float32 and type(exponent) in (int, float))
        if is_float:
            return self * self if exponent == 2 else np.sqrt(self) if exponent == 0.5 else 1 / self
        if self._kind.cls is not np.int64 or type(exponent) is not int:
            hand_back("this power of an array does not compile")
        return np.power(self, exponent)

    def __rpow__(self: Any, base: Any) -> Any:
        return np.power(base, self)

    def _update(self: Any, result: Any) -> Any:
        _check_same_kind(result._kind.cls, self._kind.cls)
        if result.shape != self.shape:
            raise ValueError
        self._fill_from(result)
        return self

    def __ipow__(self: Any, exponent: Any) -> Any:
        return self._update(self**exponent)


@at_compile_time
def _check_same_kind(source: type, target: type) -> None:
    if not np.can_cast(source, target, "same_kind"):
        raise TypeError(f"NumPy does not put {source.__name__} into an array of {target.__name__}")


def _operators(function: Any) -> tuple[Callable[..., Any], ...]:
    def forward(self: Any, other: Any) -> Any:
        return function(self, other)

    def reflected(self: Any, other: Any) -> Any:
        return function(other, self)

    def in_place(self: Any, other: Any) -> Any:
        return self._update(function(self, other))

    return forward, reflected, in_place


def _method(function: Any) -> Callable[..., Any]:
    def method(self: Any, *arguments: Static, **named: Static) -> Any:
        return function(self, *arguments, **named)

    return method


_ARITHMETIC = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.true_divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "lshift": np.left_shift,
    "rshift": np.right_shift,
    "matmul": np.matmul,
}
_SPECIAL = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "neg": np.negative,
    "abs": np.absolute,
    "invert": np.invert,
}
_ORDINARY = """
    all any argmax argmin argsort clip cumprod cumsum dot max mean min nonzero prod repeat round searchsorted std sum
    take trace var
"""

for _name, _function in _ARITHMETIC.items():
    for _prefix, _operator in zip(("", "r", "i"), _operators(_function), strict=True):
        setattr(ArrayMethods, f"__{_prefix}{_name}__", _operator)
for _name, _function in _SPECIAL.items():
    setattr(ArrayMethods, f"__{_name}__", _method(_function))
for _name in _ORDINARY.split():
    setattr(ArrayMethods, _name, _method(getattr(np, _name)))
