"""NumPy's functions that join arrays."""

from typing import Any

import numpy as np

from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.array_making import as_array, common_class
from chickensim.compiler.runtime.arrays import Array, new_array
from chickensim.compiler.runtime.primitives import Static, at_compile_time, hand_back, possible_values, split_unions
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.shapes import BY_ROWS, TRANSPOSED, UNSURE

_NESTED = list | tuple | range | Array


def _arrays_of(parts: Any) -> Any:
    return [as_array(part) for part in parts]


@implements(np.concatenate)
def concatenated(arrays: Any, /, axis: Static = 0) -> Any:
    parts, found, length = _arrays_of(arrays), None, 0
    for part in parts:
        found, length = common_class(found, part._kind.cls), length + part.shape[axis]
    if found is None:
        raise ValueError
    cls = common_class(*possible_values(found))
    if found is not cls:
        hand_back("the dtype of this array depends on which parts it happens to have")
    made, order = _joined(parts[0].shape, axis, length, cls, parts), _order_of(*possible_values(parts[0]._kind))
    return made._laid_out(order, [shapes.telling_strides(part, 2) for part in parts] if order == TRANSPOSED else ())


@at_compile_time
def _order_of(*kinds: Any) -> str:
    # The kinds may include a vector that never gets here, as from `vstack`, and they come in no fixed order.
    ndim = max(kind.ndim for kind in kinds)
    order = shapes.derived_order(ndim, *(kind.order for kind in kinds))
    return UNSURE if order != BY_ROWS and ndim > 2 else order


@split_unions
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


def _as_vector(values: Any) -> Any:
    return as_array(values if isinstance(values, _NESTED) else (values,))


@implements(np.append)
def appended(arr: Any, values: Any, axis: Static = None) -> Any:
    if axis is not None:
        return concatenated((arr, values), axis)
    return concatenated((_as_vector(arr).flatten(), _as_vector(values).flatten()))


@implements(np.stack)
def stacked(arrays: Any, axis: Static = 0) -> Any:
    return concatenated([np.expand_dims(part, axis) for part in _arrays_of(arrays)], axis)


@implements(np.vstack)
def stacked_rows(tup: Any) -> Any:
    return concatenated([part[None] if part.ndim == 1 else part for part in _arrays_of(tup)])


@implements(np.hstack)
def stacked_along(tup: Any) -> Any:
    parts = [_as_vector(part) for part in tup]
    return concatenated(parts) if parts[0].ndim == 1 else concatenated(parts, 1)
