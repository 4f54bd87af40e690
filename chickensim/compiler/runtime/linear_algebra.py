"""Products of vectors and matrices. Those of floats run NumPy's own loop, and so its BLAS, to round as it does."""

import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime.array_making import common_class
from chickensim.compiler.runtime.arrays import new_array
from chickensim.compiler.runtime.primitives import (
    Static,
    hand_back,
    in_python,
    offset_buffer,
    run_numpy_loop,
    split_unions,
    wrapping,
)
from chickensim.compiler.runtime.reductions import are_small_and_whole, one_dimensional
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.shapes import BY_ROWS, UNSURE
from chickensim.compiler.runtime.ufuncs import numpy_loop

_LARGEST_SUM = 2.0**62
_BYTES = 8  # of a float64


@implements(np.matmul)
def matrix_product(left: Any, right: Any, /) -> Any:
    return _products(np.asarray(left), np.asarray(right))


@split_unions
def _products(left: Any, right: Any) -> Any:
    """An array of three dimensions is a stack of matrices."""
    if left.ndim != 3 and right.ndim != 3:
        return _product(left, right)
    count = len(left if left.ndim == 3 else right)
    for side in (left, right):
        if side.ndim > 2 and (side._kind.order != BY_ROWS or not 0 < len(side) == count):
            hand_back("a product of stacks compiles for those of one length that lie by rows")
    return np.stack(
        [_product(left[at] if left.ndim == 3 else left, right[at] if right.ndim == 3 else right) for at in range(count)]
    )


@split_unions
def _product(left: Any, right: Any) -> Any:
    cls = common_class(left._kind.cls, right._kind.cls)
    if left.ndim > 2 or right.ndim > 2:
        hand_back("a product of arrays compiles for one or two dimensions")
    if left.shape[-1] != right.shape[0]:
        raise ValueError
    first, second = _as_class(left, cls), _as_class(right, cls)
    rows, row_steps = (len(first), first._steps) if first.ndim == 2 else (1, (0, first._steps[0]))
    columns, column_steps = (second.shape[1], second._steps) if second.ndim == 2 else (1, (second._steps[0], 0))
    made, inner = new_array((rows, columns), cls, BY_ROWS), len(second)
    if cls is np.float64 or cls is np.float32:
        is_unsure, limit = _has_unknown_layout(left, cls) or _has_unknown_layout(right, cls), 2**12 / (inner + 1) ** 0.5
        if is_unsure and not (are_small_and_whole(first, limit) and are_small_and_whole(second, limit)):
            hand_back("how NumPy would lay out an array in this product is not known to compiled code")
        symbol, size = numpy_loop(np.matmul, cls)
        steps: Any = (0, 0, 0)
        for step in (*row_steps, *column_steps, columns * (first.ndim - 1), second.ndim - 1):
            steps = (*steps, step * size)
        run_numpy_loop(symbol, (first._data, second._data, made._data), (1, rows, inner, columns), steps)
    else:
        _multiply_whole(first._dense(), second._dense(), made)
    shape = (*left.shape[:-1], *right.shape[1:])
    return made.reshape(shape) if len(shape) else made._data[0]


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
        for side in (left, right):
            if not side._kind.is_dense and not _is_plain_operand(side, left.ndim + right.ndim):
                return in_python(np.dot, left, right)
    return _product(left, right)


def _is_plain_operand(array: Any, dimensions: int) -> bool:
    if array.ndim == 1:
        return dimensions == 2 and array._steps[0] > 0
    return min(array.shape) > 1 and 1 in (array._even_step(), array.T._even_step())


@implements(np.inner, np.vdot)
def inner(a: Any, b: Any, /) -> Any:
    return _dot(one_dimensional(a), one_dimensional(b))


@implements(np.outer)
def outer(a: Any, b: Any) -> Any:
    return np.asarray(a).flatten()[:, None] * np.asarray(b).flatten()


@implements(np.linalg.norm)
def norm(x: Any, *, axis: Static = None, keepdims: Static = False) -> Any:
    array: Any = np.asarray(x)
    if axis is not None:
        floats = array if array._kind.cls is np.float32 else np.asarray(array, np.float64)
        return np.sqrt((floats * floats).sum(axis, keepdims=keepdims))
    if keepdims:
        hand_back("norm() with keepdims compiles along an axis")
    if array._kind.order != BY_ROWS:
        hand_back("norm() of a transpose does not compile")
    flat = array.flatten() if array._kind.cls is np.float32 else array.flatten().astype(np.float64)
    return np.sqrt(dot(flat, flat))


@implements(np.linalg.matrix_power)
def matrix_power(a: Any, n: Any) -> Any:
    matrix: Any = np.asarray(a)
    rest = operator.index(n)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[-1] or rest < 0:
        hand_back("matrix_power() compiles for a square matrix and a power of 0 or more")
    if rest == 0:
        return np.eye(len(matrix), dtype=matrix._kind.cls)
    if rest == 3:
        return matrix @ matrix @ matrix
    while not rest & 1:
        matrix, rest = matrix @ matrix, rest >> 1
    result = matrix
    while rest := rest >> 1:
        matrix = matrix @ matrix
        if rest & 1:
            result = result @ matrix
    return result


@split_unions
def _square(a: Any) -> Any:
    """A copy for LAPACK, which NumPy gives a copy of its own whatever the layout."""
    matrix: Any = np.asarray(a)
    if matrix.ndim != 2 or matrix._kind.cls is np.float32 or not 0 < len(matrix) == matrix.shape[-1]:
        hand_back("this function of `linalg` compiles for a square matrix, and not for float32")
    return matrix._converted(np.float64)


def _solved(made: Any) -> Any:
    if np.isnan(made).any():
        hand_back("a function of `linalg` finds no solution")
    return made


@implements(np.linalg.solve)
def solution(a: Any, b: Any) -> Any:
    left, right = _square(a), np.asarray(b)._converted(np.float64)  # type: ignore[attr-defined]
    if right.ndim > 2 or len(right) != len(left) or not right.size:
        hand_back("solve() compiles for a square matrix and a vector or matrix of as many rows")
    made, row = new_array(right.shape, np.float64, BY_ROWS), _BYTES * len(left)
    buffers = left._data, right._data, made._data
    if right.ndim == 1:
        run_numpy_loop("numpy.solve1.d", buffers, (1, len(left)), (0, 0, 0, row, _BYTES, _BYTES, _BYTES))
    else:
        steps = _BYTES * right.shape[1], _BYTES
        run_numpy_loop("numpy.solve.d", buffers, (1, *right.shape), (0, 0, 0, row, _BYTES, *steps, *steps))
    return _solved(made)


@implements(np.linalg.inv)
def inverse(a: Any) -> Any:
    matrix = _square(a)
    made, steps = new_array(matrix.shape, np.float64, BY_ROWS), (_BYTES * len(matrix), _BYTES)
    run_numpy_loop("numpy.inv.d", (matrix._data, made._data), (1, len(matrix)), (0, 0, *steps, *steps))
    return _solved(made)


@implements(np.linalg.eigvalsh)
def eigenvalues(a: Any) -> Any:
    matrix = _square(a)
    made, steps = new_array((len(matrix),), np.float64, BY_ROWS), (0, 0, _BYTES * len(matrix), _BYTES, _BYTES)
    run_numpy_loop("numpy.eigvalsh_lo.d", (matrix._data, made._data), (1, len(matrix)), steps)
    return _solved(made)
