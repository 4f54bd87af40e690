"""`collections.deque`, as a list whose front can be dropped."""

import collections
import operator
from typing import Any

from chickensim.compiler.runtime.primitives import hand_back
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import checked_index


class Deque:
    stands_for = collections.deque
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, maxlen: Any) -> None:
        self.maxlen = maxlen
        self._list: Any = []
        self._start = self._changes = 0

    def __len__(self) -> int:
        return len(self._list) - self._start

    def __getitem__(self, index: Any) -> Any:
        return self._list[self._start + checked_index(index, len(self))]

    def __eq__(self, other: Any) -> Any:
        return list(self) == list(other) if isinstance(other, Deque) else NotImplemented

    def __iter__(self) -> Any:
        return self._walk(self._changes)

    def _walk(self, changes: int) -> Any:
        index = 0
        while changes == self._changes:
            if index == len(self):
                return
            yield self[index]
            index += 1
        hand_back("a deque is changed during a loop over it")

    def _is_too_long(self) -> bool:
        self._changes += 1
        return self.maxlen is not None and len(self) > self.maxlen

    def append(self, item: Any, /) -> None:
        self._list.append(item)
        if self._is_too_long():
            self.popleft()

    def appendleft(self, item: Any, /) -> None:
        self._list.insert(self._start, item)
        if self._is_too_long():
            self.pop()

    def extend(self, items: Any, /) -> None:
        for item in items:
            self.append(item)

    def clear(self) -> None:
        self._start, self._changes = len(self._list), self._changes + 1

    def copy(self) -> Any:
        return new_deque(self, self.maxlen)

    def pop(self) -> Any:
        if not len(self):
            raise IndexError
        self._changes += 1
        return self._list.pop()

    def popleft(self) -> Any:
        item = self[0]
        self._start, self._changes = self._start + 1, self._changes + 1
        return item


@implements(collections.deque)
def new_deque(iterable: Any = (), maxlen: Any = None) -> Any:
    if maxlen is not None and (type(maxlen) is not int or operator.index(maxlen) < 0):
        hand_back("a deque's maxlen must be a whole number")
    made = Deque(maxlen)
    made.extend(iterable)
    return made
