"""NumPy's functions that make arrays."""

from typing import Any

import numpy as np

from chickensim.compiler.runtime.arrays import Array, new_array
from chickensim.compiler.runtime.primitives import (
    Static,
    at_compile_time,
    cast,
    hand_back,
    possible_values,
    split_unions,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.shapes import BY_ROWS, as_shape, element_class

_NESTED = list | tuple | range | Array


@at_compile_time
def common_class(*classes: Any) -> Any:
    present = [cls for cls in classes if cls is not None]
    if not all(issubclass(cls, int | float | np.generic) for cls in present):
        raise TypeError("only an array of numbers compiles")
    return element_class(np.result_type(*present)) if present else None


@split_unions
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


@split_unions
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


@split_unions
def _write(target: Any, source: Any) -> None:
    if not isinstance(source, _NESTED) or len(source) != len(target):
        hand_back("the rows of an array differ in length")
    index = 0
    for item in source:
        if target.ndim == 1:
            target._data[index] = cast(item, target._kind.cls)
        else:
            _write(target._row(index), item)
        index += 1  # noqa: SIM113


@implements(np.array)
@split_unions
def array(object: Any, dtype: Static = None) -> Any:
    if isinstance(object, Array):
        return object.astype(object._kind.cls if dtype is None else dtype)
    if dtype is not None:
        return _filled(_shape_within(object), element_class(dtype), object)
    # One dtype for all that a table can hold, since each further one would double the code that follows.
    found, shape = _class_within(object), _shape_within(object)
    cls = common_class(*possible_values(found))
    if cls is np.float64 and found is np.int64 and len(shape) == 1 and isinstance(object, list):
        return _filled(shape, np.int64, object)
    if (np.float64 if found is None else found) is not cls:
        hand_back("the dtype of this array depends on what its list happens to hold; give it a dtype")
    return _filled(shape, cls, object)


@split_unions
def _filled(shape: Any, cls: Any, source: Any) -> Any:
    made = new_array(shape, cls, BY_ROWS)
    _write(made, source)
    return made


@implements(np.asarray)
@split_unions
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
@split_unions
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
@split_unions
def full_like(a: Any, fill_value: Any, dtype: Static = None) -> Any:
    like = as_array(a)
    cls = like._kind.cls if dtype is None else element_class(dtype)
    return full(like.shape, fill_value, cls)._laid_out_like(like)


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
    for index in range(min(a.shape)):
        a[index, index] = values[index] if isinstance(values, Array) else values
