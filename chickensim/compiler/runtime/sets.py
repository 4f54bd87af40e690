"""`set` and `frozenset`. Each operation visits members in the order that CPython's does."""

from typing import Any

from chickensim.compiler.runtime.hashing import hash_of
from chickensim.compiler.runtime.primitives import assume, split_unions, wrapping
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.set_table import SetTable


class _AnySet(SetTable):
    def _blank(self) -> Any:
        return Set() if isinstance(self, Set) else FrozenSet()

    def _clone(self) -> Any:
        made = self._blank()
        made._merge(self)
        return made

    @split_unions
    def _update(self, items: Any) -> None:
        if isinstance(items, SetTable):
            self._merge(items)
            return
        if type(items) is dict:
            self._expect(len(items))
        for item in items:
            self._add(item)

    def _intersection(self, other: Any) -> Any:
        assume("sets")
        made = self._blank()
        if not isinstance(other, SetTable):
            for item in other:
                if item in self:
                    made._add(item)
                    if len(made) == len(self):
                        break
        elif self._is(other):
            made._merge(self)
        elif len(other) > len(self):
            made._add_those(self, other, True)
        else:
            made._add_those(other, self, True)
        return made

    def _add_those(self, source: Any, other: Any, are_in_other: bool) -> None:
        self._take_doubts_of(source)
        for slot in source._slots():
            key, code = source._keys[slot], source._hashes[slot]
            if (other._holds(key, code) if isinstance(other, SetTable) else key in other) == are_in_other:
                self._add_hashed(key, code, False)

    def _difference(self, other: Any) -> Any:
        made = self._blank()
        if (isinstance(other, SetTable) or type(other) is dict) and len(self) >> 2 <= len(other):
            made._add_those(self, other, False)
        else:
            made._merge(self)
            made._subtract(other)
        return made

    def _subtract(self, other: Any) -> None:
        if self._is(other):
            self._clear()
            return
        for item in other._members() if isinstance(other, SetTable) else other:
            self._discard(item, hash_of(item))
        if self._filled - self._length > self._mask // 4:
            self._resize_for_growth()

    def _toggle(self, other: Any) -> None:
        self._take_doubts_of(other)
        for item in other._members():
            if not self._discard(item, hash_of(item)):
                self._add(item)

    def _clear(self) -> None:
        self._become(Set())

    def _is_within(self, other: Any) -> bool:
        if len(self) > len(other):
            return False
        for slot in self._slots():  # noqa: SIM110
            if not other._holds(self._keys[slot], self._hashes[slot]):
                return False
        return True

    def __contains__(self, key: Any) -> bool:
        return self._holds(key, hash_of(key))

    def __eq__(self, other: Any) -> Any:
        return len(self) == len(other) and self._is_within(other) if isinstance(other, _AnySet) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return self._is_within(other) if isinstance(other, _AnySet) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return len(self) < len(other) and self._is_within(other) if isinstance(other, _AnySet) else NotImplemented

    def __or__(self, other: Any) -> Any:
        return self.union(other) if isinstance(other, _AnySet) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self._intersection(other) if isinstance(other, _AnySet) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return self._difference(other) if isinstance(other, _AnySet) else NotImplemented

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if isinstance(other, _AnySet) else NotImplemented

    def copy(self) -> Any:
        return self._clone() if isinstance(self, Set) else self

    def union(self, *others: Any) -> Any:
        made = self._clone()
        for other in others:
            if not self._is(other):
                made._update(other)
        return made

    def intersection(self, first: Any, /, *others: Any) -> Any:
        made = self._intersection(first)
        for other in others:
            made = made._intersection(other)
        return made

    def difference(self, first: Any, /, *others: Any) -> Any:
        made = self._difference(first)
        for other in others:
            made._subtract(other)
        return made

    def symmetric_difference(self, other: Any, /) -> Any:
        made = self._blank()
        made._update(other)
        made._toggle(self)
        return made

    def issubset(self, other: Any, /) -> bool:
        return self._is_within(other) if isinstance(other, _AnySet) else len(self._intersection(other)) == len(self)

    def issuperset(self, other: Any, /) -> bool:
        return all(item in self for item in (other._members() if isinstance(other, SetTable) else other))

    def isdisjoint(self, other: Any, /) -> bool:
        return not any(item in self for item in (other._members() if isinstance(other, SetTable) else other))


class FrozenSet(_AnySet):
    stands_for = frozenset

    def __hash__(self) -> int:
        total = self._mixed_hashes ^ (len(self) + 1) * 1927868237
        total ^= wrapping("lshr", total, 11) ^ wrapping("lshr", total, 25)
        total = wrapping("add", wrapping("mul", total, 69069), 907133923)
        return 590923713 if total == -1 else total


class Set(_AnySet):
    stands_for = set

    def add(self, key: Any, /) -> None:
        self._add(key)

    def discard(self, key: Any, /) -> None:
        self._discard(key, hash_of(key))

    def remove(self, key: Any, /) -> None:
        if not self._discard(key, hash_of(key)):
            raise KeyError

    def pop(self) -> Any:
        if not self._length:
            raise KeyError
        self._check_order()
        slot = self._finger & self._mask
        while not self._active[slot >> 6] >> (slot & 63) & 1:
            slot = slot + 1 & self._mask
        self._remove_at(slot)
        self._finger = slot + 1
        return self._keys[slot]

    def clear(self) -> None:
        self._clear()

    def update(self, *others: Any) -> None:
        for other in others:
            self._update(other)

    def difference_update(self, *others: Any) -> None:
        for other in others:
            self._subtract(other)

    def intersection_update(self, other: Any, /) -> None:
        self._become(self._intersection(other))

    def __ior__(self, other: Any) -> Any:
        if not isinstance(other, _AnySet):
            return NotImplemented
        self._merge(other)
        return self

    def __iand__(self, other: Any) -> Any:
        if not isinstance(other, _AnySet):
            return NotImplemented
        self.intersection_update(other)
        return self

    def __isub__(self, other: Any) -> Any:
        if not isinstance(other, _AnySet):
            return NotImplemented
        self._subtract(other)
        return self

    def __ixor__(self, other: Any) -> Any:
        if not isinstance(other, _AnySet):
            return NotImplemented
        if self._is(other):
            self._clear()
        else:
            self._toggle(other)
        return self


@implements(set)
def new_set(items: Any = (), /) -> Any:
    made = Set()
    made._update(items)
    return made


@implements(frozenset)
def new_frozen_set(items: Any = (), /) -> Any:
    if isinstance(items, FrozenSet):
        return items
    made = FrozenSet()
    made._update(items)
    return made


def displayed(items: Any, is_literal: bool) -> Any:
    """Python may build a display of constants beforehand and by other steps, which can give another order.

    One of two items has the smallest table either way, and so the same order unless they want the same slot.
    """
    made = new_set(items)
    if is_literal and len(items) > 1:
        made._is_in_pythons_order &= len(items) == 2 and (hash_of(items[0]) ^ hash_of(items[1])) & made._mask != 0
    return made


def add_to_display(made: Any, value: Any, is_starred: bool) -> None:
    if is_starred:
        made._update(value)
    else:
        made._add(value)
