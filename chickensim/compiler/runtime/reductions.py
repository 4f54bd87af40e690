"""NumPy's sums, extremes, sorts and searches. Floats are added in the very order in which NumPy adds them."""

import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.arrays import Array, new_array
from chickensim.compiler.runtime.library import implements
from chickensim.compiler.runtime.primitives import (
    Static,
    advanced,
    at_compile_time,
    cast,
    for_each_type,
    hand_back,
    in_python,
)
from chickensim.compiler.runtime.shapes import BY_ROWS, size_of
from chickensim.compiler.runtime.sorting import order_of
from chickensim.compiler.runtime.ufuncs import greater_of, lesser_of
from chickensim.core.values import build

_LANES = 8
_BLOCK = 128
_BUFFER = 8192


def _line(data: Any, count: int, step: int, cls: Any) -> Any:
    return build(Array, shapes.array_kind(cls, 1, False, BY_ROWS, True), data, (count,), (step,))


@for_each_type
def _reduce(array: Any, axis: Static, keepdims: bool, function: Any, cls: Any) -> Any:
    """`function` takes each line along the axis, as a view of one dimension."""
    dense = array._dense()
    if axis is None:
        outer, count, inner, kept = (), dense.size, (), shapes.repeated(1, array.ndim)
    else:
        at = shapes.axis_number(axis, array.ndim)
        outer, count, inner, kept = array.shape[:at], array.shape[at], array.shape[at + 1 :], (1,)
    shape, step = (*outer, *kept, *inner) if keepdims else (*outer, *inner), size_of(inner)
    if not len(shape):
        return cast(function(_line(dense._data, count, 1, array._kind.cls)), cls)
    made = new_array(shape, cls, shapes.derived_order(len(shape), array._kind.order))
    for block in range(size_of(outer)):
        for place in range(step):
            line = _line(advanced(dense._data, block * count * step + place), count, step, array._kind.cls)
            made._data[block * step + place] = cast(function(line), cls)
    return made


@at_compile_time
def _class_of(function: Any, cls: Any) -> type:
    return shapes.element_class(function(np.ones(1, cls)).dtype)


def _fold(operation: Any, total: Any, line: Any) -> Any:
    for place in range(len(line)):
        total = operation(total, cast(line._row(place), type(total)))
    return total


def _pairwise(data: Any, count: int, zero: Any) -> Any:
    if count > _BLOCK:
        half = count // 2 - count // 2 % _LANES
        return _pairwise(data, half, zero) + _pairwise(advanced(data, half), count - half, zero)
    total, done = zero, count - count % _LANES
    if done:
        a, b, c, d, e, f, g, h = data[0], data[1], data[2], data[3], data[4], data[5], data[6], data[7]
        for at in range(_LANES, done, _LANES):
            a, b, c, d = a + data[at], b + data[at + 1], c + data[at + 2], d + data[at + 3]
            e, f, g, h = e + data[at + 4], f + data[at + 5], g + data[at + 6], h + data[at + 7]
        total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for place in range(done, count):
        total += data[place]
    return total


def _sum_of_floats(line: Any) -> Any:
    """NumPy adds by pairs along the axis whose elements lie closest, and row after row along any other."""
    zero = cast(0, line._kind.cls)
    if len(line) > _BUFFER:
        hand_back("a sum of so many floats does not compile")
    return zero + _pairwise(line._data, len(line), zero) if line._strides[0] == 1 else _fold(operator.add, zero, line)


def are_small_and_whole(array: Any, limit: float) -> bool:
    """Such numbers add up alike in any order."""
    return all(float(number).is_integer() and abs(number) < limit for number in array.flatten())


def _check_order(array: Any, axis: Any) -> None:
    is_unsure = array.ndim > 1 and (array._kind.order != BY_ROWS or (axis is None and not array._kind.is_dense))
    if is_unsure and not are_small_and_whole(array, 2**24 / max(array.size, 1)):
        hand_back("the order in which NumPy adds up a transposed or sliced array is not known to compiled code")


@implements(np.sum)
def total(a: Any, axis: Static = None, *, keepdims: bool = False) -> Any:
    return _total(np.asarray(a), axis, keepdims)


@for_each_type
def _total(array: Any, axis: Static, keepdims: bool) -> Any:
    cls = _class_of(np.sum, array._kind.cls)
    if cls is np.int64:
        return _reduce(array, axis, keepdims, lambda line: _fold(operator.add, np.int64(0), line), cls)
    _check_order(array, axis)
    return _reduce(array, axis, keepdims, _sum_of_floats, cls)


@implements(np.prod)
def product(a: Any, axis: Static = None, *, keepdims: bool = False) -> Any:
    array: Any = np.asarray(a)
    cls = _class_of(np.prod, array._kind.cls)
    if array.ndim > 1 and axis is None and array._kind.order != BY_ROWS:
        hand_back("the product of a transposed array does not compile")
    return _reduce(array, axis, keepdims, lambda line: _fold(operator.mul, cast(1, cls), line), cls)


@for_each_type
def _as_floats(array: Any) -> Any:
    return np.asarray(array, _class_of(np.mean, array._kind.cls))


def _count_along(array: Any, axis: Static, lost: int) -> int:
    count = (array.size if axis is None else array.shape[axis]) - lost
    if count < 1:
        hand_back("a mean or spread is taken of too few numbers")
    return count


@implements(np.mean)
def mean(a: Any, axis: Static = None, *, keepdims: bool = False) -> Any:
    array = _as_floats(np.asarray(a))
    return _total(array, axis, keepdims) / cast(_count_along(array, axis, 0), array._kind.cls)


@implements(np.var)
def variance(a: Any, axis: Static = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    array = _as_floats(np.asarray(a))
    gaps = array - mean(array, axis, keepdims=True)
    return _total(gaps * gaps, axis, keepdims) / cast(_count_along(array, axis, operator.index(ddof)), array._kind.cls)


@implements(np.std)
def deviation(a: Any, axis: Static = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    return np.sqrt(variance(a, axis, ddof=ddof, keepdims=keepdims))


def _first_of(line: Any) -> Any:
    if not len(line):
        raise ValueError
    return line._row(0)


def _place_of_best(beats: Any, line: Any) -> int:
    best, best_place = _first_of(line), 0
    for place in range(1, len(line)):
        number = line._row(place)
        if best == best and (beats(number, best) or number != number):
            best, best_place = number, place
    return best_place


def _count_true(line: Any) -> int:
    return sum(bool(number) for number in line)


def _define(functions: tuple[Any, ...], of_line: Any) -> None:
    @implements(*functions)
    def reduction(a: Any, axis: Static = None, *, keepdims: bool = False) -> Any:
        array: Any = np.asarray(a)
        return _reduce(array, axis, keepdims, of_line, _class_of(functions[0], array._kind.cls))


_define((np.max, np.amax), lambda line: _fold(greater_of, _first_of(line), line))
_define((np.min, np.amin), lambda line: _fold(lesser_of, _first_of(line), line))
_define((np.argmax,), lambda line: _place_of_best(operator.gt, line))
_define((np.argmin,), lambda line: _place_of_best(operator.lt, line))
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
        array = shapes.flat_unless(axis, a)
        if array.ndim > 2:
            hand_back("a running total compiles for one or two dimensions")
        made = array.astype(_class_of(function, array._kind.cls))
        lines = made if axis is None or shapes.axis_number(axis, array.ndim) == 0 else made.T
        for place in range(1, len(lines)):
            lines[place] = operation(lines[place - 1], lines[place])
        return made


_define_running(np.cumsum, operator.add)
_define_running(np.cumprod, operator.mul)


@implements(np.flatnonzero)
def flat_nonzero(a: Any) -> Any:
    return np.array([place for place, number in enumerate(np.asarray(a).flatten()) if number], np.int64)


@implements(np.nonzero)
def nonzero(a: Any) -> Any:
    array: Any = np.asarray(a)
    if array.ndim > 2:
        hand_back("nonzero() compiles for one or two dimensions")
    places = flat_nonzero(array)
    return (places,) if array.ndim == 1 else (places // array.shape[-1], places % array.shape[-1])


@implements(np.argsort)
def sorting_places(a: Any, *, kind: Static = None) -> Any:
    array = one_dimensional(a)
    order = order_of(array, False)
    for rank in range(1, len(order)):
        before, after = array[order[rank - 1]], array[order[rank]]
        if not (before < after or (before == after and kind in ("stable", "mergesort"))):
            # The order of ties depends on NumPy's version and on the CPU.
            return in_python(np.argsort, array, kind=kind)
    return np.array(order, np.int64)


@implements(np.sort)
def sorted_array(a: Any) -> Any:
    return one_dimensional(a)[sorting_places(a, kind="stable")]


@implements(np.unique)
def unique(ar: Any, *, return_counts: Static = False) -> Any:
    ordered = sorted_array(np.asarray(ar).flatten())
    starts = [place for place in range(len(ordered)) if not place or ordered[place] != ordered[place - 1]]
    return (ordered[starts], np.diff(np.array([*starts, len(ordered)], np.int64))) if return_counts else ordered[starts]


@implements(np.bincount)
def count_by_bin(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    bins = [operator.index(number) for number in (one_dimensional(x) if isinstance(x, Array) else x)]
    if minlength < 0 or min(bins, default=0) < 0 or (weights is not None and (len(weights) != len(bins) or not bins)):
        hand_back("bincount() is given a negative number, or the wrong weights")
    if not bins and not isinstance(x, Array | list):
        hand_back("bincount() is given no numbers")
    counts = np.zeros(max(max(bins, default=-1) + 1, minlength), np.int64 if weights is None else np.float64)
    for rank, place in enumerate(bins):
        counts[place] += 1 if weights is None else float(weights[rank])
    return counts
