"""What an index selects of an array: a view, or with arrays among its parts, elements from anywhere."""

import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.primitives import (
    Static,
    assume,
    at_compile_time,
    cast,
    hand_back,
    is_fixed,
    is_known,
    split_unions,
    wrapping,
)
from chickensim.compiler.runtime.sequences import checked_index, each
from chickensim.compiler.runtime.shapes import BY_ROWS, UNSURE

_empty: Any = np.empty
_MANY = np.ndarray | list | tuple | range


def _given_parts(index: Any) -> Any:
    if isinstance(index, tuple) and not is_fixed(index):
        hand_back("an array is indexed by a tuple whose length is not fixed")
    return index[:] if is_fixed(index) else (index,)


def _is_mask(part: Any) -> bool:
    return isinstance(part, np.ndarray) and part._kind.cls is np.bool_  # type: ignore[attr-defined]


def _axes_used(parts: Any) -> int:
    count = 0
    for part in parts:
        count += part.ndim if _is_mask(part) else part is not None and part is not ...
    return count


def parts_of(index: Any, ndim: Static) -> Any:
    """With any `...` written out."""
    given, parts, has_rest = _given_parts(index), (), False
    for part in given:
        if part is not ...:
            parts = (*parts, part)  # type: ignore[assignment]
            continue
        if has_rest or (_axes_used(given) >= ndim and not _keeps_an_axis(given)):
            hand_back("this use of `...` in an index does not compile")
        has_rest = True
        for _ in shapes.repeated(None, ndim - _axes_used(given)):
            parts = (*parts, slice(None))  # type: ignore[assignment]
    return parts


def _keeps_an_axis(parts: Any) -> bool:
    for part in parts:  # noqa: SIM110
        if isinstance(part, slice | None | _MANY):
            return True
    return False


def position_of_arrays(index: Any, ndim: Static) -> int:
    parts = _given_parts(index)
    return _index_among(each(type, parts), ndim - _axes_used(parts))


@at_compile_time
def _index_among(classes: tuple[type, ...], rest: int) -> int:
    """Where the axes of an index's arrays go in the result. They go first unless its arrays are next to each other."""
    widths = {slice: 1, type(None): 1, type(...): rest}
    indices = [index for index, cls in enumerate(classes) if cls not in widths]
    return sum(widths[cls] for cls in classes[: indices[0]]) if indices[-1] - indices[0] < len(indices) else 0


def keeps_dense(parts: Any) -> bool:
    """Whether it is some integers, then at most one slice with no step, and then whole axes."""
    has_slice = False
    for part in parts:
        if isinstance(part, slice):
            if part.step is not None or (has_slice and (part.start is not None or part.stop is not None)):
                return False
            has_slice = True
        elif part is not None and has_slice:
            return False
    return True


def selection(parts: Any, shape: Any, strides: Any) -> tuple[Any, Any, Any]:
    """The offset, shape and strides of a view. With arrays among the parts, there is an array of such offsets."""
    if not len(parts):
        return 0, shape, strides
    part, used = parts[0], _axes_used(parts[:1])
    if isinstance(part, bool | np.bool_) or used > len(shape):
        hand_back("an array is indexed by a bool, or by too many indices")
    offset, inner_shape, inner_strides = selection(parts[1:], shape[used:], strides[used:])
    if part is None:
        return offset, (1, *inner_shape), (0, *inner_strides)
    if isinstance(part, slice):
        indices = range(*part.indices(shape[0]))
        offset = offset if part.start is None and part.step is None else offset + indices.start * strides[0]
        return offset, (len(indices), *inner_shape), (indices.step * strides[0], *inner_strides)
    start = _offsets(part, shape[:used], strides[:used])
    if isinstance(start, int) and isinstance(offset, int):
        return wrapping("add nsw", offset, start), inner_shape, inner_strides
    return start if is_known(offset) and offset == 0 else start + offset, inner_shape, inner_strides


@split_unions
def _offsets(part: Any, shape: Any, strides: Any) -> Any:
    if not isinstance(part, _MANY):
        return wrapping("mul nsw", checked_index(part, shape[0]), strides[0])
    if not isinstance(part, np.ndarray):
        return _offsets(np.asarray(part), shape, strides) if len(part) else np.arange(0)
    given: Any = part
    if _is_mask(given):
        if given.shape != shape:
            hand_back("a mask does not fit its array")
        total = None
        indices = np.nonzero(given)
        for axis in range(len(indices)):
            total = indices[axis] * strides[axis] if total is None else total + indices[axis] * strides[axis]
        return total
    source, offsets = given._dense(), _empty(given.shape, np.int64)
    for index in range(given.size):
        number = checked_index(operator.index(source._data[index]), shape[0])
        offsets._data[index] = np.int64(wrapping("mul nsw", number, strides[0]))
    return offsets._view(0, given.shape, (), BY_ROWS if given.ndim == 1 else _sure_if_by_rows(given))


def _sure_if_by_rows(array: Any) -> str:
    return BY_ROWS if array._kind.order == BY_ROWS else UNSURE


def gathered(array: Any, offsets: Any, shape: Any, strides: Any, index: Static) -> Any:
    """NumPy lays it out with the axes of the index's arrays first, wherever they are in its shape."""
    made, size = _empty((*offsets.shape, *shape), array._kind.cls), shapes.size_of(shape)
    if made.ndim > 1:
        assume("array layouts")
    for rank in range(offsets.size):
        if len(shape):
            source = array._view(int(offsets._data[rank]), shape, strides, BY_ROWS)
            made._view(rank * size, shape, (), BY_ROWS)._fill_from(source)
        else:
            made._data[rank] = array._data[offsets._data[rank]]
    order = shapes.derived_order(made.ndim, offsets._kind.order, _sure_if_by_rows(array) if len(shape) > 1 else BY_ROWS)
    return _with_arrays_at(index, offsets, made._view(0, made.shape, (), order))


def _with_arrays_at(index: Static, offsets: Any, array: Any) -> Any:
    return array._permuted(shapes.moving(array.ndim, 0, offsets.ndim, index)) if index else array


def scatter(array: Any, offsets: Any, shape: Any, strides: Any, index: Static, source: Any) -> None:
    if not len(shape) and not isinstance(source, np.ndarray):
        value = cast(source, array._kind.cls)
        for rank in range(offsets.size):
            array._data[offsets._data[rank]] = value
        return
    values = _empty((*offsets.shape, *shape), array._kind.cls)
    _with_arrays_at(index, offsets, values)._fill_from(source)
    for rank in range(offsets.size):
        if len(shape):
            block = values._view(rank * shapes.size_of(shape), shape, (), BY_ROWS)
            array._view(int(offsets._data[rank]), shape, strides, BY_ROWS)._fill_from(block)
        else:
            array._data[offsets._data[rank]] = values._data[rank]
