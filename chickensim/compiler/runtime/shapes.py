"""What is known of an array while compiling, and arithmetic on shapes."""

import dataclasses
import functools
import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime.primitives import Static, at_compile_time, hand_back, is_fixed
from chickensim.compiler.runtime.sequences import each

# How NumPy would lay an array out, which decides the order in which it adds floats up.
BY_ROWS, TRANSPOSED, UNSURE = "by rows", "transposed", "unsure"

_ELEMENT_CLASSES = (
    np.bool_,
    np.int8,
    np.int16,
    np.int32,
    np.int64,
    np.uint8,
    np.uint16,
    np.uint32,
    np.float32,
    np.float64,
)


@dataclasses.dataclass(frozen=True, eq=False)
class ArrayKind:
    cls: type
    ndim: int
    is_dense: bool  # its elements lie row after row with no gaps, so it needs no strides
    order: str
    is_frozen: bool


_shared_kind = functools.cache(ArrayKind)


@at_compile_time
def array_kind(cls: type, ndim: int, is_dense: bool, order: str, is_frozen: bool) -> ArrayKind:
    if ndim < 1:
        raise ValueError("an array with no dimensions does not compile")
    return _shared_kind(element_class(cls), ndim, is_dense, order, is_frozen)


@at_compile_time
def element_class(dtype: Any) -> type:
    cls = np.dtype(dtype).type
    if cls not in _ELEMENT_CLASSES:
        raise TypeError(f"an array of {cls.__name__} does not compile")
    return cls


@at_compile_time
def derived_order(ndim: int, *orders: str) -> str:
    """That of a new array which NumPy lays out like those that it is made from."""
    return BY_ROWS if ndim == 1 or all(order == BY_ROWS for order in orders) else UNSURE


@at_compile_time
def repeated(value: Any, count: int) -> tuple[Any, ...]:
    return (value,) * count


@at_compile_time
def axis_number(axis: int, ndim: int) -> int:
    return range(ndim)[axis]


def as_shape(shape: Any) -> Any:
    if isinstance(shape, list | tuple) and not is_fixed(shape):
        hand_back("a shape must be a tuple of a fixed length")
    return each(operator.index, shape if is_fixed(shape) else (shape,))


def size_of(shape: Any) -> int:
    size = 1
    for length in shape:
        size *= length
    return size


def dense_strides(shape: Any) -> Any:
    return (size_of(shape[1:]), *dense_strides(shape[1:])) if len(shape) else ()


def broadcast(one: Any, other: Any) -> Any:
    if not len(one) or not len(other):
        return (*one, *other)
    if one[-1] != other[-1] and one[-1] != 1 and other[-1] != 1:
        raise ValueError
    return (*broadcast(one[:-1], other[:-1]), other[-1] if one[-1] == 1 else one[-1])


def index_along(axis: Static, ndim: Static, part: Any) -> Any:
    """The index that applies a part to one axis, and keeps those before it whole."""
    index: Any = (part,)
    for _ in repeated(None, axis_number(axis, ndim)):
        index = (slice(None), *index)
    return index


def flat_unless(axis: Static, a: Any) -> Any:
    """With no axis, many of NumPy's functions work on the flattened array."""
    return np.asarray(a).flatten() if axis is None else np.asarray(a)
