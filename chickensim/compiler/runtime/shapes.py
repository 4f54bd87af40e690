"""What is known of an array while compiling, and arithmetic on shapes."""

import dataclasses
import functools
import operator
from typing import Any

import numpy as np

from chickensim.compiler import callback
from chickensim.compiler.runtime.primitives import Static, at_compile_time, hand_back, is_fixed
from chickensim.compiler.runtime.sequences import each, indices_below

# How NumPy would lay an array out, which decides the order in which it adds floats up. Unless it is UNSURE, an array
# has NumPy's very strides. Those of one that is BY_ROWS fall from the first axis to the last.
BY_ROWS, TRANSPOSED, UNSURE = callback.BY_ROWS, "transposed", "unsure"
# NumPy may write a result over a temporary operand of so many elements, which then keeps its layout.
LEAST_REUSED = 2**15
# The arrays from the top of a bot's file share a site, and so their code, unless the bot changes one of them.
IN_ARENA, STATIC = range(2)


@dataclasses.dataclass(frozen=True, eq=False)
class ArrayKind:
    cls: type
    ndim: int
    is_dense: bool  # its elements lie row after row with no gaps, so it needs no strides
    order: str
    site: int  # IN_ARENA, STATIC, or the id of an array from the top of the file


_shared_kind = functools.cache(ArrayKind)


@at_compile_time
def array_kind(cls: type, ndim: int, is_dense: bool, order: str, site: int) -> ArrayKind:
    if ndim < 1:
        raise ValueError("an array with no dimensions does not compile")
    order = BY_ROWS if ndim == 1 and order == TRANSPOSED else order
    return _shared_kind(element_class(cls), ndim, is_dense, order, site)


@at_compile_time
def element_class(dtype: Any) -> type:
    cls = np.dtype(dtype).type
    if cls not in callback.NUMBER_CLASSES:
        raise TypeError(f"an array of {cls.__name__} does not compile")
    return cls


@at_compile_time
def derived_order(ndim: int, *orders: str) -> str:
    """That of a new array which NumPy lays out like those that it is made from."""
    if ndim == 1 or all(order == BY_ROWS for order in orders):
        return BY_ROWS
    return UNSURE if UNSURE in orders else TRANSPOSED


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


def reshaped(size: int, given: Any) -> Any:
    """A shape with its -1 worked out."""
    wanted, shape = as_shape(given), ()
    for length in wanted:
        is_worked_out = length == -1 and size_of(wanted) < 0 and wanted.count(-1) == 1
        shape = (*shape, size // -size_of(wanted) if is_worked_out else length)  # type: ignore[assignment]
    if size_of(shape) != size or min(shape) < 0:
        hand_back("an array does not fit its new shape")
    return shape


@at_compile_time
def permutation(axes: tuple[int, ...], ndim: int) -> tuple[int, ...]:
    numbers = tuple(range(ndim)[axis] for axis in axes)
    if sorted(numbers) != list(range(ndim)):
        raise ValueError("the axes do not match the array")
    return numbers


@at_compile_time
def moving(ndim: int, start: int, count: int, to: int) -> tuple[int, ...]:
    """The permutation that moves some neighbouring axes, so that they start at another place."""
    others = [*range(start), *range(start + count, ndim)]
    return (*others[:to], *range(start, start + count), *others[to:])


def size_of(shape: Any) -> int:
    size = 1
    for length in shape:
        size *= length
    return size


def dense_strides(shape: Any) -> Any:
    return (size_of(shape[1:]), *dense_strides(shape[1:])) if len(shape) else ()


def telling_strides(array: Any, ndim: Static) -> Any:
    """For `axes_from_inside`: the sizes of an array's strides, with 0 for an axis that it lacks or that is 1 long."""
    strides = repeated(0, ndim - array.ndim)
    for axis in indices_below(array.ndim):
        strides = (*strides, abs(array._steps[axis]) * (array.shape[axis] > 1))
    return strides


def axes_from_inside(ndim: int, models: Any) -> list[int]:
    """The axes of an array that is laid out like some others, as NumPy sorts them. In a dispute it goes by rows."""
    axes: list[int] = []
    for axis in range(ndim - 1, -1, -1):
        index = len(axes)
        for rank in range(len(axes) - 1, -1, -1):
            votes = [model[axes[rank]] > model[axis] for model in models if model[axis] and model[axes[rank]]]
            if not all(votes):
                break
            index = rank if votes else index
        axes.insert(index, axis)
    return axes


def strides_for(shape: Any, axes: list[int]) -> Any:
    """Those of an array with no gaps, whose axes lie in this order from the inside."""
    strides, size = [0] * len(shape), 1
    for axis in axes:
        strides[axis], size = size, size * shape[axis]
    return each(lambda axis: strides[axis], indices_below(len(shape)))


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
