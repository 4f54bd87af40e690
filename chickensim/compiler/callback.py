"""Answers compiled code when it asks Python to call one of the library's pure functions.

A request is a run of words, and one of floats. Its words spell a tuple of a `Call` and then the arguments.
"""

import ctypes
import dataclasses
import functools
import pickle
import threading
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

SYMBOL = "chickensim.callback"

# The first word of a value. The second is the place of its class in NUMBER_CLASSES, or else a length.
PICKLED, INTEGER, FLOAT, ARRAY, LIST, TUPLE, SLICE = range(7)
NUMBER_CLASSES = (
    *(bool, int, float, np.bool_, np.int8, np.int16, np.int32, np.int64),
    *(np.uint8, np.uint16, np.uint32, np.float32, np.float64),
)

_DTYPES = tuple(map(np.dtype, NUMBER_CLASSES))
_SEQUENCES: dict[int, Callable[[list[Any]], Any]] = {LIST: list, TUPLE: tuple, SLICE: lambda limits: slice(*limits)}
_unpickled = functools.cache(pickle.loads)
_latest = threading.local()


class Outline(NamedTuple):
    """The type that compiled code expects a result to have."""

    cls: type
    parts: tuple["Outline", ...] = ()  # of a tuple
    element: Any = None  # the class of the numbers in an array or a list
    ndim: int = 1
    is_by_rows: bool = False


@dataclasses.dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    keywords: tuple[str, ...]  # the names of the last arguments
    result: Outline


@ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p, ctypes.c_int64] * 2)
def answer(words_address: int, word_count: int, floats_address: int, float_count: int) -> int:
    """The address of the reply's words, which last until the next request. It is 0 if the move must be handed back."""
    words = (ctypes.c_int64 * word_count).from_address(words_address)[:]
    floats = (ctypes.c_double * float_count).from_address(floats_address)[:] if float_count else []
    try:
        call, *arguments = _value(iter(words), iter(floats))
        named = {name: arguments.pop(place - len(call.keywords)) for place, name in enumerate(call.keywords)}
        arrays: list[np.ndarray] = []
        reply = list(_words_of(call.function(*arguments, **named), call.result, arrays))
        _latest.reply, _latest.arrays = (ctypes.c_int64 * len(reply))(*reply), arrays
    except BaseException:
        return 0
    return ctypes.addressof(_latest.reply)


def _value(words: Iterator[int], floats: Iterator[float]) -> Any:
    tag, detail = next(words), next(words)
    if tag == PICKLED:
        return _unpickled(ctypes.string_at(next(words), detail))
    if tag in (INTEGER, FLOAT):
        return NUMBER_CLASSES[detail](next(words if tag == INTEGER else floats))
    if tag != ARRAY:
        return _SEQUENCES[tag]([_value(words, floats) for _ in range(detail)])
    dtype, address, axes = _DTYPES[detail], next(words), range(next(words))
    shape, strides = tuple([next(words) for _ in axes]), tuple([next(words) * dtype.itemsize for _ in axes])
    # It is read-only, so that nothing can change it, and so that a view of it can be told from a new array.
    interface = {"version": 3, "typestr": dtype.str, "data": (address, True), "shape": shape, "strides": strides}
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def _words_of(result: Any, outline: Outline, arrays: list[np.ndarray]) -> Iterator[int]:
    """An `int` is one word, and anything else but a tuple is the address and shape of an array, which is kept."""
    if type(result) is not outline.cls or not _has_the_elements(result, outline):
        raise TypeError("the result has another type than compiled code expects")
    if isinstance(result, tuple):
        for part, inner in zip(result, outline.parts, strict=True):
            yield from _words_of(part, inner, arrays)
    elif outline.cls is int:
        yield from np.array([result], np.int64).tolist()
    else:
        arrays.append(np.ascontiguousarray(result, outline.element))
        yield from (arrays[-1].ctypes.data, *arrays[-1].shape)


def _has_the_elements(result: Any, outline: Outline) -> bool:
    if isinstance(result, list):
        return all(type(item) is outline.element for item in result)
    if not isinstance(result, np.ndarray):
        return True
    is_laid_out = result.flags.c_contiguous or not outline.is_by_rows
    return (
        (result.dtype.type, result.ndim) == (outline.element, outline.ndim) and is_laid_out and result.flags.writeable
    )
