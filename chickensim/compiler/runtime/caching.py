"""`functools.cache` and `lru_cache`."""

import enum
import functools
from fractions import Fraction
from typing import Any

import numpy as np

from chickensim.bot.draws import seat_stream
from chickensim.compiler.runtime.library import implements
from chickensim.compiler.runtime.primitives import (
    for_each_type,
    hand_back,
    has_own_field,
    keyword_pairs,
    move_cell,
)
from chickensim.tiles import Move, Tile, TileSet

_USUAL_SIZE = 128


def _key(arguments: Any, named: Any) -> Any:
    # Python keeps a lone integer apart from the float or bool that equals it.
    return len(arguments) == 1 and type(arguments[0]) is int, arguments, keyword_pairs(named)


def _remembering(function: Any, size: Any) -> Any:
    results: dict[Any, Any] = {}

    def call(*arguments: Any, **named: Any) -> Any:
        key = _key(arguments, named)
        if key not in results:
            result = function(*arguments, **named)
            results.setdefault(key, result)
            if size is not None and len(results) > size:
                del results[next(iter(results))]
            return result
        if size is not None:
            results[key] = results.pop(key)
        return results[key]

    return call


@implements(functools.cache)
def cache(function: Any, /) -> Any:
    return _remembering(function, None)


@implements(functools.lru_cache)
def bounded_cache(maxsize: Any = _USUAL_SIZE) -> Any:
    if callable(maxsize):
        return _remembering(maxsize, _USUAL_SIZE)
    return lambda function: _remembering(function, maxsize)


def call_cached(wrapper: Any, function: Any, /, *arguments: Any, **named: Any) -> Any:
    """A function that is cached at the top of a file.

    Python's cache lasts from move to move, and this one for a single move. That makes no difference to a function of
    plain values, whose result cannot be changed, and which draws nothing at random.
    """
    cell, key = move_cell(wrapper), _key(arguments, named)
    if not has_own_field(cell, "content"):
        cell.content = {}
    results = cell.content
    if key not in results:
        position = seat_stream().position
        results[key] = function(*arguments, **named)
        if not (_is_plain(key) and _is_plain(results[key]) and position == seat_stream().position):
            hand_back("a cached function takes or gives something that can change, or draws at random")
    return results[key]


@for_each_type
def _is_plain(value: Any) -> bool:
    if not isinstance(value, tuple | frozenset):
        return isinstance(value, int | float | str | np.generic | Tile | TileSet | Move | Fraction | enum.Enum | None)
    for item in value._members() if isinstance(value, frozenset) else value:  # type: ignore[attr-defined]  # noqa: SIM110
        if not _is_plain(item):
            return False
    return True
