"""The compiled side of a call that Python makes for compiled code. `compiler.callback` has the other side."""

import pickle
from typing import Any

import numpy as np

from chickensim.compiler.callback import ARRAY, FLOAT, INTEGER, LIST, NUMBER_CLASSES, PICKLED, SLICE, TUPLE
from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.arrays import Array, new_array
from chickensim.compiler.runtime.primitives import (
    Static,
    address_of,
    at_compile_time,
    buffer_at,
    call_back,
    copy_elements,
    hand_back,
    is_known,
    noinline,
    split_unions,
)
from chickensim.compiler.runtime.sequences import each, indices_below


@noinline
def ask_python(*request: Static) -> Any:
    """The words of the reply to a `Call` and its arguments."""
    words: list[int] = []
    floats: list[float] = []
    _write(request, words, floats)
    word_array: Any = np.array(words, np.int64)
    float_array: Any = np.array([*floats, 0.0], np.float64)
    address = call_back(word_array._data, len(words), float_array._data, len(floats))
    if not address:
        hand_back("a function of the library raises an exception, or gives a view or another type than usual")
    return buffer_at(address, np.int64)


@split_unions
def _write(value: Static, words: list[int], floats: list[float]) -> None:
    if isinstance(value, Array):
        words.extend((ARRAY, _index_of(value._kind.cls), address_of(value._data), value.ndim))
        words.extend((*value.shape, *value._steps))
    elif type(value) in NUMBER_CLASSES and isinstance(value, float | np.floating):
        words.extend((FLOAT, _index_of(type(value))))
        floats.append(float(value))
    elif type(value) in NUMBER_CLASSES:
        words.extend((INTEGER, _index_of(type(value)), int(value)))
    elif isinstance(value, slice):
        words.extend((SLICE, 3))
        for limit in (value.start, value.stop, value.step):
            _write(limit, words, floats)
    elif type(value) in (list, tuple, range):
        words.extend((TUPLE if isinstance(value, tuple) else LIST, len(value)))
        for item in value:
            _write(item, words, floats)
    elif is_known(value):
        pickled = _pickled(value)
        words.extend((PICKLED, len(pickled), address_of(pickled._data)))
    else:
        hand_back("a function of the library is given something other than numbers and arrays")


@at_compile_time
def _index_of(cls: Any) -> int:
    return NUMBER_CLASSES.index(cls)


@at_compile_time
def _pickled(value: object) -> Any:
    return np.frombuffer(pickle.dumps(value), np.uint8)


def integer_in(reply: Any, index: int) -> int:
    return int(reply[index])


def array_in(reply: Any, index: int, kind: Any) -> Any:
    axes = indices_below(kind.ndim)
    made = new_array(each(lambda axis: int(reply[index + 1 + axis]), axes), kind.cls, shapes.BY_ROWS)
    copy_elements(made._data, buffer_at(reply[index], kind.cls), made.size)
    strides = each(lambda axis: int(reply[index + 1 + kind.ndim + axis]) * (made.shape[axis] > 1), axes)
    return made._laid_out(kind.order, (strides,))


def converted(array: Any, cls: Any, element: Any) -> Any:
    """The list or the number for which an array stands."""
    return [element(number) for number in array] if cls is list else element(array[0])
