"""The runtime's counterpart of a container or wrapper from the top of a bot's file. This runs as plain Python."""

import collections
import enum
import functools
import operator
import sys
from types import FunctionType
from typing import Any

import numpy as np

from chickensim.compiler.budget import COLLISION, Budget
from chickensim.compiler.runtime import functional
from chickensim.compiler.runtime.counters import Counter, DefaultDict
from chickensim.compiler.runtime.deques import Deque
from chickensim.compiler.runtime.dicts import Dict
from chickensim.compiler.runtime.hashing import hash_of
from chickensim.compiler.runtime.lists import List
from chickensim.compiler.runtime.primitives import HandBack, Storage
from chickensim.compiler.runtime.sets import FrozenSet, Set
from chickensim.compiler.runtime.tuples import holding
from chickensim.tiles import Move, Tile, TileSet

_GETTERS: dict[type, Any] = {
    operator.itemgetter: functional.item_getter,
    operator.attrgetter: functional.attribute_getter,
}


def is_wrapper(value: object) -> bool:
    return type(value) is functools.partial or type(value) in _GETTERS


def mirror_of(value: Any, budget: Budget) -> Any:
    """None if it has no counterpart."""
    cls = type(value)
    if cls in _GETTERS:
        return _GETTERS[cls](*value.__reduce__()[1])
    if cls in (list, tuple):
        return _list(value) if cls is list else holding(_list(value))
    if cls is collections.deque:
        deque = Deque(value.maxlen)
        deque._list = list(value)
        return deque
    try:
        if cls is functools.partial:
            return functional.partial(value.func, *value.args, **value.keywords)
        return _table(value, budget) if all(map(_is_hashed_alike, value)) else None
    except (HandBack, TypeError):
        return None


def _list(items: Any) -> List:
    made = List(len(items))
    made._items, made._length = Storage(items), len(items)
    return made


def _table(value: Any, budget: Budget) -> Any:
    codes = list(map(hash_of, value))
    # Each key is led past all the earlier ones with its hash, and every instance has the same.
    budget.spend(COLLISION, sum(count * (count - 1) // 2 for count in collections.Counter(codes).values()))
    if isinstance(value, set | frozenset):
        members = Set() if isinstance(value, set) else FrozenSet()
        members._expect(len(value))
        for member in value:
            members._add(member)
        # How Python's own table came about is unknown, unless it is still as it was made.
        members._is_in_pythons_order = not value and sys.getsizeof(value) == sys.getsizeof(set())
        return members
    entries = DefaultDict(value.default_factory) if hasattr(value, "default_factory") else Dict()
    entries = Counter() if type(value) is collections.Counter else entries
    # The keys are distinct and their count is known, so there is no need to search or to grow.
    if len(value) > entries._room:
        entries._make_room(1 << (len(value) - 1).bit_length())
    for (key, item), code in zip(value.items(), codes, strict=True):
        entries._enter(key, code, item)
    return entries


def _is_hashed_alike(key: Any) -> bool:
    """Whether the runtime's hash of a key is the same in plain Python as compiled."""
    if isinstance(key, tuple):
        return type(key).__hash__ is tuple.__hash__ and all(map(_is_hashed_alike, key))
    if isinstance(key, int):
        return abs(key) < 2**63
    is_simple = isinstance(key, float | str | np.generic | Tile | TileSet | Move | type | FunctionType | None)
    return is_simple or type(key).__hash__ in (object.__hash__, enum.Enum.__hash__)
