"""NumPy's functions that make arrays, and that join and rearrange them."""

from typing import Any

import numpy as np

from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.arrays import Array, new_array
from chickensim.compiler.runtime.library import implements
from chickensim.compiler.runtime.primitives import (
    Static,
    at_compile_time,
    cast,
    for_each_type,
    hand_back,
    possible_values,
)
from chickensim.compiler.runtime.shapes import BY_ROWS, as_shape, element_class
from chickensim.core.values import build

_NESTED = list | tuple | range | Array


@at_compile_time
def common_class(*classes: Any) -> Any:
    present = [cls for cls in classes if cls is not None]
    if not all(issubclass(cls, int | float | np.generic) for cls in present):
        raise TypeError("only an array of numbers compiles")
    return element_class(np.result_type(*present)) if present else None


@for_each_type
def _class_within(value: Any) -> Any:
    """The dtype that NumPy would find. It is None for no numbers at all."""
    if isinstance(value, Array):
        return value._kind.cls
    if not isinstance(value, _NESTED):
        return common_class(type(value))
    found = None
    for item in value:
        found = common_class(found, _class_within(item))
    return found


@for_each_type
def _shape_within(value: Any) -> Any:
    if isinstance(value, Array):
        return value.shape
    if not isinstance(value, _NESTED):
        return ()
    if not len(value):
        # One type for the result, so an empty list is taken for a row, and is handed back if its like hold rows.
        if _holds_rows(value):
            hand_back("an array is made of no rows")
        return (0,)
    return (len(value), *_shape_within(value[0]))


def _holds_rows(items: Any) -> bool:
    return len(possible_values(_first_is_row(items))) > 1


def _first_is_row(items: Any) -> Any:
    for item in items:
        return _mark(isinstance(item, _NESTED))
    return None


@at_compile_time
def _mark(is_row: bool) -> Any:
    return Array if is_row else None


@for_each_type
def _write(target: Any, source: Any) -> None:
    if not isinstance(source, _NESTED) or len(source) != len(target):
        hand_back("the rows of an array differ in length")
    place = 0
    for item in source:
        if target.ndim == 1:
            target._data[place] = cast(item, target._kind.cls)
        else:
            _write(target._row(place), item)
        place += 1  # noqa: SIM113


@implements(np.array)
@for_each_type
def array(object: Any, dtype: Static = None) -> Any:
    if isinstance(object, Array):
        return object.astype(object._kind.cls if dtype is None else dtype)
    if dtype is None:
        # One dtype for all that the list can hold, since each further one would double the code that follows.
        found = _class_within(object)
        cls = common_class(*possible_values(found))
        if (np.float64 if found is None else found) is not cls:
            hand_back("the dtype of this array depends on what its list happens to hold; give it a dtype")
    else:
        cls = element_class(dtype)
    return _filled(_shape_within(object), cls, object)


@for_each_type
def _filled(shape: Any, cls: Any, source: Any) -> Any:
    made = new_array(shape, cls, BY_ROWS)
    _write(made, source)
    return made


@implements(np.asarray)
@for_each_type
def as_array(a: Any, dtype: Static = None) -> Any:
    if isinstance(a, Array) and (dtype is None or element_class(dtype) is a._kind.cls):
        return a
    return array(a, dtype)


@implements(np.copy)
def copied(a: Any) -> Any:
    return array(a)


@implements(np.fromiter)
def from_iterable(iter: Any, dtype: Static, count: int = -1) -> Any:
    items = list(iter)
    if count >= 0 and count != len(items):
        hand_back("fromiter() is given another count than it finds")
    return _filled((len(items),), element_class(dtype), items)


@implements(np.full)
@for_each_type
def full(shape: Any, fill_value: Any, dtype: Static = None) -> Any:
    made = new_array(as_shape(shape), _class_within(fill_value) if dtype is None else element_class(dtype), BY_ROWS)
    made._fill_from(fill_value)
    return made


@implements(np.empty)
def empty(shape: Any, dtype: Static = float) -> Any:
    return new_array(as_shape(shape), element_class(dtype), BY_ROWS)


@implements(np.zeros)
def zeros(shape: Any, dtype: Static = float) -> Any:
    return full(shape, 0, element_class(dtype))


@implements(np.ones)
def ones(shape: Any, dtype: Static = float) -> Any:
    return full(shape, 1, element_class(dtype))


@implements(np.full_like)
@for_each_type
def full_like(a: Any, fill_value: Any, dtype: Static = None) -> Any:
    like = as_array(a)
    cls = like._kind.cls if dtype is None else element_class(dtype)
    made = new_array(like.shape, cls, shapes.derived_order(like.ndim, like._kind.order))
    made._fill_from(fill_value)
    return made


@implements(np.zeros_like, np.empty_like)
def zeros_like(a: Any, /, dtype: Static = None) -> Any:
    return full_like(a, 0, dtype)


@implements(np.ones_like)
def ones_like(a: Any, dtype: Static = None) -> Any:
    return full_like(a, 1, dtype)


@implements(np.arange)
def evenly_stepped(first: Any, /, *rest: Any, dtype: Static = None) -> Any:
    for limit in (first, *rest):
        if not isinstance(limit, int | np.int64):
            hand_back("arange() compiles for integers")
    numbers = range(first, *rest)
    return _filled((len(numbers),), element_class(np.int64 if dtype is None else dtype), numbers)


@implements(np.fill_diagonal)
def fill_diagonal(a: Any, val: Any) -> None:
    if a.ndim != 2:
        hand_back("fill_diagonal() compiles for two dimensions")
    values = array(val) if isinstance(val, Array) else val
    if isinstance(values, Array) and values.shape != (min(a.shape),):
        hand_back("fill_diagonal() compiles with a number, or a vector as long as the diagonal")
    for place in range(min(a.shape)):
        a[place, place] = values[place] if isinstance(values, Array) else values


@implements(np.eye, np.identity)
def identity(size: Any, /, *, dtype: Static = float) -> Any:
    made = zeros((size, size), dtype)
    fill_diagonal(made, 1)
    return made


@implements(np.diag)
def diagonal(v: Any) -> Any:
    given = as_array(v)
    if given.ndim == 2:
        # NumPy's is a view that cannot be written to, so it is marked as a constant is.
        kind = shapes.array_kind(given._kind.cls, 1, False, given._kind.order, True)
        return build(Array, kind, given._data, (min(given.shape),), (given._steps[0] + given._steps[1],))
    made = zeros((len(given), len(given)), given._kind.cls)
    made[np.arange(len(given)), np.arange(len(given))] = given
    return made


@implements(np.transpose)
def transposed(a: Any) -> Any:
    return as_array(a).T


@implements(np.reshape)
def reshaped(a: Any, shape: Any, /) -> Any:
    return as_array(a).reshape(shape)


@implements(np.take)
def taken(a: Any, indices: Any) -> Any:
    given = as_array(a)
    if given.ndim != 1 or _class_within(indices) is np.bool_:
        hand_back("take() compiles for one dimension and integers")
    return given[as_array(indices) if isinstance(indices, _NESTED) else indices]


def _arrays_of(parts: Any) -> Any:
    return [as_array(part) for part in parts]


@implements(np.concatenate)
def concatenated(arrays: Any, /, axis: Static = 0) -> Any:
    parts, found, length, order = _arrays_of(arrays), None, 0, BY_ROWS
    if not parts:
        raise ValueError
    for part in parts:
        found, length = common_class(found, part._kind.cls), length + part.shape[axis]
        if part.ndim > 1 and part._kind.order != order:
            hand_back("joining transposed arrays does not compile")
    cls = common_class(*possible_values(found))
    if found is not cls:
        hand_back("the dtype of this array depends on which parts it happens to have")
    return _joined(parts[0].shape, axis, length, cls, parts)


@for_each_type
def _joined(like: Any, axis: Static, length: int, cls: Any, parts: Any) -> Any:
    at = shapes.axis_number(axis, len(like))
    made, start = new_array((*like[:at], length, *like[at + 1 :]), cls, BY_ROWS), 0
    for part in parts:
        index = shapes.index_along(axis, len(like), slice(start, start + part.shape[axis]))
        if made[index].shape != part.shape:
            raise ValueError
        made[index]._fill_from(part)
        start += part.shape[axis]
    return made


@implements(np.append)
def appended(arr: Any, values: Any) -> Any:
    return concatenated(
        (as_array(arr).flatten(), as_array(values if isinstance(values, _NESTED) else (values,)).flatten())
    )


@implements(np.stack)
def stacked(arrays: Any, axis: Static = 0) -> Any:
    if axis == 0:
        return concatenated([part[None] for part in _arrays_of(arrays)])
    if axis != 1 and not (axis == -1 and as_array(arrays[0]).ndim == 1):
        hand_back("stack() compiles along the first two axes")
    return concatenated([part[:, None] for part in _arrays_of(arrays)], 1)


@implements(np.vstack)
def stacked_rows(tup: Any) -> Any:
    return concatenated([part[None] if part.ndim == 1 else part for part in _arrays_of(tup)])


@implements(np.column_stack)
def stacked_columns(tup: Any) -> Any:
    return concatenated([part[:, None] if part.ndim == 1 else part for part in _arrays_of(tup)], 1)


@implements(np.hstack)
def stacked_along(tup: Any) -> Any:
    parts = _arrays_of(tup)
    return concatenated(parts) if parts[0].ndim == 1 else concatenated(parts, 1)
