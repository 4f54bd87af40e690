"""`list`."""

import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime import sequences
from chickensim.compiler.runtime.primitives import ABSENT, hand_back, is_iterator, new_storage, noinline, wrapping
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import checked_index
from chickensim.core.bits import rarely
from chickensim.core.values import Value, build

_FIRST_ROOM = 8


class List:
    stands_for = list
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, room: int) -> None:
        self._length = 0
        self._room = room
        self._items = new_storage(self, "items", room)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Any:
        return build(_ListCursor, self, 0)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self._items[checked_index(index, self._length)]
        part = List(self._length)
        for position in range(*index.indices(self._length)):
            part.append(self._items[position])
        return part

    def __setitem__(self, index: Any, value: Any) -> None:
        if not isinstance(index, slice):
            self._items[checked_index(index, self._length)] = value
            return
        if index.step is not None:
            hand_back("assigning to a slice with a step does not compile")
        start, stop, _ = index.indices(self._length)
        inserted, tail = list(value), self[max(start, stop) :]
        self._length = start
        self.extend(inserted)
        self.extend(tail)

    def __delitem__(self, index: Any) -> None:
        if isinstance(index, slice):
            self[index] = ()
        else:
            self.pop(index)

    def __contains__(self, wanted: Any) -> bool:
        return sequences.holds(self, wanted)

    def __eq__(self, other: Any) -> Any:
        return sequences.are_equal(self, other) if isinstance(other, list) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return sequences.compared(operator.lt, self, other) if isinstance(other, list) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return sequences.compared(operator.le, self, other) if isinstance(other, list) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return sequences.compared(operator.gt, self, other) if isinstance(other, list) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return sequences.compared(operator.ge, self, other) if isinstance(other, list) else NotImplemented

    def __add__(self, other: Any) -> Any:
        return joined(self, other) if isinstance(other, list) else NotImplemented

    def __iadd__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            hand_back("`+=` of an array to a list does not compile")
        self.extend(other)
        return self

    def __mul__(self, times: Any) -> Any:
        return NotImplemented if isinstance(times, np.ndarray) else repeated(self, times)

    __rmul__ = __mul__

    def __imul__(self, times: Any) -> Any:
        self[:] = repeated(self, times)
        return self

    def append(self, item: Any, /) -> None:
        length = self._length
        if rarely(length == self._room):
            self._grow()
        self._items[length] = item
        self._length = wrapping("add nuw nsw", length, 1)

    @noinline
    def _grow(self) -> None:
        self._room = 2 * self._room + _FIRST_ROOM
        items = new_storage(self, "items", self._room)
        for index in range(self._length):
            items[index] = self._items[index]
        self._items = items

    def extend(self, items: Any, /) -> None:
        if isinstance(items, list):
            # It may be this very list.
            for index in range(len(items)):
                self.append(items[index])
        else:
            for item in items:
                self.append(item)

    def insert(self, index: Any, item: Any, /) -> None:
        start = slice(operator.index(index), None).indices(self._length)[0]
        self.append(item)
        for position in range(self._length - 1, start, -1):
            self._items[position] = self._items[position - 1]
        self._items[start] = item

    def pop(self, index: Any = -1, /) -> Any:
        start = checked_index(index, self._length)
        item = self._items[start]
        self._length -= 1
        for position in range(start, self._length):
            self._items[position] = self._items[position + 1]
        return item

    def remove(self, wanted: Any, /) -> None:
        self.pop(self.index(wanted))

    def clear(self) -> None:
        self._length = 0

    def copy(self) -> Any:
        return new_list(self)

    def count(self, wanted: Any, /) -> int:
        return sequences.count_in(self, wanted)

    def index(self, wanted: Any, start: Any = 0, stop: Any = ABSENT, /) -> int:
        return sequences.index_in(self, wanted, operator.index(start), None if stop is ABSENT else operator.index(stop))

    def reverse(self) -> None:
        items, last = self._items, self._length - 1
        for index in range(self._length // 2):
            items[index], items[last - index] = items[last - index], items[index]

    def sort(self, *, key: Any = None, reverse: Any = False) -> None:
        # As in Python, the list is empty while its keys are worked out.
        items, self._length = self.copy(), 0
        try:
            ordered = sorted(items, key=key, reverse=reverse)
        except Exception:
            hand_back("sorting a list raises an exception")
        if self._length:
            hand_back("a list is changed while it is sorted")
        self.extend(ordered)


class _ListCursor(Value):
    __slots__ = ("_list", "_position")
    _list: List
    _position: int

    def __bool__(self) -> bool:
        return self._position < self._list._length

    def _first(self) -> Any:
        return self._list._items[self._position]

    def _rest(self) -> "_ListCursor":
        return build(_ListCursor, self._list, wrapping("add nuw nsw", self._position, 1))


@implements(list)
def new_list(items: Any = (), /) -> Any:
    made = List(len(items) if isinstance(items, list | tuple) and len(items) else _FIRST_ROOM)
    for item in items:
        made.append(item)
    return made


def joined(*runs: Any) -> Any:
    made = List(_FIRST_ROOM)
    for run in runs:
        made.extend(run)
    return made


def repeated(items: Any, times: Any) -> Any:
    count = max(operator.index(times), 0) if len(items) else 0 * operator.index(times)
    made = List(len(items) * count)
    for _ in range(count):
        made.extend(items)
    return made


def to_unpack(items: Any, count: int, has_star: bool) -> Any:
    whole = items if isinstance(items, list | tuple) else list(items)
    if len(whole) < count - 1 if has_star else len(whole) != count:
        if is_iterator(items):
            hand_back("it unpacks the wrong number of values")
        raise ValueError
    return whole


def middle(items: Any, before: int, after: int) -> Any:
    return [items[index] for index in range(before, len(items) - after)]
