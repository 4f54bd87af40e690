"""A NumPy array: its memory, its views, and indexing."""

import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.array_methods import ArrayMethods
from chickensim.compiler.runtime.primitives import (
    Static,
    advanced,
    at_compile_time,
    cast,
    copy_elements,
    for_each_type,
    hand_back,
    is_fixed,
    new_buffer,
    refuse_change,
    wrapping,
)
from chickensim.compiler.runtime.sequences import Cursor, checked_place
from chickensim.compiler.runtime.shapes import BY_ROWS, TRANSPOSED, UNSURE, array_kind, size_of
from chickensim.core.values import build


class Array(ArrayMethods):
    stands_for = np.ndarray
    distinct_fields = 1
    __slots__ = ("_kind", "_data", "shape", "_strides")  # noqa: RUF023
    _kind: Any
    _data: Any
    shape: Any
    _strides: Any  # in elements; empty if it is dense

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return size_of(self.shape)

    @property
    def dtype(self) -> Any:
        return _dtype(self._kind.cls)

    @property
    def T(self) -> Any:
        if self.ndim == 1:
            return self
        return self._view(0, self.shape[::-1], self._steps[::-1], UNSURE if self._kind.order == UNSURE else TRANSPOSED)

    @property
    def _steps(self) -> Any:
        return shapes.dense_strides(self.shape) if self._kind.is_dense else self._strides

    def _view(self, offset: int, shape: Any, strides: Any, order: Static) -> Any:
        """It is dense if `strides` is empty."""
        kind = array_kind(self._kind.cls, len(shape), not len(strides), order, self._kind.is_frozen)
        return build(Array, kind, advanced(self._data, offset), shape, strides)

    def _row(self, place: int) -> Any:
        offset = wrapping("mul nsw", place, self._steps[0])
        if self.ndim == 1:
            return self._data[offset]
        return self._view(offset, self.shape[1:], self._strides[1:], self._kind.order)

    def _fill_from(self, source: Any) -> None:
        """From a number, or from an array that does not overlap this one and can be broadcast to it."""
        if self._kind.is_frozen:
            refuse_change()
        has_rows = isinstance(source, Array) and source.ndim == self.ndim
        if isinstance(source, Array) and (source.ndim > self.ndim or (has_rows and len(source) not in (1, len(self)))):
            hand_back("the shapes of two arrays do not match")
        if self._kind.is_dense and not isinstance(source, Array):
            value = cast(source, self._kind.cls)
            for place in range(self.size):
                self._data[place] = value
            return
        for place in range(len(self)):
            part = source._row(place * (len(source) > 1)) if has_rows else source
            if self.ndim == 1:
                self._data[wrapping("mul nsw", place, self._steps[0])] = cast(part, self._kind.cls)
            else:
                self._row(place)._fill_from(part)

    def _assign(self, source: Any) -> None:
        """As `_fill_from`, but the source may overlap this array."""
        if isinstance(source, Array) and _are_alike(self, source) and self.shape == source.shape:
            copy_elements(self._data, source._data, self.size)
        else:
            self._fill_from(source.copy() if isinstance(source, Array) else source)

    def _converted(self, cls: Any, order: Static) -> Any:
        made = new_array(self.shape, cls, order)
        if _are_alike(made, self):
            copy_elements(made._data, self._data, self.size)
        elif self._kind.is_dense:
            for place in range(self.size):
                made._data[place] = cast(self._data[place], made._kind.cls)
        else:
            made._fill_from(self)
        return made

    def _dense(self) -> Any:
        return self if self._kind.is_dense else self.copy()

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Any:
        return build(Cursor, self, 0)

    @for_each_type
    def __getitem__(self, index: Any) -> Any:
        parts = _parts_of(index)
        if _is_advanced(parts):
            offsets = _offsets(self, parts)
            made = new_array(offsets.shape, self._kind.cls, offsets._kind.order)
            for place in range(offsets.size):
                made._data[place] = self._data[offsets._data[place]]
            return made
        offset, shape, strides = _selection(parts, self.shape, self._steps)
        if not len(shape):
            return self._data[offset]
        return self._view(
            offset, shape, () if self._kind.is_dense and _keeps_dense(parts) else strides, self._kind.order
        )

    @for_each_type
    def __setitem__(self, index: Any, value: Any) -> None:
        if self._kind.is_frozen:
            refuse_change()
        parts = _parts_of(index)
        source = np.array(value) if isinstance(value, list | tuple) else value
        if _is_advanced(parts):
            offsets = _offsets(self, parts)
            values = new_array(offsets.shape, self._kind.cls, BY_ROWS)
            values._fill_from(source)
            for place in range(offsets.size):
                self._data[offsets._data[place]] = values._data[place]
            return
        offset, shape, _ = _selection(parts, self.shape, self._steps)
        if len(shape):
            self[index]._assign(source)
        else:
            self._data[offset] = cast(source, self._kind.cls)

    def copy(self) -> Any:
        return self._converted(self._kind.cls, BY_ROWS)

    def astype(self, dtype: Static) -> Any:
        return self._converted(shapes.element_class(dtype), shapes.derived_order(self.ndim, self._kind.order))

    def fill(self, value: Any, /) -> None:
        self._fill_from(cast(value, self._kind.cls))

    def flatten(self) -> Any:
        return self.copy().ravel()

    def ravel(self) -> Any:
        return self.reshape(-1)

    def reshape(self, *given: Any) -> Any:
        if not self._kind.is_dense or self._kind.order != BY_ROWS:
            hand_back("reshaping a slice or a transpose does not compile")
        wanted = shapes.as_shape(given[0] if len(given) == 1 else given)
        shape: Any = ()
        for length in wanted:
            is_worked_out = length == -1 and size_of(wanted) < 0 and wanted.count(-1) == 1
            shape = (*shape, self.size // -size_of(wanted) if is_worked_out else length)
        if size_of(shape) != self.size or min(shape) < 0:
            hand_back("an array does not fit its new shape")
        return self._view(0, shape, (), BY_ROWS)

    def tolist(self) -> Any:
        return [row.item() if self.ndim == 1 else row.tolist() for row in self]

    def sort(self: Any) -> None:
        self._fill_from(np.sort(self))


@at_compile_time
def _dtype(cls: type) -> Any:
    return np.dtype(cls)


def new_array(shape: Any, cls: Any, order: Static) -> Any:
    for length in shape:
        if length < 0:
            raise ValueError
    kind = array_kind(cls, len(shape), True, order, False)
    return build(Array, kind, new_buffer(kind.cls, size_of(shape)), shape, ())


def _are_alike(one: Any, other: Any) -> bool:
    """Whether the memory of one can be copied to the other as it is, given the same shape."""
    return one._kind.is_dense and other._kind.is_dense and one._kind.cls is other._kind.cls


def _parts_of(index: Any) -> Any:
    if isinstance(index, tuple) and not is_fixed(index):
        hand_back("an array is indexed by a tuple whose length is not fixed")
    return index[:] if is_fixed(index) else (index,)


def _is_advanced(parts: Any) -> bool:
    for part in parts:  # noqa: SIM110
        if isinstance(part, Array | list | tuple):
            return True
    return False


def _keeps_dense(parts: Any) -> bool:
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


def _selection(parts: Any, shape: Any, strides: Any) -> tuple[int, Any, Any]:
    """The offset, shape and strides that integers, slices and None select."""
    if not len(parts):
        return 0, shape, strides
    part = parts[0]
    if part is None:
        offset, inner_shape, inner_strides = _selection(parts[1:], shape, strides)
        return offset, (1, *inner_shape), (0, *inner_strides)
    if isinstance(part, bool) or not len(shape):
        hand_back("an array is indexed by a bool, or by too many indices")
    offset, inner_shape, inner_strides = _selection(parts[1:], shape[1:], strides[1:])
    if isinstance(part, slice):
        places = range(*part.indices(shape[0]))
        return (
            offset + places.start * strides[0],
            (len(places), *inner_shape),
            (places.step * strides[0], *inner_strides),
        )
    start = wrapping("mul nsw", checked_place(part, shape[0]), strides[0])
    return wrapping("add nsw", offset, start), inner_shape, inner_strides


def _offsets(array: Any, parts: Any) -> Any:
    """The array of the offsets of the elements that an index with arrays in it selects."""
    strides = array._steps
    if array.ndim > 2 or len(parts) > array.ndim:
        hand_back("indexing by arrays compiles for one or two dimensions")
    if array.ndim == 1:
        return _places(parts[0], len(array)) * strides[0]
    if len(parts) == 1 and isinstance(parts[0], Array) and parts[0].ndim == 2 and parts[0]._kind.cls is np.bool_:
        if parts[0].shape != array.shape:
            raise IndexError
        return _offsets(array, np.nonzero(parts[0].copy()))
    first, second = parts[0], parts[1] if len(parts) == 2 else slice(None)
    rows, columns = _places(first, array.shape[0]) * strides[0], _places(second, array.shape[1]) * strides[1]
    if not (isinstance(first, slice) or isinstance(second, slice)):
        return rows + columns
    if rows.ndim > 1 or columns.ndim > 1:
        hand_back("this mixture of slices and arrays as an index does not compile")
    offsets = rows[:, None] + columns
    return offsets._view(
        0, offsets.shape, (), UNSURE if isinstance(first, slice) else shapes.derived_order(2, array._kind.order)
    )


@for_each_type
def _places(part: Any, length: int) -> Any:
    if isinstance(part, slice):
        return np.arange(*part.indices(length))
    if isinstance(part, bool):
        hand_back("an array is indexed by a bool")
    if not isinstance(part, Array | list | tuple):
        return checked_place(part, length)
    if not isinstance(part, Array) and not len(part):
        return np.arange(0)
    given: Any = np.asarray(part)
    if given._kind.cls is np.bool_:
        if given.shape != (length,):
            hand_back("a mask does not fit its array")
        return np.flatnonzero(given)
    given, places = (
        given._dense(),
        new_array(given.shape, np.int64, shapes.derived_order(given.ndim, given._kind.order)),
    )
    for place in range(given.size):
        places._data[place] = np.int64(checked_place(operator.index(given._data[place]), length))
    return places
