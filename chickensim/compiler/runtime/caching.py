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
    at_compile_time,
    cell_for,
    hand_back,
    has_own_field,
    keyword_pairs,
    note_cache_key,
    remembers,
    split_unions,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import each
from chickensim.tiles import Move, Tile, TileSet

_USUAL_SIZE = 128


def key_of(arguments: Any, named: Any) -> Any:
    assume("caches")
    # Python keeps a lone integer apart from the float or bool that equals it.
    pairs = keyword_pairs(named)
    return len(arguments) == 1 and not len(pairs) and type(arguments[0]) is int, arguments, pairs


def _recalled(results: Any, size: Any, key: Any, function: Any, arguments: Any, named: Any) -> Any:
    """The result from a cache, which holds its keys in the order of their last use."""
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


def _remembering(function: Any, size: Any) -> Any:
    results: Any = {}
    return lambda *arguments, **named: _recalled(results, size, key_of(arguments, named), function, arguments, named)


@implements(functools.cache)
def cache(function: Any, /) -> Any:
    return _remembering(function, None)


@implements(functools.lru_cache)
def bounded_cache(maxsize: Any = _USUAL_SIZE) -> Any:
    if callable(maxsize):
        return _remembering(maxsize, _USUAL_SIZE)
    return lambda function: _remembering(function, maxsize)


@at_compile_time
def _settings_of(wrapper: Any) -> tuple[int | None, bool, bool]:
    """Its greatest size, whether it tells 7 from 7.0, and whether the top of the file has left anything in it."""
    settings = wrapper.cache_parameters()
    return settings["maxsize"], bool(settings["typed"]), wrapper.cache_info().currsize > 0


def call_cached(wrapper: Any, function: Any, /, *arguments: Any, **named: Any) -> Any:
    """A function that is cached at the top of a file.

    In a bot that remembers, the cache is part of a seat's memory. In any other it lasts for a single move. That makes
    no difference to a function of plain values, whose result cannot be changed, and which draws nothing at random.
    """
    size, is_typed, is_filled = _settings_of(wrapper)
    cell, key = cell_for(wrapper), key_of(arguments, named)
    if is_typed:
        key = key, each(type, arguments), each(lambda pair: type(pair[1]), keyword_pairs(named))
    else:
        note_cache_key(wrapper, key)
    if not has_own_field(cell, "content"):
        cell.content = {}
    if remembers():
        if is_filled:
            hand_back(
                "in a bot that remembers, a cached function that is called at the top of the file does not compile"
            )
        return _recalled(cell.content, size, key, function, arguments, named)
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
        return isinstance(value, int | float | str | np.generic | Tile | TileSet | Move | enum.Enum | type | None)
    for item in value._members() if isinstance(value, frozenset) else value:  # type: ignore[attr-defined]  # noqa: SIM110
        if not _is_plain(item):
            return False
    return True
