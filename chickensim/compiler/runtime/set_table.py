"""The hash table of a set. It takes the same steps as CPython's, so that its members come in the same order.

Where that order cannot be known, as for strings, whose hashes differ between processes, a loop over it hands back.
"""

import sys
from typing import Any

from chickensim.compiler.runtime.hashing import has_pythons_hash, hash_of
from chickensim.compiler.runtime.primitives import address_of, hand_back, kept_apart, new_storage, wrapping
from chickensim.compiler.runtime.sequences import same
from chickensim.core.values import Value, build

EMPTY, ACTIVE, REMOVED = range(3)
NOWHERE = -1

_FIRST_SIZE = 8
_NEARBY_PROBES = 9
_PERTURB_SHIFT = 5
_LARGE = 50_000
_IS_KNOWN_PYTHON = sys.implementation.name == "cpython" and sys.version_info < (3, 15) and sys.maxsize > 2**32


class SetTable:
    def __init__(self) -> None:
        self._changes = self._finger = 0
        self._empty_out(_FIRST_SIZE)
        self._is_in_pythons_order = _IS_KNOWN_PYTHON
        self._has_pythons_hashes = True

    def _empty_out(self, size: int) -> None:
        self._mask, self._length, self._filled = size - 1, 0, 0
        self._states = new_storage(self, "states", size)
        self._hashes = new_storage(self, "hashes", size)
        self._keys = new_storage(self, "keys", size)
        for slot in range(size):
            self._states[slot] = EMPTY

    def _probe(self, key: Any, code: int, may_be_there: bool) -> tuple[int, int]:
        """The key's slot or NOWHERE, and the slot that it would take."""
        slot = code & self._mask
        if self._states[slot] == EMPTY:
            return NOWHERE, slot
        return self._probe_on(key, code, may_be_there)

    @kept_apart
    def _probe_on(self, key: Any, code: int, may_be_there: bool) -> tuple[int, int]:
        mask, perturb, free = self._mask, code, NOWHERE
        start = code & mask
        while True:
            for slot in range(start, start + (_NEARBY_PROBES if start + _NEARBY_PROBES <= mask else 0) + 1):
                state = self._states[slot]
                if state == EMPTY:
                    return NOWHERE, slot if free == NOWHERE else free
                if state == REMOVED:
                    free = slot
                elif may_be_there and self._hashes[slot] == code and same(self._keys[slot], key):
                    return slot, NOWHERE
            perturb = wrapping("lshr", perturb, _PERTURB_SHIFT)
            start = start * 5 + 1 + perturb & mask

    def _is(self, other: Any) -> bool:
        return isinstance(other, SetTable) and address_of(self) == address_of(other)

    def _slot_of(self, key: Any) -> int:
        return self._probe(key, hash_of(key), True)[0]

    def _put(self, slot: int, key: Any, code: int) -> None:
        self._filled += self._states[slot] == EMPTY
        self._states[slot], self._hashes[slot], self._keys[slot] = ACTIVE, code, key
        self._length, self._changes = self._length + 1, self._changes + 1

    @kept_apart
    def _add(self, key: Any) -> None:
        code = hash_of(key)
        found, slot = self._probe(key, code, True)
        if found != NOWHERE:
            return
        self._has_pythons_hashes &= has_pythons_hash(key)
        takes_new_slot = self._states[slot] == EMPTY
        self._put(slot, key, code)
        if takes_new_slot and self._filled * 5 >= self._mask * 3:
            self._resize_for_growth()

    def _discard(self, key: Any) -> bool:
        slot = self._slot_of(key)
        if slot != NOWHERE:
            self._remove_at(slot)
        return slot != NOWHERE

    def _remove_at(self, slot: int) -> None:
        self._states[slot] = REMOVED
        self._length, self._changes = self._length - 1, self._changes + 1

    def _resize_for_growth(self) -> None:
        self._resize(self._length * (2 if self._length > _LARGE else 4))

    @kept_apart
    def _resize(self, least: int) -> None:
        size = _FIRST_SIZE
        while size <= least:
            size *= 2
        if size == self._mask + 1 == _FIRST_SIZE and self._filled == self._length:
            return
        states, hashes, keys, old_size = self._states, self._hashes, self._keys, self._mask + 1
        self._empty_out(size)
        for slot in range(old_size):
            if states[slot] == ACTIVE:
                self._put(self._probe(None, hashes[slot], False)[1], keys[slot], hashes[slot])

    def _expect(self, count: int) -> None:
        if (self._filled + count) * 5 >= self._mask * 3:
            self._resize((self._length + count) * 2)

    @kept_apart
    def _merge(self, other: Any) -> None:
        if self._is(other) or not other._length:
            return
        self._take_doubts_of(other)
        self._expect(other._length)
        is_new = self._filled == 0
        is_alike = is_new and self._mask == other._mask and other._filled == other._length
        for slot in range(other._mask + 1):
            if other._states[slot] == ACTIVE:
                key, code = other._keys[slot], other._hashes[slot]
                if is_new:
                    self._put(slot if is_alike else self._probe(None, code, False)[1], key, code)
                else:
                    self._add(key)

    def _take_doubts_of(self, other: Any) -> None:
        self._is_in_pythons_order &= other._is_in_pythons_order
        self._has_pythons_hashes &= other._has_pythons_hashes

    def _become(self, other: Any) -> None:
        self._empty_out(other._mask + 1)
        self._changes += 1
        self._take_doubts_of(other)
        for slot in range(other._mask + 1):
            if other._states[slot] == ACTIVE:
                self._put(slot, other._keys[slot], other._hashes[slot])

    def _check_order(self) -> None:
        if self._length > 1 and not (self._is_in_pythons_order and self._has_pythons_hashes):
            hand_back("the order of this set is not known to compiled code; sort it, or use a list")

    def _members(self) -> Any:
        """In some order."""
        return build(_SetCursor, self, self._changes, self._active_from(0))

    def _active_from(self, slot: int) -> int:
        while slot <= self._mask and self._states[slot] != ACTIVE:
            slot += 1
        return slot

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Any:
        self._check_order()
        return self._members()


class _SetCursor(Value):
    __slots__ = ("_set", "_changes", "_slot")  # noqa: RUF023
    _set: SetTable
    _changes: int
    _slot: int

    def __bool__(self) -> bool:
        if self._set._changes != self._changes:
            hand_back("a set is changed during a loop over it")
        return self._slot <= self._set._mask

    def _first(self) -> Any:
        return self._set._keys[self._slot]

    def _rest(self) -> "_SetCursor":
        return build(_SetCursor, self._set, self._changes, self._set._active_from(self._slot + 1))
