"""The hash table of a set. It takes the same steps as CPython's, so that its members come in the same order.

Where that order cannot be known, as for strings, whose hashes differ between processes, a loop over it hands back.
"""

from typing import Any

from chickensim.compiler.runtime.hashing import has_pythons_hash, hash_of
from chickensim.compiler.runtime.primitives import address_of, assume, hand_back, new_storage, noinline, wrapping
from chickensim.compiler.runtime.sequences import same
from chickensim.core.bits import lowest_bit, pick, rarely
from chickensim.core.values import Value, build, inlined

NOWHERE = -1

_WORD = 64
_FIRST_SIZE = 8
_NEARBY_PROBES = 9
_PERTURB_SHIFT = 5
_LARGE = 50_000
# In slots. The order of a larger table is not checked against Python's, and so counts as unknown.
LARGEST_CHECKED_TABLE = 8192


class SetTable:
    """`_active` has a bit for each slot with a member, and `_taken` for each that has ever had one.

    `_seen` has the bit of each member's hash, modulo 64. While they `_are_small` integers, it is the very set.
    """

    def __init__(self) -> None:
        self._changes = self._finger = 0
        self._empty_out(_FIRST_SIZE)
        self._is_in_pythons_order = self._has_pythons_hashes = self._are_small = True

    def _empty_out(self, size: int) -> None:
        self._mask, self._length, self._filled, self._seen, self._mixed_hashes = size - 1, 0, 0, 0, 0
        words = size + _WORD - 1 >> 6
        self._active, self._taken = new_storage(self, "active", words), new_storage(self, "taken", words)
        self._hashes = new_storage(self, "hashes", size)
        self._keys = new_storage(self, "keys", size)
        for word in range(words):
            self._active[word] = self._taken[word] = 0

    def _is(self, other: Any) -> bool:
        return isinstance(other, SetTable) and address_of(self) == address_of(other)

    def _holds(self, key: Any, code: int) -> bool:
        if type(key) is int and self._are_small:
            return (key >= 0) & (key < _WORD) & (self._seen & _bit(key) != 0)
        return self._seen & _bit(code) != 0 and self._probe(key, code)[0] != NOWHERE

    @noinline
    def _probe(self, key: Any, code: int) -> tuple[int, int]:
        """The key's slot or NOWHERE, and the slot that it would take."""
        mask, perturb, free = self._mask, code, NOWHERE
        start = code & mask
        while True:
            for slot in range(start, start + (_NEARBY_PROBES if start + _NEARBY_PROBES <= mask else 0) + 1):
                if not self._taken[slot >> 6] & _bit(slot):
                    return NOWHERE, slot if free == NOWHERE else free
                if not self._active[slot >> 6] & _bit(slot):
                    free = slot
                elif self._hashes[slot] == code and same(self._keys[slot], key):
                    return slot, NOWHERE
            perturb = wrapping("lshr", perturb, _PERTURB_SHIFT)
            start = start * 5 + 1 + perturb & mask

    @inlined
    def _free_slot(self, code: int) -> int:
        """For a key that is not there, in a table from which nothing has been removed."""
        mask = self._mask
        perturb, start = code, code & mask
        while (gap := self._taken_from(start)) > _NEARBY_PROBES * (start + _NEARBY_PROBES <= mask):
            perturb = wrapping("lshr", perturb, _PERTURB_SHIFT)
            start = start * 5 + 1 + perturb & mask
        return start + gap

    def _taken_from(self, slot: int) -> int:
        """How many slots in a row are taken, counting into the next word at most."""
        count = _low_ones(wrapping("lshr", self._taken[slot >> 6], slot & _WORD - 1))
        if rarely((slot & _WORD - 1) + count == _WORD) and slot + count <= self._mask:
            count += _low_ones(self._taken[(slot >> 6) + 1])
        return count

    def _put(self, slot: int, key: Any, code: int) -> None:
        self._filled += not self._taken[slot >> 6] & _bit(slot)
        self._taken[slot >> 6] |= _bit(slot)
        self._active[slot >> 6] |= _bit(slot)
        self._hashes[slot], self._keys[slot] = code, key
        self._length, self._changes = self._length + 1, self._changes + 1
        self._seen, self._mixed_hashes = self._seen | _bit(code), self._mixed_hashes ^ _mixed(code)

    def _add(self, key: Any) -> None:
        code = hash_of(key)
        self._has_pythons_hashes &= has_pythons_hash(key)
        self._are_small &= type(key) is int and (key >= 0) & (key < _WORD)
        self._add_hashed(key, code, True)

    @noinline
    def _add_hashed(self, key: Any, code: int, may_be_there: bool) -> None:
        filled = self._filled
        if filled == self._length and not (may_be_there and self._seen & _bit(code)):
            self._put(self._free_slot(code), key, code)
        elif not (self._are_small and self._seen & _bit(code)):
            found, slot = self._probe(key, code)
            if found == NOWHERE:
                self._put(slot, key, code)
        if self._filled > filled and self._filled * 5 >= self._mask * 3:
            self._resize_for_growth()

    def _discard(self, key: Any, code: int) -> bool:
        slot = self._probe(key, code)[0] if self._seen & _bit(code) else NOWHERE
        if slot != NOWHERE:
            self._remove_at(slot)
        return slot != NOWHERE

    def _remove_at(self, slot: int) -> None:
        self._active[slot >> 6] ^= _bit(slot)
        self._length, self._changes = self._length - 1, self._changes + 1
        self._mixed_hashes ^= _mixed(self._hashes[slot])
        if self._are_small:
            self._seen ^= _bit(self._hashes[slot])

    def _resize_for_growth(self) -> None:
        self._resize(self._length * (2 if self._length > _LARGE else 4))

    @noinline
    def _resize(self, least: int) -> None:
        size = _FIRST_SIZE
        while size <= least:
            size *= 2
        if size == self._mask + 1 == _FIRST_SIZE and self._filled == self._length:
            return
        self._is_in_pythons_order &= size <= LARGEST_CHECKED_TABLE
        slots, hashes, keys = self._slots(), self._hashes, self._keys
        self._empty_out(size)
        for slot in slots:
            self._put(self._free_slot(hashes[slot]), keys[slot], hashes[slot])

    def _expect(self, count: int) -> None:
        if (self._filled + count) * 5 >= self._mask * 3:
            self._resize((self._length + count) * 2)

    @noinline
    def _merge(self, other: Any) -> None:
        if self._is(other) or not other._length:
            return
        self._take_doubts_of(other)
        self._expect(other._length)
        is_new = self._filled == 0
        is_alike = is_new and self._mask == other._mask and other._filled == other._length
        for slot in other._slots():
            key, code = other._keys[slot], other._hashes[slot]
            if is_new:
                self._put(slot if is_alike else self._free_slot(code), key, code)
            else:
                self._add_hashed(key, code, True)

    def _take_doubts_of(self, other: Any) -> None:
        self._is_in_pythons_order &= other._is_in_pythons_order
        self._has_pythons_hashes &= other._has_pythons_hashes
        self._are_small &= other._are_small

    def _become(self, other: Any) -> None:
        self._empty_out(other._mask + 1)
        self._changes += 1
        self._take_doubts_of(other)
        for slot in other._slots():
            self._put(slot, other._keys[slot], other._hashes[slot])

    def _check_order(self) -> None:
        assume("hashes")
        assume("sets")
        if self._length > 1 and not (self._is_in_pythons_order and self._has_pythons_hashes):
            hand_back("the order of this set is not known to compiled code; sort it, or use a list")

    def _members(self) -> Any:
        """In some order."""
        return build(_SetCursor, self, self._changes, self._slots())

    def _slots(self) -> Any:
        """Those of its members."""
        return _slots_from(self._active, self._mask >> 6, 0, self._active[0])

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Any:
        self._check_order()
        return self._members()


def _bit(number: int) -> int:
    return wrapping("shl", 1, number & _WORD - 1)


def _low_ones(word: int) -> int:
    return pick(word == -1, _WORD, lowest_bit(~word))


def _mixed(code: int) -> int:
    """A member's part in the hash of a frozenset."""
    return wrapping("mul", code ^ 89869747 ^ wrapping("shl", code, 16), 3644798167)


class _PlainCursor(Value):
    """Compiled code steps through a cursor by itself. Plain Python needs this."""

    __slots__ = ()

    def __iter__(self: Any) -> Any:
        while self:
            yield self._first()
            self = self._rest()


class _Slots(_PlainCursor):
    __slots__ = ("_words", "_last", "_word", "_bits")  # noqa: RUF023
    _words: Any
    _last: int
    _word: int
    _bits: int

    def __bool__(self) -> bool:
        return self._bits != 0

    def _first(self) -> int:
        return wrapping("shl", self._word, 6) | lowest_bit(self._bits)

    def _rest(self) -> Any:
        return _slots_from(self._words, self._last, self._word, self._bits & wrapping("add", self._bits, -1))


@inlined
def _slots_from(words: Any, last: int, word: int, bits: int) -> Any:
    while word < last and not bits:
        word += 1
        bits = words[word]
    return build(_Slots, words, last, word, bits)


class _SetCursor(_PlainCursor):
    __slots__ = ("_set", "_changes", "_slots")  # noqa: RUF023
    _set: SetTable
    _changes: int
    _slots: Any

    def __bool__(self) -> bool:
        if self._set._changes != self._changes:
            hand_back("a set is changed during a loop over it")
        return bool(self._slots)

    def _first(self) -> Any:
        return self._set._keys[self._slots._first()]

    def _rest(self) -> "_SetCursor":
        return build(_SetCursor, self._set, self._changes, self._slots._rest())
