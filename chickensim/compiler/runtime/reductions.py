"""NumPy's sums and extremes. Floats are added in the very order in which NumPy adds them."""

import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.arrays import Array, new_array
from chickensim.compiler.runtime.primitives import (
    Static,
    assume,
    at_compile_time,
    cast,
    hand_back,
    in_python,
    offset_buffer,
    split_unions,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.shapes import BY_ROWS, TRANSPOSED, UNSURE, size_of
from chickensim.compiler.runtime.ufuncs import WHICH_ZERO, greater_of, has_negative_zero, lesser_of
from chickensim.core.values import build

_LANES = 8
_BLOCK = 128
LONGEST_SUM = 8192  # beyond this, NumPy may work through a buffer at a time


def _line(data: Any, count: int, step: int, cls: Any) -> Any:
    return build(Array, shapes.array_kind(cls, 1, False, BY_ROWS, shapes.STATIC), data, (count,), (step,))


@split_unions
def _reduce(array: Any, axis: Static, keepdims: bool, function: Any, cls: Any) -> Any:
    """`function` takes each line along the axis, as a view of one dimension."""
    if isinstance(axis, tuple):
        hand_back("a reduction compiles along one axis, or along all")
    dense = array._dense()
    if axis is None:
        outer, count, inner, kept = (), dense.size, (), shapes.repeated(1, array.ndim)
    else:
        at = shapes.axis_number(axis, array.ndim)
        outer, count, inner, kept = array.shape[:at], array.shape[at], array.shape[at + 1 :], (1,)
    shape, step = (*outer, *kept, *inner) if keepdims else (*outer, *inner), size_of(inner)
    if not len(shape):
        return cast(function(_line(dense._data, count, 1, array._kind.cls)), cls)
    if len(shape) > 1:
        assume("array layouts")
    made = new_array(shape, cls, BY_ROWS)
    for block in range(size_of(outer)):
        for index in range(step):
            line = _line(offset_buffer(dense._data, block * count * step + index), count, step, array._kind.cls)
            made._data[block * step + index] = cast(function(line), cls)
    if array._kind.order == BY_ROWS or axis is None or array.ndim < 3:
        return made
    return made._view(0, shape, (), UNSURE)


@at_compile_time
def _class_of(function: Any, cls: Any) -> type:
    return shapes.element_class(function(np.ones(1, cls)).dtype)


def _fold(operation: Any, total: Any, line: Any) -> Any:
    for index in range(len(line)):
        total = operation(total, cast(line._row(index), type(total)))
    return total


def pairwise_sum(data: Any, count: int, zero: Any) -> Any:
    if count > _BLOCK:
        half = count // 2 - count // 2 % _LANES
        return pairwise_sum(data, half, zero) + pairwise_sum(offset_buffer(data, half), count - half, zero)
    total, done = zero, count - count % _LANES
    if done:
        a, b, c, d, e, f, g, h = data[0], data[1], data[2], data[3], data[4], data[5], data[6], data[7]
        for at in range(_LANES, done, _LANES):
            a, b, c, d = a + data[at], b + data[at + 1], c + data[at + 2], d + data[at + 3]
            e, f, g, h = e + data[at + 4], f + data[at + 5], g + data[at + 6], h + data[at + 7]
        total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for index in range(done, count):
        total += data[index]
    return total


def _sum_of_floats(line: Any, is_innermost: bool) -> Any:
    """NumPy adds by pairs along the axis whose elements lie closest, and row after row along any other."""
    zero = cast(0, line._kind.cls)
    if len(line) > LONGEST_SUM:
        hand_back("a sum of so many floats does not compile")
    if not is_innermost:
        return _fold(operator.add, zero, line)
    return zero + pairwise_sum(line._data if line._strides[0] == 1 else line.copy()._data, len(line), zero)


def _is_innermost(array: Any, axis: Static) -> bool:
    at = shapes.axis_number(axis, array.ndim)
    if array._kind.order == BY_ROWS:
        return size_of(array.shape[at + 1 :]) == 1
    strides = shapes.telling_strides(array, array.ndim)
    return all(stride == 0 or stride >= strides[at] for stride in strides)


def are_small_and_whole(array: Any, limit: float) -> bool:
    """Such numbers add up alike in any order."""
    return all(float(number).is_integer() and abs(number) < limit for number in array.flatten())


@implements(np.sum)
def total(a: Any, axis: Static = None, *, keepdims: bool = False) -> Any:
    return _total(np.asarray(a), axis, keepdims)


@split_unions
def _total(array: Any, axis: Static, keepdims: bool) -> Any:
    cls = _class_of(np.sum, array._kind.cls)
    if cls is np.int64:
        return _reduce(array, axis, keepdims, lambda line: _fold(operator.add, np.int64(0), line), cls)
    assume("array sums")
    if array.ndim > 1 and not _has_plain_order(array, axis):
        if axis is None and array.ndim == 2 and not keepdims and array._kind.order == TRANSPOSED:  # noqa: SIM102
            if array._even_step() == 1 or array.T._even_step() == 1:
                return _total(array.ravel() if array._even_step() == 1 else array.T.ravel(), None, False)
        if not are_small_and_whole(array, 2**24 / max(array.size, 1)):
            return _total_in_python(array, axis, keepdims)
    is_innermost = axis is None or _is_innermost(array, axis)
    return _reduce(array, axis, keepdims, lambda line: _sum_of_floats(line, is_innermost), cls)


def _has_plain_order(array: Any, axis: Static) -> bool:
    if axis is None:
        return array._kind.order == BY_ROWS and array._kind.is_dense
    return array._kind.order != UNSURE


def _total_in_python(array: Any, axis: Static, keepdims: bool) -> Any:
    if array._kind.order == UNSURE:
        hand_back("the order in which NumPy adds up this array is not known to compiled code")
    return in_python(np.sum, array, axis, keepdims=keepdims)


@implements(np.prod)
def product(a: Any, axis: Static = None, *, keepdims: bool = False) -> Any:
    array: Any = np.asarray(a)
    cls = _class_of(np.prod, array._kind.cls)
    assume("array sums")
    if array.ndim > 1 and axis is None and array._kind.order != BY_ROWS:
        hand_back("the product of a transposed array does not compile")
    return _reduce(array, axis, keepdims, lambda line: _fold(operator.mul, cast(1, cls), line), cls)


@split_unions
def _as_floats(array: Any) -> Any:
    return np.asarray(array, _class_of(np.mean, array._kind.cls))


@implements(np.mean)
def mean(a: Any, axis: Static = None, *, keepdims: bool = False) -> Any:
    array = _as_floats(np.asarray(a))
    count = array.size if axis is None else array.shape[axis]
    if not count:
        hand_back("a mean is taken of no numbers")
    return _total(array, axis, keepdims) / cast(count, array._kind.cls)


def _first_of(line: Any) -> Any:
    if not len(line):
        raise ValueError
    return line._row(0)


def _extreme(better_of: Any, line: Any) -> Any:
    best = _fold(better_of, _first_of(line), line)
    if isinstance(best, np.floating) and best == 0 and has_negative_zero(line) and has_negative_zero(-line):
        hand_back(WHICH_ZERO)
    return best


def _index_of_best(beats: Any, line: Any) -> int:
    best, best_index = _first_of(line), 0
    for index in range(1, len(line)):
        number = line._row(index)
        if best == best and (beats(number, best) or number != number):
            best, best_index = number, index
    return best_index


def _count_true(line: Any) -> int:
    return sum(bool(number) for number in line)


def _define(functions: tuple[Any, ...], of_line: Any) -> None:
    @implements(*functions)
    def reduction(a: Any, axis: Static = None, *, keepdims: bool = False) -> Any:
        array: Any = np.asarray(a)
        return _reduce(array, axis, keepdims, of_line, _class_of(functions[0], array._kind.cls))


_define((np.max, np.amax), lambda line: _extreme(greater_of, line))
_define((np.min, np.amin), lambda line: _extreme(lesser_of, line))
_define((np.argmax,), lambda line: _index_of_best(operator.gt, line))
_define((np.argmin,), lambda line: _index_of_best(operator.lt, line))
_define((np.any,), lambda line: _count_true(line) > 0)
_define((np.all,), lambda line: _count_true(line) == len(line))


_CLASS_OF_COUNT = type(np.count_nonzero([1]))


@implements(np.count_nonzero)
def count_nonzero(a: Any, axis: Static = None) -> Any:
    return _reduce(np.asarray(a), axis, False, _count_true, _CLASS_OF_COUNT if axis is None else np.int64)


def one_dimensional(a: Any) -> Any:
    array: Any = np.asarray(a)
    if array.ndim != 1:
        hand_back("this function of NumPy's compiles for one dimension")
    return array


def _define_running(function: Any, operation: Any) -> None:
    @implements(function)
    def running(a: Any, axis: Static = None) -> Any:
        assume("array sums")
        array = shapes.flat_unless(axis, a)
        made = array._converted(_class_of(function, array._kind.cls))
        at = 0 if axis is None else shapes.axis_number(axis, array.ndim)
        step = size_of(made.shape[at + 1 :])
        for block in range(size_of(made.shape[:at])):
            start = block * made.shape[at] * step
            for index in range(start + step, start + made.shape[at] * step):
                made._data[index] = operation(made._data[index - step], made._data[index])
        return made._laid_out_like(array)


_define_running(np.cumsum, operator.add)
_define_running(np.cumprod, operator.mul)
