"""The garbage collector of a bot that remembers. Between moves, it copies all that the seat can reach to a new heap.

No variable is alive then, so the only roots are the pointers in the image. In such a bot each object has a `Header`,
which says where its pointers are.
"""

import ctypes
from typing import Any

from chickensim.compiler.runtime.primitives import c_free, c_realloc, hand_back, noinline
from chickensim.compiler.seat_memory import SeatMemory
from chickensim.core.memory import struct_at
from chickensim.core.structs import Long, Struct, copy_struct, layout

ALIGNMENT = 16
# A header starts with its own address, mixed with this. No data is likely to look like that.
TAG = 0x5CA1AB1E0DDBA11
MOST_HEAP_BYTES = 2**28

_WORD_BYTES = 8
_LAST = 1  # in place of the next header's address


@layout
class Header(Struct):
    tag: Long
    size: Long  # of the object that follows
    pointer_map: Long  # 0, or the address of the size of one element, its count of pointers, and their offsets
    hash: Long  # which stays the same when the object moves
    next: Long  # in the list of the objects that have been reached, or 0 for one that has not
    offset: Long  # its place in the new heap


@layout
class Word(Struct):
    value: Long


HEADER_BYTES = ctypes.sizeof(Header)


def word_at(address: int) -> Word:
    return struct_at(Word, address)


def copy_bytes(target: int, source: int, size: int) -> None:
    copy_struct(word_at(target), word_at(source), size)


def resized(block: int, size: int) -> int:
    """A block from `malloc`, with the content of an earlier one unless that is 0."""
    if not (address := c_realloc(block, size)):
        hand_back("there is no memory left for what it remembers")
    return address


@noinline
def collect(memory: SeatMemory, image: int, arena_start: int, arena_top: int) -> None:
    """Move what the image leads to, in the arena or the seat's heap, into a heap of just that size."""
    spaces = arena_start, arena_top, memory.heap, memory.heap + memory.heap_size
    size = _mark(image, spaces)
    if size > MOST_HEAP_BYTES:
        hand_back("it remembers more than compiled code has room for")
    heap = resized(0, size) if size else 0
    old = image
    while old != _LAST:
        header = struct_at(Header, old)
        new = image if old == image else heap + header.offset
        if old != image:
            copy_bytes(new, old, HEADER_BYTES + header.size)
            struct_at(Header, new).tag = new ^ TAG
        old, struct_at(Header, new).next = header.next, 0
        for pointer in _pointers_in(new):
            if target := _header_of(pointer.value, spaces):
                pointer.value += heap + struct_at(Header, target).offset - target
    c_free(memory.heap)
    memory.heap, memory.heap_size = heap, size


def _mark(image: int, spaces: tuple[int, int, int, int]) -> int:
    """Link all that can be reached into a list that starts at the image, and give each a place. Returns their size."""
    struct_at(Header, image).next = _LAST
    size, scanned, last = 0, image, image
    while scanned != _LAST:
        for pointer in _pointers_in(scanned):
            target = _header_of(pointer.value, spaces)
            if target and not struct_at(Header, target).next:
                header = struct_at(Header, target)
                struct_at(Header, last).next, header.next, header.offset, last = target, _LAST, size, target
                size += HEADER_BYTES + (header.size + ALIGNMENT - 1 & -ALIGNMENT)
        scanned = struct_at(Header, scanned).next
    return size


def _pointers_in(address: int) -> Any:
    header = struct_at(Header, address)
    if header.pointer_map and (count := word_at(header.pointer_map + _WORD_BYTES).value):
        element, offsets = address + HEADER_BYTES, header.pointer_map + 2 * _WORD_BYTES
        while element < address + HEADER_BYTES + header.size:
            for number in range(count):
                yield word_at(element + word_at(offsets + number * _WORD_BYTES).value)
            element += word_at(header.pointer_map).value


def _header_of(pointer: int, spaces: tuple[int, int, int, int]) -> int:
    """That of the object which a pointer points into. It is 0 for one that never moves, such as a constant."""
    arena_start, arena_top, heap_start, heap_end = spaces
    if not (arena_start < pointer <= arena_top or heap_start < pointer <= heap_end):
        return 0
    start = arena_start if arena_start < pointer <= arena_top else heap_start
    # Most point at an object's start. A view of an array may point further in, where no earlier header is left over,
    # since an array is cleared when it is made.
    address = pointer - HEADER_BYTES & -ALIGNMENT
    while address >= start and struct_at(Header, address).tag != address ^ TAG:
        address -= ALIGNMENT
    return address if address >= start else 0
