"""NumPy's functions that make an array of another's elements: with some left out, repeated or moved."""

import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.primitives import Static, at_compile_time, hand_back, split_unions
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.shapes import BY_ROWS, UNSURE


def _along(array: Any, axis: Static, part: Any) -> Any:
    return array[shapes.index_along(axis, array.ndim, part)]


@implements(np.delete)
def without(arr: Any, obj: Any, axis: Static = None) -> Any:
    array, at = shapes.flat_unless(axis, arr), 0 if axis is None else axis
    is_kept = np.ones(array.shape[at], bool)
    is_kept[list(obj) if isinstance(obj, tuple) else obj] = False
    kept = _along(array, at, is_kept)
    if isinstance(obj, int | np.integer | slice) and array._kind.order == BY_ROWS:
        return kept._dense()
    # NumPy lays it out in one way for a single place, and in another for several.
    return kept if array.ndim == 1 else kept.copy()._view(0, kept.shape, (), UNSURE)


@implements(np.roll)
def rolled(a: Any, shift: Any, axis: Static = None) -> Any:
    array, at = shapes.flat_unless(axis, a), 0 if axis is None else axis
    length, made = array.shape[at], np.empty_like(a)
    moved = _along(array, at, (np.arange(length) - operator.index(shift)) % max(length, 1))
    made[:] = moved.reshape(made.shape) if axis is None else moved
    return made


@implements(np.repeat)
def repeated(a: Any, repeats: Any, axis: Static = None) -> Any:
    array, at = (
        shapes.flat_unless(axis, a if isinstance(a, list | tuple | np.ndarray) else (a,)),
        0 if axis is None else axis,
    )
    counts = repeats if isinstance(repeats, list | tuple | np.ndarray) else [repeats] * array.shape[at]
    if len(counts) != array.shape[at] or min(counts, default=-1) < 0:
        hand_back("repeat() is given no count, a negative one, or the wrong number of them")
    return _along(array, at, [index for index, count in enumerate(counts) for _ in range(count)]).copy()


@implements(np.tile)
@split_unions
def tiled(A: Any, reps: Any) -> Any:
    array: Any = np.asarray(A)
    times = shapes.as_shape(reps)
    if array.ndim != 1 or len(times) > 2 or min(times) < 0:
        hand_back("tile() compiles for a vector, repeated along one or two axes")
    made = np.full((shapes.size_of(times), len(array)), array)
    return made.reshape(*times[:-1], len(array) * times[-1])


@implements(np.flip)
def flipped(m: Any, axis: Static = None) -> Any:
    array: Any = np.asarray(m)
    backwards = slice(None, None, -1)
    if axis is not None:
        return _along(array, axis, backwards)
    index: Any = ()
    for _ in array.shape:
        index = (*index, backwards)
    return array[index]


@implements(np.diff)
def differences(a: Any, *, axis: Static = -1) -> Any:
    array: Any = np.asarray(a)
    later, earlier = _along(array, axis, slice(1, None)), _along(array, axis, slice(None, -1))
    return later != earlier if array._kind.cls is np.bool_ else later - earlier


@implements(np.expand_dims)
def with_new_axis(a: Any, axis: Static) -> Any:
    array: Any = np.asarray(a)
    return array[shapes.index_along(axis, array.ndim + 1, None)]


@implements(np.swapaxes)
def swapped(a: Any, axis1: Static, axis2: Static) -> Any:
    array: Any = np.asarray(a)
    return array._permuted(_swapping(array.ndim, axis1, axis2))


@at_compile_time
def _swapping(ndim: int, one: int, other: int) -> tuple[int, ...]:
    axes = list(range(ndim))
    axes[one], axes[other] = axes[other], axes[one]
    return tuple(axes)


@implements(np.squeeze)
def squeezed(a: Any, axis: Static) -> Any:
    array: Any = np.asarray(a)
    if array.shape[axis] != 1 or array.ndim == 1:
        hand_back("squeeze() compiles for one axis among others, of length 1")
    return _along(array, axis, 0)


@implements(np.select)
def selected(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    if not len(condlist) or len(condlist) != len(choicelist):
        raise ValueError
    found = np.where(condlist[-1], choicelist[-1], default)
    for rank in range(len(condlist) - 2, -1, -1):
        found = np.where(condlist[rank], choicelist[rank], found)
    for condition in condlist:
        if condition._kind.cls is not np.bool_ or (
            found._kind.cls is not np.int64 and found._kind.cls is not np.float64
        ):
            hand_back("select() compiles for arrays of bools, and gives int64 or float64")
    return found.copy()


@implements(np.ravel)
def raveled(a: Any) -> Any:
    return np.asarray(a).ravel()


def _triangle(matrix: Any, is_inside: Any, diagonal: Any) -> Any:
    if matrix.ndim != 2:
        hand_back("triu() and tril() compile for two dimensions")
    above = np.arange(matrix.shape[-1]) - np.arange(len(matrix))[:, None]
    return np.where(is_inside(above, operator.index(diagonal)), matrix, np.zeros(1, matrix._kind.cls))


@implements(np.triu)
def upper_triangle(m: Any, k: Any = 0) -> Any:
    return _triangle(np.asarray(m), operator.ge, k)


@implements(np.tril)
def lower_triangle(m: Any, k: Any = 0) -> Any:
    return _triangle(np.asarray(m), operator.le, k)


@implements(np.triu_indices)
def upper_places(n: Any, k: Any = 0) -> Any:
    return np.nonzero(upper_triangle(np.ones((n, n), bool), k))


@implements(np.tril_indices)
def lower_places(n: Any, k: Any = 0) -> Any:
    return np.nonzero(lower_triangle(np.ones((n, n), bool), k))


@implements(np.diagonal)
def diagonal(a: Any) -> Any:
    if np.asarray(a).ndim != 2:
        hand_back("diagonal() and trace() compile for two dimensions")
    return np.diag(a)


@implements(np.argwhere)
def indices_where(a: Any) -> Any:
    indices: Any = np.stack(np.nonzero(a))
    return indices._view(0, indices.shape, (), UNSURE).T


@implements(np.ix_)
def open_grid(rows: Any, columns: Any, /) -> Any:
    return _indices_in(rows)[:, None], _indices_in(columns)[None, :]


@split_unions
def _indices_in(part: Any) -> Any:
    given: Any = np.asarray(part)
    if given.ndim != 1 or not len(given):
        hand_back("ix_() compiles for two vectors that are not empty")
    return np.flatnonzero(given) if given._kind.cls is np.bool_ else given
