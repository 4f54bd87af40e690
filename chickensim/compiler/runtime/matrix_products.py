"""Products of vectors and matrices. Those of floats run NumPy's own loop, and so its BLAS, to round as it does."""

from typing import Any

import numpy as np

from chickensim.compiler.runtime.array_making import common_class
from chickensim.compiler.runtime.arrays import new_array
from chickensim.compiler.runtime.primitives import (
    assume,
    hand_back,
    in_python,
    offset_buffer,
    run_numpy_loop,
    split_unions,
    wrapping,
)
from chickensim.compiler.runtime.reductions import are_small_and_whole
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import each
from chickensim.compiler.runtime.shapes import BY_ROWS, UNSURE
from chickensim.compiler.runtime.ufuncs import numpy_loop

_LARGEST_SUM = 2.0**62


@implements(np.matmul)
def matrix_product(left: Any, right: Any, /) -> Any:
    return _product(np.asarray(left), np.asarray(right))


@split_unions
def _product(left: Any, right: Any) -> Any:
    cls = common_class(left._kind.cls, right._kind.cls)
    if left.ndim > 2 or right.ndim > 2:
        hand_back("a product of arrays compiles for one or two dimensions")
    if left.shape[-1] != right.shape[0]:
        raise ValueError
    first, second = _as_class(left, cls), _as_class(right, cls)
    inner, columns = len(second), second.shape[1] if second.ndim == 2 else 1
    made = new_array((len(first) if first.ndim == 2 else 1, columns), cls, BY_ROWS)
    if cls is np.float64 or cls is np.float32:
        assume("matrix products")
        is_unsure, limit = _has_unknown_layout(left, cls) or _has_unknown_layout(right, cls), 2**12 / (inner + 1) ** 0.5
        if is_unsure and not (are_small_and_whole(first, limit) and are_small_and_whole(second, limit)):
            hand_back("how NumPy would lay out an array in this product is not known to compiled code")
        symbol, size = numpy_loop(np.matmul, cls)
        strides = each(lambda side: each(lambda step: step * size, side._steps), (first, second))
        sizes, steps = loop_layout(first.shape, strides[0], second.shape, strides[1], size)
        run_numpy_loop(symbol, (first._data, second._data, made._data), sizes, steps)
    else:
        _multiply_whole(first._dense(), second._dense(), made)
    shape = (*left.shape[:-1], *right.shape[1:])
    return made.reshape(shape) if len(shape) else made._data[0]


def loop_layout(left: Any, left_strides: Any, right: Any, right_strides: Any, size: int) -> Any:
    """The sizes and steps with which NumPy calls the loop of `matmul`, for two shapes and their strides in bytes.

    The loop works through a stack of matrices, which here has one. A vector is a matrix with a side of 1 and no step.
    """
    rows, row_steps = (left[0], left_strides) if len(left) == 2 else (1, (0, left_strides[0]))
    columns, column_steps = (right[1], right_strides) if len(right) == 2 else (1, (right_strides[0], 0))
    result_steps = columns * size * (len(left) - 1), size * (len(right) - 1)
    return (1, rows, right[0], columns), (0, 0, 0, *row_steps, *column_steps, *result_steps)


def _multiply_whole(left: Any, right: Any, made: Any) -> None:
    """Dense arrays of integers or bools. One check beforehand rules out an overflow, so the loop needs none."""
    (rows, columns), inner = made.shape, len(right)
    if _largest(left) * _largest(right) * inner > _LARGEST_SUM:
        hand_back("a product of arrays may be too large for 64 bits")
    totals = new_array((columns,), np.int64, BY_ROWS)
    for row in range(rows):
        totals._fill_from(0)
        for at in range(inner):
            if factor := int(left._data[row * inner + at]):
                others = offset_buffer(right._data, at * columns)
                for column in range(columns):
                    term = wrapping("mul", factor, int(others[column]))
                    totals._data[column] = np.int64(wrapping("add", int(totals._data[column]), term))
        made._row(row)._fill_from(totals)


def _largest(array: Any) -> float:
    return max(-float(array.min()), float(array.max())) if array.size else 0.0


def _as_class(array: Any, cls: Any) -> Any:
    return array if array._kind.cls is cls else array._converted(cls)


def _has_unknown_layout(array: Any, cls: Any) -> bool:
    """Once NumPy has converted it to this class."""
    if array._kind.cls is cls:
        return array._kind.order == UNSURE
    if array.ndim == 1 or array._kind.order == BY_ROWS:
        return False
    return array._kind.order == UNSURE or array._even_step() != 1


@implements(np.dot)
def dot(a: Any, b: Any) -> Any:
    return _dot(np.asarray(a), np.asarray(b))


@split_unions
def _dot(left: Any, right: Any) -> Any:
    # `dot` copies what has gaps, and picks other routines than `@` for a matrix with a side of 1.
    cls = common_class(left._kind.cls, right._kind.cls)
    if cls is np.float64 or cls is np.float32:
        assume("dot products")
        for side in (left, right):
            if not side._kind.is_dense and not _is_plain_operand(side, left.ndim + right.ndim):
                return in_python(np.dot, left, right)
    return _product(left, right)


def _is_plain_operand(array: Any, dimensions: int) -> bool:
    if array.ndim == 1:
        return dimensions == 2 and array._steps[0] > 0
    return min(array.shape) > 1 and 1 in (array._even_step(), array.T._even_step())
