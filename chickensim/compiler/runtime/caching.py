"""`functools.cache` and `lru_cache`."""

import enum
import functools
from typing import Any

import numpy as np

from chickensim.bot.draws import seat_stream
from chickensim.compiler.runtime.dicts import NOWHERE
from chickensim.compiler.runtime.hashing import hash_of
from chickensim.compiler.runtime.primitives import (
    assume,
    hand_back,
    has_own_field,
    keyword_pairs,
    move_cell,
    split_unions,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.tiles import Move, Tile, TileSet

_USUAL_SIZE = 128


def key_of(arguments: Any, named: Any) -> Any:
    assume("caches")
    # Python keeps a lone integer apart from the float or bool that equals it.
    pairs = keyword_pairs(named)
    return len(arguments) == 1 and not len(pairs) and type(arguments[0]) is int, arguments, pairs


def _remembering(function: Any, size: Any) -> Any:
    results: Any = {}

    def call(*arguments: Any, **named: Any) -> Any:
        key = key_of(arguments, named)
        code = hash_of(key)
        index = results._find(key, code)
        if index == NOWHERE:
            result = function(*arguments, **named)
            if results._find(key, code) == NOWHERE:
                results._append(key, code, result)
            if size is not None and len(results) > size:
                del results[next(iter(results))]
            return result
        result = results._values[index]
        if size is not None:
            results._append(results._keys[index], code, results._remove(index))
        return result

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
    cell, key = move_cell(wrapper), key_of(arguments, named)
    if not has_own_field(cell, "content"):
        cell.content = {}
    results, code = cell.content, hash_of(key)
    if (index := results._find(key, code)) != NOWHERE:
        return results._values[index]
    position = seat_stream().position
    result = function(*arguments, **named)
    if not (_is_plain(key) and _is_plain(result) and position == seat_stream().position):
        hand_back("a cached function takes or gives something that can change, or draws at random")
    results._append(key, code, result)
    return result


@split_unions
def _is_plain(value: Any) -> bool:
    if not isinstance(value, tuple | frozenset):
        return isinstance(value, int | float | str | np.generic | Tile | TileSet | Move | enum.Enum | None)
    for item in value._members() if isinstance(value, frozenset) else value:  # type: ignore[attr-defined]  # noqa: SIM110
        if not _is_plain(item):
            return False
    return True
