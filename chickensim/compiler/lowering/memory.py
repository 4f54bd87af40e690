"""Objects in the arena, which lasts for one move. There are no reference counts.

Allocating moves a pointer, `top`, upwards, so a lower address is an older object. Each call of the author's functions,
and each iteration of their loops, is a region. All that a region has allocated is freed as it closes, by moving `top`
back. It is kept if a value that outlives the region points there, or if the region has stored a pointer in an older
object, which a write barrier notices.

In a bot that remembers, each object has a header too. After the move, `runtime.collector` rescues those that it keeps.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.lowering.builder import Block, Builder, typed
from chickensim.compiler.lowering.program import Layout
from chickensim.compiler.lowering.statics import pointer_map
from chickensim.compiler.lowering.types import (
    BOOL,
    POINTER,
    Buffer,
    Const,
    Items,
    Operand,
    Record,
    Scalar,
    Type,
    widened,
)
from chickensim.compiler.runtime.collector import ALIGNMENT, HEADER_BYTES, TAG, Header
from chickensim.compiler.runtime.primitives import Cell, MoveCell
from chickensim.compiler.runtime.shapes import IN_ARENA, STATIC
from chickensim.compiler.status import Obstacle

OUT_OF_ROOM = "it needs more memory for one move than compiled code is given"
# Every function is passed a pointer to these pointers. The first three are the state of the arena, and the last is
# where the code of a hand-back is to be stored.
CONTEXT_FIELDS = ("top", "limit", "oldest_written", "table", "parameters", "cells", "state")
_MOST_ITEMS = 2**31
# All of a thawed container is copied at each move. Past this size, Python is the faster.
_MOST_THAWED_ITEMS = 20_000


def alias_tag(builder: Builder, kind: str) -> str:
    """Tells LLVM that accesses with different tags never overlap."""
    metadata = builder.program.metadata
    root = metadata('!{!"chickensim"}')
    scalar = metadata(f'!{{!"{kind.encode("ascii", "replace").decode()}", {root}, i64 0}}')
    return f"!tbaa {metadata(f'!{{{scalar}, {scalar}, i64 0}}')}"


def _context_address(builder: Builder, field: str) -> str:
    return builder.emit(f"getelementptr inbounds ptr, ptr %context, i64 {CONTEXT_FIELDS.index(field)}")


def read_context(builder: Builder, field: str) -> str:
    return builder.emit(f"load ptr, ptr {_context_address(builder, field)}, {alias_tag(builder, field)}")


def write_context(builder: Builder, field: str, pointer: str) -> None:
    builder.emit_void(f"store ptr {pointer}, ptr {_context_address(builder, field)}, {alias_tag(builder, field)}")


def size_of(builder: Builder, llvm_type: str, count: str = "1") -> str:
    """The size of a struct is not final until all types are, so LLVM is left to work it out."""
    return builder.emit(f"ptrtoint ptr {builder.emit(f'getelementptr {llvm_type}, ptr null, i64 {count}')} to i64")


def allocate(builder: Builder, size: str, element: str | None = None) -> str:
    """The address of so many fresh bytes. If the arena is full, the entry asks for the move again in a larger one.

    `element` is the LLVM type of what will fill them, unless that is a struct of the engine's.
    """
    builder.allocations += 1
    header, alignment = (HEADER_BYTES, ALIGNMENT) if builder.program.remembers else (0, 32)
    start = read_context(builder, "top")
    rounded = builder.emit(f"and i64 {builder.emit(f'add i64 {size}, {header + alignment - 1}')}, -{alignment}")
    end = builder.emit(f"getelementptr i8, ptr {start}, i64 {rounded}")
    builder.guard(builder.emit(f"icmp ult ptr {end}, {read_context(builder, 'limit')}"), OUT_OF_ROOM)
    write_context(builder, "top", end)
    return _after_header(builder, start, size, element) if header else start


def _after_header(builder: Builder, start: str, size: str, element: str | None) -> str:
    number = builder.emit(f"ptrtoint ptr {start} to i64")
    words = {"tag": builder.emit(f"xor i64 {number}, {TAG}"), "size": size, "hash": number}
    address = builder.emit(f"getelementptr i8, ptr {start}, i64 {HEADER_BYTES}")
    if element:
        words["pointer_map"] = builder.emit(f"ptrtoint ptr {pointer_map(builder.program, element)} to i64")
        # The collector must not take what is left over here for a pointer or a header.
        _clear(builder, address, size)
    for field, offset in Header.offsets.items():
        place = builder.emit(f"getelementptr i8, ptr {start}, i64 {offset}")
        builder.emit_void(f"store i64 {words.get(field, 0)}, ptr {place}, {alias_tag(builder, f'Header.{field}')}")
    return address


def _clear(builder: Builder, address: str, size: str) -> None:
    builder.emit_void(f"call void @llvm.memset.p0.i64(ptr {address}, i8 0, i64 {size}, i1 false)")


def allocate_many(builder: Builder, llvm_type: str, count: str) -> str:
    builder.guard(builder.emit(f"icmp ult i64 {count}, {_MOST_ITEMS}"), OUT_OF_ROOM)
    return allocate(builder, size_of(builder, llvm_type, count), llvm_type)


def lasting_hash(builder: Builder, address: str) -> str:
    """A record's address, or what that was when it was made if the collector can move it."""
    if not builder.program.remembers:
        return builder.emit(f"ptrtoint ptr {address} to i64")
    place = builder.emit(f"getelementptr i8, ptr {address}, i64 {Header.offsets['hash'] - HEADER_BYTES}")
    return builder.emit(f"load i64, ptr {place}, {alias_tag(builder, 'Header.hash')}")


def write_barrier(builder: Builder, address: str) -> None:
    """Record that the object at an address may now point to newer ones.

    Only the lowest such address is kept. An address of null keeps every open region from being freed.
    """
    if builder.program.remembers:
        # The image and the seat's heap are older than all of the arena, even if they lie above it.
        is_above = builder.emit(f"icmp ugt ptr {address}, {read_context(builder, 'limit')}")
        address = builder.emit(f"select i1 {is_above}, ptr null, ptr {address}")
    oldest = read_context(builder, "oldest_written")
    is_older = builder.emit(f"icmp ult ptr {address}, {oldest}")
    write_context(builder, "oldest_written", builder.emit(f"select i1 {is_older}, ptr {address}, ptr {oldest}"))


def fence(builder: Builder) -> None:
    """No access may move past this point on the word of its alias tag."""
    builder.emit_void('fence syncscope("singlethread") seq_cst')


class Region(NamedTuple):
    """The registers that hold `top` and `oldest_written` as they were when a region opened."""

    start: str
    outer_oldest_written: str


def open_region(builder: Builder, block: Block) -> Region:
    """Open a region in a block that was reserved for it, once the code after it has turned out to allocate."""
    current, builder.block = builder.block, block
    jump = block.lines.pop()
    region = Region(read_context(builder, "top"), read_context(builder, "oldest_written"))
    write_context(builder, "oldest_written", read_context(builder, "limit"))
    block.lines.append(jump)
    builder.block = current
    return region


def reserve_region_entry(builder: Builder) -> Block:
    """An empty block at this point, which `open_region` may fill in later."""
    kept, following = builder.new_block(), builder.new_block()
    builder.emit_void(f"br label %{kept.label}")
    kept.lines.append(f"br label %{following.label}")
    builder.block = following
    return kept


def close_region(builder: Builder, region: Region, survivors: Iterable[Operand]) -> None:
    """Free all that a region has allocated, unless an older object or one of the survivors may point there."""
    top, limit = read_context(builder, "top"), read_context(builder, "limit")
    is_needed = builder.emit(f"icmp ult ptr {read_context(builder, 'oldest_written')}, {region.start}")
    # A union's pointer that is not live may hold anything. At worst, that keeps a region for nothing.
    for part in dict.fromkeys(part for value in survivors for part in typed(value) if part.startswith(POINTER)):
        after, before = builder.emit(f"icmp uge {part}, {region.start}"), builder.emit(f"icmp ule {part}, {limit}")
        is_needed = builder.emit(f"or i1 {is_needed}, {builder.emit(f'and i1 {after}, {before}')}")
    # The memory will hold other types.
    fence(builder)
    write_context(builder, "top", builder.emit(f"select i1 {is_needed}, ptr {top}, ptr {region.start}"))
    abandon_region(builder, region)


def abandon_region(builder: Builder, region: Region) -> None:
    """Leave what a region has allocated to the one around it."""
    write_barrier(builder, region.outer_oldest_written)


def note_write(builder: Builder, kind: Type) -> None:
    """Every store goes through here. That is how the compiler learns which objects from the top of the file change."""
    program = builder.program
    program.written.add(kind)
    if isinstance(kind, Items):
        note_write(builder, kind.owner)
    elif isinstance(kind, Const):
        changed = program.memo.get(("original", id(kind.value)), kind.value)
        if changed is not kind.value and len(changed) > _MOST_THAWED_ITEMS:
            size = f"more than {_MOST_THAWED_ITEMS:,} items"
            raise Obstacle(0, 0, f"it changes a {type(changed).__name__} that starts with {size}")
        program.thaw(changed)
    elif isinstance(kind, Buffer) and kind.site == STATIC:
        program.thaw(np.ndarray)
    elif isinstance(kind, Record) and kind.is_static:
        program.needs_memory()


# Fields, of records and of generators' frames


def _addresses(builder: Builder, layout: Layout, base: str, label: Hashable, kind: Type) -> list[str]:
    indices = layout.indices(label, kind.parts)
    return [builder.emit(f"getelementptr inbounds {layout.name}, ptr {base}, i32 0, i32 {index}") for index in indices]


def load_field(builder: Builder, layout: Layout, base: str, label: Hashable, kind: Type) -> Operand:
    pairs = zip(kind.parts, _addresses(builder, layout, base, label, kind), strict=True)
    tag = alias_tag(builder, layout.name + str(label))
    return Operand(kind, tuple(builder.emit(f"load {part}, ptr {address}, {tag}") for part, address in pairs))


def store_field(builder: Builder, layout: Layout, base: str, label: Hashable, value: Operand) -> None:
    tag = alias_tag(builder, layout.name + str(label))
    for part, address in zip(typed(value), _addresses(builder, layout, base, label, value.type), strict=True):
        builder.emit_void(f"store {part}, ptr {address}, {tag}")


def tracks_presence(cls: type) -> bool:
    """Whether a record has a flag for each field, which tells whether it has been set.

    An author's instance may lack an attribute that others of its type have. The runtime's containers set all of theirs.
    """
    return issubclass(cls, Cell) or is_authored(cls) or cls.__name__ == "SimpleNamespace"


def presence_label(name: str) -> str:
    return f"{name}?"


def new_record(builder: Builder, kind: Record) -> Operand:
    layout = builder.program.layout(kind).name
    address = allocate(builder, size := size_of(builder, layout), layout)
    if tracks_presence(kind.cls):
        _clear(builder, address, size)
    return Operand(kind, (address,))


def field_names(builder: Builder, kind: Record) -> list[str]:
    """The fields that any record of this type is known to get. The caller is run again if there turn out to be more."""
    builder.inferred(kind)
    return builder.program.memo.setdefault(("fields", kind), [])


def field_type(builder: Builder, kind: Record, name: str) -> Type | None:
    return builder.inferred((kind, name))


def widen_field(builder: Builder, kind: Record, name: str, value: Type) -> None:
    names = builder.program.memo.setdefault(("fields", kind), [])
    if name not in names:
        names.append(name)
        builder.program.inferred[kind].invalidate()
    builder.program.inferred[kind, name].widen(widened(value))


def has_field(builder: Builder, record: Operand, name: str) -> Operand:
    return load_field(builder, builder.program.layout(record.type), record.parts[0], presence_label(name), BOOL)


def read_field(builder: Builder, record: Operand, name: str, kind: Type) -> Operand:
    return load_field(builder, builder.program.layout(record.type), record.parts[0], name, kind)


def write_field(builder: Builder, record: Operand, name: str, value: Operand) -> None:
    kind, (address,) = record
    note_write(builder, kind)
    widen_field(builder, kind, name, value.type)
    value = builder.convert(value, field_type(builder, kind, name))
    layout = builder.program.layout(kind)
    store_field(builder, layout, address, name, value)
    if tracks_presence(kind.cls):
        store_field(builder, layout, address, presence_label(name), Operand(BOOL, ("true",)))
    if POINTER in value.type.parts:
        # A MoveCell lies on the stack, where its address says nothing of its age.
        write_barrier(builder, "null" if kind.cls is MoveCell else address)


# Items, of containers and of arrays


def item_layout(kind: Type | None) -> str:
    return f"{{{', '.join(kind.parts if kind else ())}}}"


def new_items(builder: Builder, kind: Items, count: str) -> Operand:
    return Operand(kind, (allocate_many(builder, item_layout(builder.inferred(kind)), count),))


def _item_addresses(builder: Builder, items: Operand, index: str, kind: Type) -> list[str]:
    start = f"getelementptr inbounds {item_layout(kind)}, ptr {items.parts[0]}, i64 {index}"
    return [builder.emit(f"{start}, i32 {position}") for position in range(len(kind.parts))]


def read_item(builder: Builder, items: Operand, index: str) -> Operand:
    kind = builder.inferred(items.type)
    if kind is None:
        # Nothing is known to be stored here yet. If something turns out to be, this function is run again.
        builder.specialization.certain_failure = 0
        builder.propagate(str(builder.status("it reads from a container that is always empty")), False)
    pairs = zip(kind.parts, _item_addresses(builder, items, index, kind), strict=True)
    loads = (f"load {part}, ptr {address}, {alias_tag(builder, f'item {part}')}" for part, address in pairs)
    return Operand(kind, tuple(map(builder.emit, loads)))


def write_item(builder: Builder, items: Operand, index: str, value: Operand) -> None:
    note_write(builder, items.type)
    variable = builder.program.inferred[items.type]
    variable.widen(widened(value.type))
    kind, names = builder.convert(value, variable.read(builder.specialization))
    for part, name, address in zip(kind.parts, names, _item_addresses(builder, items, index, kind), strict=True):
        builder.emit_void(f"store {part} {name}, ptr {address}, {alias_tag(builder, f'item {part}')}")
    if POINTER in kind.parts:
        write_barrier(builder, items.parts[0])


def element_layout(cls: type) -> str:
    """How an array stores its elements."""
    return Scalar(cls).parts[0] if issubclass(cls, np.floating) else f"i{8 * np.dtype(cls).itemsize}"


def element_address(builder: Builder, buffer: Operand, index: str) -> str:
    return builder.emit(f"getelementptr {element_layout(buffer.type.cls)}, ptr {buffer.parts[0]}, i64 {index}")


def new_buffer(builder: Builder, cls: type, count: str) -> Operand:
    """It starts on a line of the cache, so that no vector straddles two, unless it has a header."""
    if not builder.program.remembers:
        top = builder.emit(f"ptrtoint ptr {read_context(builder, 'top')} to i64")
        # `top` is a multiple of 32, so this pads it to one of 64.
        allocate(builder, builder.emit(f"and i64 {top}, 32"))
    return Operand(Buffer(cls, IN_ARENA), (allocate_many(builder, element_layout(cls), count),))


def read_element(builder: Builder, buffer: Operand, index: str) -> Operand:
    kind, stored = Scalar(buffer.type.cls), element_layout(buffer.type.cls)
    name = builder.emit(f"load {stored}, ptr {element_address(builder, buffer, index)}, {alias_tag(builder, stored)}")
    if kind.cls is np.bool_:
        name = builder.emit(f"icmp ne i8 {name}, 0")
    elif stored != kind.parts[0]:
        name = builder.emit(f"{'sext' if issubclass(kind.cls, np.signedinteger) else 'zext'} {stored} {name} to i64")
    return Operand(kind, (name,))


def write_element(builder: Builder, buffer: Operand, index: str, value: Operand) -> None:
    """The value is of the buffer's own class."""
    note_write(builder, buffer.type)
    stored, (part,), (name,) = element_layout(buffer.type.cls), value.type.parts, value.parts
    if stored != part:
        name = builder.emit(f"{'zext' if part == 'i1' else 'trunc'} {part} {name} to {stored}")
    builder.emit_void(
        f"store {stored} {name}, ptr {element_address(builder, buffer, index)}, {alias_tag(builder, stored)}"
    )
