"""`dict`. Entries lie in the order of their coming, and an index finds them."""

import collections
from typing import Any

from chickensim.compiler.runtime.hashing import hash_of
from chickensim.compiler.runtime.primitives import (
    ABSENT,
    hand_back,
    is_iterator,
    keyword_pairs,
    new_storage,
    noinline,
    wrapping,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import same
from chickensim.core.bits import rarely
from chickensim.core.values import Value, build, inlined
from chickensim.tiles import Move, Tile

_FIRST_ROOM = 16
NOWHERE = _DELETED = -1
_SPREAD = 0x2545F4914F6CDD1D


class Dict:
    stands_for: type = dict
    __hash__ = None  # type: ignore[assignment]

    def __init__(self) -> None:
        self._changes = 0  # of its keys
        self._make_room(_FIRST_ROOM)

    def _make_room(self, room: int) -> None:
        self._room, self._used, self._length = room, 0, 0
        self._hashes = new_storage(self, "hashes", room)
        self._keys = new_storage(self, "keys", room)
        self._values = new_storage(self, "values", room)
        self._index = new_storage(self, "index", 2 * room)
        for slot in range(2 * room):
            self._index[slot] = NOWHERE

    def _first_slot(self, code: int) -> int:
        """The numbers on the tiles never share one."""
        return (code ^ wrapping("lshr", wrapping("mul", code >> 5, _SPREAD), 32)) & 2 * self._room - 1

    def _find(self, key: Any, code: int) -> int:
        if isinstance(key, int | str | Tile | Move):
            index = self._index[self._first_slot(code)]
            if index == NOWHERE or (self._hashes[index] == code and same(self._keys[index], key)):
                return index
        return self._search(key, code)

    @noinline
    def _search(self, key: Any, code: int) -> int:
        slot = self._first_slot(code)
        while (index := self._index[slot]) != NOWHERE:
            if self._hashes[index] == code and same(self._keys[index], key):
                return index
            slot = slot + 1 & 2 * self._room - 1
        return NOWHERE

    @noinline
    def _append(self, key: Any, code: int, value: Any) -> None:
        """The key is not there."""
        if rarely(self._used == self._room):
            self._grow()
        self._enter(key, code, value)

    def _enter(self, key: Any, code: int, value: Any) -> None:
        index, slot = self._used, self._first_slot(code)
        self._hashes[index], self._keys[index], self._values[index] = code, key, value
        self._used, self._length, self._changes = index + 1, self._length + 1, self._changes + 1
        while self._index[slot] != NOWHERE:
            slot = slot + 1 & 2 * self._room - 1
        self._index[slot] = index

    @noinline
    def _grow(self) -> None:
        hashes, keys, values, used = self._hashes, self._keys, self._values, self._used
        self._make_room(self._room * (4 if 2 * self._length > used else 1))
        for index in range(used):
            if hashes[index] != _DELETED:
                self._enter(keys[index], hashes[index], values[index])

    def _remove(self, index: int) -> Any:
        self._hashes[index] = _DELETED
        self._length, self._changes = self._length - 1, self._changes + 1
        return self._values[index]

    def _missing(self, key: Any) -> Any:
        raise KeyError

    def _blank(self) -> Any:
        return Dict()

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Any:
        return self.keys().__iter__()

    def __reversed__(self) -> Any:
        return self.keys().__reversed__()

    def __contains__(self, key: Any) -> bool:
        return self._find(key, hash_of(key)) != NOWHERE

    def __getitem__(self, key: Any) -> Any:
        index = self._find(key, hash_of(key))
        return self._missing(key) if index == NOWHERE else self._values[index]

    def __setitem__(self, key: Any, value: Any) -> None:
        code = hash_of(key)
        index = self._find(key, code)
        if index == NOWHERE:
            self._append(key, code, value)
        else:
            self._values[index] = value

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        if isinstance(self, collections.Counter) and isinstance(other, collections.Counter):
            return all(self[key] == other[key] for counts in (self, other) for key in counts)
        if len(self) != len(other):
            return False
        return all(key in other and same(value, other.get(key)) for key, value in self.items())

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        if type(self) is dict and type(other) is collections.defaultdict:
            hand_back("`|` of a dict and a defaultdict does not compile")
        made = new_dict(self) if isinstance(self, collections.Counter) else self.copy()
        add_mapping(made, other)
        return made

    def __ior__(self, other: Any) -> Any:
        add_mapping(self, other)
        return self

    def get(self, key: Any, default: Any = None, /) -> Any:
        index = self._find(key, hash_of(key))
        return default if index == NOWHERE else self._values[index]

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        code = hash_of(key)
        index = self._find(key, code)
        if index == NOWHERE:
            self._append(key, code, default)
        return self._values[self._used - 1 if index == NOWHERE else index]

    def pop(self, key: Any, default: Any = ABSENT, /) -> Any:
        index = self._find(key, hash_of(key))
        if index != NOWHERE:
            return self._remove(index)
        if default is ABSENT:
            raise KeyError
        return default

    def popitem(self) -> Any:
        for index in range(self._used - 1, -1, -1):
            if self._hashes[index] != _DELETED:
                return self._keys[index], self._remove(index)
        raise KeyError

    def update(self, other: Any = (), /, **named: Any) -> None:
        if not is_iterator(other) and hasattr(other, "keys"):
            add_mapping(self, other)
        else:
            for key, value in other:
                self[key] = value
        for key, value in keyword_pairs(named):
            self[key] = value

    def clear(self) -> None:
        self._changes += 1
        self._make_room(_FIRST_ROOM)

    def copy(self) -> Any:
        made = self._blank()
        add_mapping(made, self)
        return made

    def keys(self) -> Any:
        return build(_Keys, self)

    def values(self) -> Any:
        return build(_Values, self)

    def items(self) -> Any:
        return build(_Items, self)


class _View(Value):
    __slots__ = ("_dict",)
    _dict: Dict

    def __len__(self) -> int:
        return self._dict._length

    def __iter__(self) -> Any:
        return _cursor_from(self, self._dict._changes, 0)

    def __reversed__(self) -> Any:
        return self._backwards(self._dict._changes)

    def _backwards(self: Any, changes: int) -> Any:
        for index in range(self._dict._used - 1, -1, -1):
            if self._dict._changes == changes and self._dict._hashes[index] != _DELETED:
                yield self._at(index)
        if self._dict._changes != changes:
            hand_back("a dict is changed during a loop over it")

    def __eq__(self, other: Any) -> Any:
        hand_back("comparing the keys, values or items of a dict does not compile")


class _Keys(_View):
    stands_for: type = type({}.keys())

    def _at(self, index: int) -> Any:
        return self._dict._keys[index]

    def __contains__(self, key: Any) -> bool:
        return key in self._dict


class _Values(_View):
    stands_for: type = type({}.values())

    def _at(self, index: int) -> Any:
        return self._dict._values[index]


class _Items(_View):
    stands_for: type = type({}.items())

    def _at(self, index: int) -> Any:
        return self._dict._keys[index], self._dict._values[index]


class _DictCursor(Value):
    __slots__ = ("_view", "_changes", "_position")  # noqa: RUF023
    _view: Any
    _changes: int
    _position: int

    def __bool__(self) -> bool:
        if self._view._dict._changes != self._changes:
            hand_back("a dict is changed during a loop over it")
        return self._position < self._view._dict._used

    def _first(self) -> Any:
        return self._view._at(self._position)

    def _rest(self) -> "_DictCursor":
        return _cursor_from(self._view, self._changes, self._position + 1)


@inlined
def _cursor_from(view: Any, changes: int, index: int) -> Any:
    owner = view._dict
    while rarely(owner._used != owner._length) and index < owner._used and owner._hashes[index] == _DELETED:
        index += 1
    return build(_DictCursor, view, changes, index)


def empty_dict() -> Any:
    return Dict()


def add_mapping(target: Any, mapping: Any) -> None:
    if isinstance(mapping, Dict):
        for key, value in mapping.items():
            target[key] = value
    else:
        for key in list(mapping.keys()):
            target[key] = mapping[key]


@implements(dict)
def new_dict(items: Any = (), /, **named: Any) -> Any:
    made = Dict()
    made.update(items, **named)
    return made


@implements(dict.fromkeys)
def from_keys(keys: Any, value: Any = None, /) -> Any:
    return {key: value for key in keys}  # noqa: C420
