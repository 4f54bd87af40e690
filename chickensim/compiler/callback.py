"""Answers compiled code when it asks Python to call one of the library's pure functions.

A request is a run of words, and one of floats. Its words spell a tuple of a `Call` and then the arguments.
"""

import array
import ctypes
import dataclasses
import functools
import pickle
import struct
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

SYMBOL = "chickensim.callback"
BY_ROWS = "by rows"

# The first word of a value. The second is the place of its class in NUMBER_CLASSES, or else a length.
PICKLED, INTEGER, FLOAT, ARRAY, LIST, TUPLE, SLICE = range(7)
NUMBER_CLASSES = (
    *(bool, int, float, np.bool_, np.int8, np.int16, np.int32, np.int64),
    *(np.uint8, np.uint16, np.uint32, np.float32, np.float64),
)

_DTYPES = tuple(map(np.dtype, NUMBER_CLASSES))
_SEQUENCES: dict[int, Callable[[list[Any]], Any]] = {LIST: list, TUPLE: tuple, SLICE: lambda limits: slice(*limits)}
# All of the address space. It is read-only, so that nothing can change an argument, and a view of one can be told.
_ORIGIN = 64
_MEMORY = memoryview((ctypes.c_char * 2**58).from_address(_ORIGIN)).cast("B").toreadonly()
_unpickled = functools.cache(pickle.loads)
_latest = threading.local()


class ResultType(NamedTuple):
    """The type that compiled code expects a result to have."""

    cls: type
    parts: tuple["ResultType", ...] = ()  # of a tuple
    element: Any = None  # the class of the numbers in an array or a list
    ndim: int = 1
    order: str = BY_ROWS


@dataclasses.dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    keywords: tuple[str, ...]  # the names of the last arguments
    result: ResultType


@ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 4)
def answer(words_address: int, word_count: int, floats_address: int, float_count: int) -> int:
    """The address of the reply's words, which last until the next request. It is 0 if the move must be handed back."""
    words = struct.unpack_from(f"{word_count}q", _MEMORY, words_address - _ORIGIN)
    floats = struct.unpack_from(f"{float_count}d", _MEMORY, floats_address - _ORIGIN)
    try:
        call, *arguments = _value(iter(words).__next__, iter(floats).__next__)
        named = {name: arguments.pop(index - len(call.keywords)) for index, name in enumerate(call.keywords)}
        with np.errstate(all="ignore"):
            result = call.function(*arguments, **named)
        _latest.reply, _latest.contents = array.array("q"), []
        _write(result, call.result, _latest.reply, _latest.contents)
    except BaseException:
        return 0
    return _latest.reply.buffer_info()[0]


def _value(word: Callable[[], int], next_float: Callable[[], float]) -> Any:
    tag, detail = word(), word()
    if tag == PICKLED:
        start = word() - _ORIGIN
        return _unpickled(bytes(_MEMORY[start : start + detail]))
    if tag in (INTEGER, FLOAT):
        return NUMBER_CLASSES[detail](word() if tag == INTEGER else next_float())
    if tag != ARRAY:
        return _SEQUENCES[tag]([_value(word, next_float) for _ in range(detail)])
    dtype, address, axes = _DTYPES[detail], word(), range(word())
    shape = [word() for _ in axes]
    return np.ndarray(shape, dtype, _MEMORY, address - _ORIGIN, [word() * dtype.itemsize for _ in axes])


def _write(result: Any, result_type: ResultType, reply: Any, contents: list[Any]) -> None:
    """An `int` is one word, and anything else but a tuple is the address, shape and strides of an array."""
    if type(result) is not result_type.cls or not _has_the_elements(result, result_type):
        raise TypeError("the result has another type than compiled code expects")
    if isinstance(result, tuple):
        for part, inner in zip(result, result_type.parts, strict=True):
            _write(part, inner, reply, contents)
    elif result_type.cls is int:
        reply.append(result)
    else:
        numbers = np.array(result, result_type.element, ndmin=1)
        contents.append(array.array("B", numbers.tobytes()))
        reply.extend((contents[-1].buffer_info()[0], *numbers.shape, *numbers.strides))


def _has_the_elements(result: Any, result_type: ResultType) -> bool:
    if isinstance(result, list):
        return all(type(item) is result_type.element for item in result)
    if not isinstance(result, np.ndarray):
        return True
    is_laid_out = result.flags.c_contiguous or (
        result_type.order != BY_ROWS and (result.flags.forc or result.base is None)
    )
    return (
        (result.dtype.type, result.ndim) == (result_type.element, result_type.ndim)
        and is_laid_out
        and result.flags.writeable
    )
