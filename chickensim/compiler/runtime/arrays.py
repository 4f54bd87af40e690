"""A NumPy array: its memory and its views."""

from typing import Any

import numpy as np

from chickensim.compiler.runtime import indexing, shapes
from chickensim.compiler.runtime.array_methods import ArrayMethods
from chickensim.compiler.runtime.primitives import (
    Static,
    assume,
    at_compile_time,
    cast,
    copy_elements,
    hand_back,
    new_buffer,
    offset_buffer,
    split_unions,
    wrapping,
)
from chickensim.compiler.runtime.sequences import Cursor, each, indices_below
from chickensim.compiler.runtime.shapes import BY_ROWS, TRANSPOSED, UNSURE, array_kind, size_of
from chickensim.core.values import build

_UNKNOWN_SHARING = "whether NumPy would copy this array to reshape it is not known to compiled code"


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
        return self._permuted(indices_below(self.ndim)[::-1])

    def _permuted(self, axes: Static) -> Any:
        shape: Any = ()
        strides: Any = ()
        for axis in axes:
            shape, strides = (*shape, self.shape[axis]), (*strides, self._steps[axis])
        return self._view(0, shape, strides, UNSURE if self._kind.order == UNSURE else TRANSPOSED)

    def _laid_out(self, order: Static, models: Any) -> Any:
        """A dense array that has just been made, with the layout that NumPy would give it after some others."""
        if self.ndim > 1:
            assume("array layouts")
        if order != TRANSPOSED:
            return self._view(0, self.shape, (), order)
        if self.size >= shapes.LEAST_REUSED:
            hand_back("how NumPy would lay out so large an array is not known to compiled code")
        strides = shapes.strides_for(self.shape, shapes.axes_from_inside(self.ndim, models))
        if strides == self._steps:
            return self._view(0, self.shape, strides, TRANSPOSED)
        made = new_array(self.shape, self._kind.cls, BY_ROWS)._view(0, self.shape, strides, TRANSPOSED)
        made._fill_from(self)
        return made

    def _laid_out_like(self, model: Any) -> Any:
        order = shapes.derived_order(self.ndim, model._kind.order)
        return self._laid_out(order, (shapes.telling_strides(model, self.ndim),) if order == TRANSPOSED else ())

    def _even_step(self) -> int:
        """The step from each element to the next, row after row, or 0 if it is not always the same."""
        step, size = 0, 1
        for axis in indices_below(self.ndim)[::-1]:
            if self.shape[axis] > 1:
                step = step if size > 1 else self._steps[axis]
                if self._steps[axis] != step * size:
                    return 0
                size *= self.shape[axis]
        return step if size > 1 else 1

    @property
    def _steps(self) -> Any:
        return shapes.dense_strides(self.shape) if self._kind.is_dense else self._strides

    def _view(self, offset: int, shape: Any, strides: Any, order: Static) -> Any:
        """It is dense if `strides` is empty."""
        kind = array_kind(self._kind.cls, len(shape), not len(strides), order, self._kind.site)
        return build(Array, kind, offset_buffer(self._data, offset), shape, strides)

    def _row(self, index: int) -> Any:
        offset = wrapping("mul nsw", index, self._steps[0])
        if self.ndim == 1:
            return self._data[offset]
        return self._view(offset, self.shape[1:], self._strides[1:], self._kind.order)

    def _fill_from(self, source: Any) -> None:
        """From a number, or from an array that does not overlap this one and can be broadcast to it."""
        has_rows = isinstance(source, Array) and source.ndim == self.ndim
        if isinstance(source, Array) and (source.ndim > self.ndim or (has_rows and len(source) not in (1, len(self)))):
            hand_back("the shapes of two arrays do not match")
        if self._kind.is_dense and not isinstance(source, Array):
            value = cast(source, self._kind.cls)
            for index in range(self.size):
                self._data[index] = value
            return
        for index in range(len(self)):
            part = source._row(index * (len(source) > 1)) if has_rows else source
            if self.ndim == 1:
                self._data[wrapping("mul nsw", index, self._steps[0])] = cast(part, self._kind.cls)
            else:
                self._row(index)._fill_from(part)

    def _assign(self, source: Any) -> None:
        """As `_fill_from`, but the source may overlap this array."""
        if isinstance(source, Array) and _are_alike(self, source) and self.shape == source.shape:
            copy_elements(self._data, source._data, self.size)
        else:
            self._fill_from(source.copy() if isinstance(source, Array) else source)

    def _converted(self, cls: Any) -> Any:
        made = new_array(self.shape, cls, BY_ROWS)
        if _are_alike(made, self):
            copy_elements(made._data, self._data, self.size)
        elif self._kind.is_dense:
            for index in range(self.size):
                made._data[index] = cast(self._data[index], made._kind.cls)
        else:
            made._fill_from(self)
        return made

    def _dense(self) -> Any:
        return self if self._kind.is_dense else self.copy()

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Any:
        return build(Cursor, self, 0)

    @split_unions
    def __getitem__(self, index: Any) -> Any:
        parts = indexing.parts_of(index, self.ndim)
        offset, shape, strides = indexing.selection(parts, self.shape, self._steps)
        if isinstance(offset, Array):
            return indexing.gathered(self, offset, shape, strides, indexing.position_of_arrays(index, self.ndim))
        if not len(shape):
            return self._data[offset]
        is_dense = self._kind.is_dense and indexing.keeps_dense(parts)
        return self._view(offset, shape, () if is_dense else strides, self._kind.order)

    @split_unions
    def __setitem__(self, index: Any, value: Any) -> None:
        source = np.array(value) if isinstance(value, list | tuple) else value
        offset, shape, strides = indexing.selection(indexing.parts_of(index, self.ndim), self.shape, self._steps)
        if isinstance(offset, Array):
            indexing.scatter(self, offset, shape, strides, indexing.position_of_arrays(index, self.ndim), source)
        elif len(shape):
            self[index]._assign(source)
        else:
            self._data[offset] = cast(source, self._kind.cls)

    def copy(self) -> Any:
        return self._converted(self._kind.cls)

    def astype(self, dtype: Static) -> Any:
        return self._converted(shapes.element_class(dtype))._laid_out_like(self)

    def fill(self, value: Any, /) -> None:
        self._fill_from(cast(value, self._kind.cls))

    def flatten(self) -> Any:
        return self.copy()._view(0, (self.size,), (), BY_ROWS)

    def ravel(self) -> Any:
        if self._kind.order == UNSURE:
            hand_back(_UNKNOWN_SHARING)
        return (
            self._view(0, (self.size,), (), BY_ROWS)
            if self._kind.is_dense or self._even_step() == 1
            else self.flatten()
        )

    def reshape(self, *given: Any) -> Any:
        if self._kind.order == UNSURE:
            hand_back(_UNKNOWN_SHARING)
        shape = shapes.reshaped(self.size, given[0] if len(given) == 1 else given)
        if self._kind.is_dense:
            return self._view(0, shape, (), BY_ROWS)
        step = self._even_step()
        if not step and len(shape) > 1:
            hand_back(_UNKNOWN_SHARING)
        strides = each(lambda stride: stride * (step or 1), shapes.dense_strides(shape))
        return (self if step else self.copy())._view(0, shape, strides, BY_ROWS)

    def transpose(self, *axes: Static) -> Any:
        if not len(axes):
            return self.T
        return self._permuted(shapes.permutation(axes[0] if len(axes) == 1 else axes, self.ndim))

    def item(self, *index: Any) -> Any:
        if len(index) != self.ndim and (len(index) or self.size != 1):
            hand_back("item() compiles with an index for each axis, or for an array of one element")
        return (self[index] if len(index) else self._data[0]).item()

    def tolist(self) -> Any:
        return [row.item() if self.ndim == 1 else row.tolist() for row in self]

    def sort(self: Any, axis: Static = -1) -> None:
        self._fill_from(np.sort(self, axis))


@at_compile_time
def _dtype(cls: type) -> Any:
    return np.dtype(cls)


def new_array(shape: Any, cls: Any, order: Static) -> Any:
    for length in shape:
        if length < 0:
            raise ValueError
    kind = array_kind(cls, len(shape), True, order, shapes.IN_ARENA)
    return build(Array, kind, new_buffer(kind.cls, size_of(shape)), shape, ())


def _are_alike(one: Any, other: Any) -> bool:
    """Whether the memory of one can be copied to the other as it is, given the same shape."""
    return one._kind.is_dense and other._kind.is_dense and one._kind.cls is other._kind.cls
