"""NumPy's functions that sort, search and count an array's elements."""

import math
import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.arrays import Array, new_array
from chickensim.compiler.runtime.primitives import (
    Static,
    assume,
    hand_back,
    in_python,
    new_buffer,
    split_unions,
    wrapping,
)
from chickensim.compiler.runtime.reductions import one_dimensional
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import each, indices_below
from chickensim.compiler.runtime.shapes import BY_ROWS
from chickensim.compiler.runtime.sorting import order_of
from chickensim.compiler.runtime.ufuncs import has_negative_zero
from chickensim.core.bits import pick

# Up to this length, counting the elements that come before each one is quicker than sorting.
_MOST_COUNTED = 64
_LAST_KEY = 2**15 - 1
_BANDS, _WORDS = (_LAST_KEY + 1) // _MOST_COUNTED, _MOST_COUNTED // 4
_EACH_LANE = 0x0001_0001_0001_0001


@implements(np.flatnonzero)
@split_unions
def flat_nonzero(a: Any) -> Any:
    array = np.asarray(a)._dense()  # type: ignore[attr-defined]
    made, count = new_array((array.size + 1,), np.int64, BY_ROWS), 0
    for index in range(array.size):
        made._data[count] = np.int64(index)
        count += bool(array._data[index])
    return made[:count]


@implements(np.nonzero)
@split_unions
def nonzero(a: Any) -> Any:
    array = np.asarray(a)
    indices = flat_nonzero(array)
    if array.ndim == 1:
        return (indices,)
    strides = shapes.dense_strides(array.shape)
    return each(lambda axis: indices // strides[axis] % array.shape[axis], indices_below(array.ndim))


def _write_order(line: Any, order: Any) -> bool:
    """Write that of a stable sort of a dense vector, and tell whether any two elements are equal."""
    count, data, indices, has_ties = len(line), line._data, order._data, False
    if np.isnan(line).any():
        hand_back("an array with NaN is sorted")
    if count > _MOST_COUNTED:
        order._fill_from(np.array(order_of(line, False), np.int64))
    elif count:
        _write_rough_order(line, indices)
    for rank in range(1, count):
        index, at = indices[rank], rank
        while at and data[indices[at - 1]] > data[index]:
            indices[at], at = indices[at - 1], at - 1
        indices[at] = index
        has_ties |= at > 0 and bool(data[indices[at - 1]] == data[index])
    return has_ties


def _write_rough_order(line: Any, indices: Any) -> None:
    """By keys of 16 bits, four to a word: an element's band, and then its index."""
    # One pass, since two calls for `min` and `max` show in the time of a short row.
    least = most = float(line._data[0])
    for number in line:
        least, most = pick(float(number) < least, float(number), least), pick(float(number) > most, float(number), most)
    scale = (_BANDS - 1) / (most - least) if 1e-300 < most - least < math.inf else 0.0
    keys, words = new_buffer(np.int64, len(line)), new_buffer(np.int64, _WORDS)
    for at in range(_WORDS):
        words[at] = np.int64(_LAST_KEY * _EACH_LANE)
    for index in range(len(line)):
        band = int((float(line._data[index]) - least) * scale) if scale else 0
        keys[index] = np.int64(key := band % _BANDS * _MOST_COUNTED + index % _MOST_COUNTED)
        words[index % _WORDS] ^= np.int64(wrapping("shl", key ^ _LAST_KEY, index // _WORDS * 16))
    for index in range(len(line)):
        # A lane keeps its top bit if the key that is taken from it is the smaller.
        mine, counts = wrapping("mul", int(keys[index]) + _LAST_KEY, _EACH_LANE), 0
        for at in range(_WORDS):
            counts = wrapping("add", counts, wrapping("lshr", wrapping("sub", mine, int(words[at])), 15) & _EACH_LANE)
        indices[wrapping("lshr", wrapping("mul", counts, _EACH_LANE), 48)] = np.int64(index)


def _orders(array: Any, axis: Static) -> tuple[Any, bool]:
    """The stable order of each line along an axis, and whether any has a tie."""
    at, last = shapes.axis_number(axis, array.ndim), array.ndim - 1
    lines = array._dense() if at == last else array._permuted(shapes.moving(array.ndim, at, 1, last)).copy()
    orders, length, has_ties = new_array(lines.shape, np.int64, BY_ROWS), lines.shape[-1], False
    for start in range(0, lines.size, max(length, 1)):
        has_ties |= _write_order(
            lines._view(start, (length,), (), BY_ROWS), orders._view(start, (length,), (), BY_ROWS)
        )
    return orders if at == last else orders._permuted(shapes.moving(array.ndim, last, 1, at)).copy(), has_ties


def _check_kind(kind: Static) -> None:
    if kind not in (None, "stable", "mergesort", "quicksort"):
        hand_back("this kind of sort does not compile")


@implements(np.argsort)
@split_unions
def sorting_indices(a: Any, axis: Static = -1, kind: Static = None) -> Any:
    array, at = shapes.flat_unless(axis, a), -1 if axis is None else axis
    _check_kind(kind)
    orders, has_ties = _orders(array, at)
    if kind not in ("stable", "mergesort") and has_ties:
        # The order of ties depends on NumPy's version and on the CPU.
        orders._fill_from(in_python(np.argsort, array, at, kind))
    return orders


@implements(np.sort)
@split_unions
def sorted_array(a: Any, axis: Static = -1, kind: Static = None) -> Any:
    _check_kind(kind)
    array, at = shapes.flat_unless(axis, a), -1 if axis is None else axis
    orders, has_ties = _orders(array, at)
    ordered = taken_along(array, orders, at)
    if kind not in ("stable", "mergesort") and has_ties and has_negative_zero(array):
        # It ties with 0.0, and is not the same.
        ordered._fill_from(in_python(np.sort, array, at, kind))
    return ordered._laid_out_like(array)


@implements(np.take_along_axis)
@split_unions
def taken_along(arr: Any, indices: Any, axis: Static) -> Any:
    return arr[_index_along(arr, indices, axis)]


def _index_along(array: Any, indices: Any, axis: Static) -> Any:
    if indices.ndim != array.ndim or indices._kind.cls is np.bool_:
        hand_back("the indices along an axis must be integers, with the array's dimensions")
    index: Any = ()
    for each_axis in indices_below(array.ndim):
        shape = (
            *shapes.repeated(1, each_axis),
            array.shape[each_axis],
            *shapes.repeated(1, array.ndim - 1 - each_axis),
        )
        is_along = each_axis == shapes.axis_number(axis, array.ndim)
        index = (*index, indices if is_along else np.arange(array.shape[each_axis]).reshape(shape))
    return index


@implements(np.bincount)
def count_by_bin(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    assume("array sums")
    bins = [operator.index(number) for number in (one_dimensional(x) if isinstance(x, Array) else x)]
    if minlength < 0 or min(bins, default=0) < 0 or (weights is not None and (len(weights) != len(bins) or not bins)):
        hand_back("bincount() is given a negative number, or the wrong weights")
    if not bins and not isinstance(x, Array | list):
        hand_back("bincount() is given no numbers")
    counts = np.zeros(max(max(bins, default=-1) + 1, minlength), np.int64 if weights is None else np.float64)
    for rank, index in enumerate(bins):
        counts[index] += 1 if weights is None else float(weights[rank])
    return counts
