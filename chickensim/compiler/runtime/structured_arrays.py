"""NumPy's structured arrays of one dimension. Each field is an array of its own, with the step that NumPy's has."""

from typing import Any

import numpy as np

from chickensim.compiler.runtime.arrays import new_array
from chickensim.compiler.runtime.primitives import Static, at_compile_time, hand_back, is_fixed
from chickensim.compiler.runtime.sequences import Cursor, checked_index, each, indices_below
from chickensim.compiler.runtime.shapes import BY_ROWS, UNSURE, element_class
from chickensim.core.values import Value, build


class ArrayLookalike(Value):
    """It stands for something of NumPy's, and hands back where the defaults of any object would give another answer."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    def _refuse(self, *others: Any) -> Any:
        hand_back("this use of a structured array, or of an array with no rows, does not compile")

    __eq__ = __ne__ = __bool__ = __contains__ = _refuse


class StructuredArray(ArrayLookalike):
    stands_for = np.ndarray
    distinct_fields = 1
    __slots__ = ("dtype", "_columns")  # noqa: RUF023
    dtype: Any
    _columns: Any

    def __len__(self) -> int:
        return len(self._columns[0])

    @property
    def size(self) -> int:
        return len(self)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __iter__(self) -> Any:
        return build(Cursor, self, 0)

    def _column(self, name: Static) -> Any:
        for index in indices_below(len(self._columns)):
            if name == _names(self.dtype)[index]:
                return self._columns[index]
        hand_back("a structured array has no such field")

    def __getitem__(self, index: Static) -> Any:
        if isinstance(index, str):
            return self._column(index)
        if isinstance(index, slice):
            return build(StructuredArray, self.dtype, each(lambda column: column[index], self._columns))
        if isinstance(index, np.ndarray | list):
            chosen = np.arange(len(self))[index]
            made = zeros(len(chosen), self.dtype)
            for position in indices_below(len(self._columns)):
                made._columns[position][:] = self._columns[position][chosen]
            return made if chosen.ndim == 1 else self._refuse()
        return self._refuse() if isinstance(index, bool) else build(Row, self, checked_index(index, len(self)))

    def __setitem__(self, index: Static, value: Any) -> None:
        if isinstance(index, str):
            self._column(index)[:] = value
            return
        if not (isinstance(value, tuple) and is_fixed(value)) or len(value) != len(self._columns):
            hand_back("a row of a structured array compiles as a tuple with a number for each field")
        for position in indices_below(len(self._columns)):
            if not isinstance(index, int | np.integer) or not isinstance(value[position], int | float | np.generic):
                self._refuse()
            self._columns[position][index] = value[position]

    def copy(self) -> Any:
        return self[np.arange(len(self))]

    def argsort(self, *, order: Any = None, kind: Static = None) -> Any:
        indices = self._stable_order(order)
        has_ties = any(self[indices[rank - 1]].item() == self[indices[rank]].item() for rank in range(1, len(self)))
        if kind != "stable" and (has_ties or kind is not None):
            hand_back('argsort() of a structured array with equal rows compiles with kind="stable"')
        return indices

    def sort(self, *, order: Any = None) -> None:
        indices = self._stable_order(order)
        for column in self._columns:
            column[:] = column[indices]

    def _stable_order(self, order: Any) -> Any:
        """By the fields that are named, and then by the others."""
        names = [] if order is None else [order] if isinstance(order, str) else list(order)
        if len(set(names)) < len(names):
            raise ValueError
        return np.lexsort([*map(self._column, names), *self._columns][::-1])


class Row(ArrayLookalike):
    stands_for = np.void
    __slots__ = ("_array", "_place")
    _array: Any
    _place: int

    def __getitem__(self, key: Static) -> Any:
        return (self._array._column(key) if isinstance(key, str) else self._array._columns[key])[self._place]

    def __setitem__(self, name: Static, value: Any) -> None:
        self._array._column(name)[self._place] = value

    def __iter__(self) -> Any:
        return (column[self._place] for column in self._array._columns)

    def item(self) -> Any:
        return each(lambda column: column[self._place].item(), self._array._columns)


@at_compile_time
def is_structured(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and bool(dtype.names)


@at_compile_time
def _names(dtype: Any) -> tuple[str, ...]:
    return dtype.names


@at_compile_time
def _layouts(dtype: Any) -> tuple[tuple[type, int, str], ...]:
    """The class, step and order of each field. NumPy takes other routes for one that is not aligned."""
    layouts = []
    for field, offset, *_ in map(dtype.fields.get, dtype.names):
        if not field.isnative:
            raise TypeError("a field with its bytes swapped does not compile")
        is_aligned = not (offset % field.itemsize or dtype.itemsize % field.itemsize)
        layouts.append((element_class(field), dtype.itemsize // field.itemsize, BY_ROWS if is_aligned else UNSURE))
    return tuple(layouts)


def zeros(count: int, dtype: Static) -> Any:
    columns: Any = ()
    for cls, step, order in _layouts(dtype):
        room = new_array((count * step,), cls, BY_ROWS)
        room._fill_from(0)
        columns = (*columns, room._view(0, (count,), (step,), order))
    return build(StructuredArray, dtype, columns)


def of_rows(rows: Any, dtype: Static) -> Any:
    if not isinstance(rows, list):
        hand_back("a structured array compiles from a list of tuples")
    made = zeros(len(rows), dtype)
    for index, row in enumerate(rows):
        made[index] = row
    return made
