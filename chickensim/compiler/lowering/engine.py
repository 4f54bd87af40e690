"""The primitives of `core` as a bot's code meets them, within the view and its worlds: structs, masks and lookups."""

import ctypes
import operator
from typing import Any

from chickensim.compiler.lowering import memory
from chickensim.compiler.lowering.builder import Builder, typed
from chickensim.compiler.lowering.constants import data_line
from chickensim.compiler.lowering.numbers import Operation, cast
from chickensim.compiler.lowering.program import Unsupported
from chickensim.compiler.lowering.types import BOOL, FLOAT, INT, FieldArray, Mask, Operand, StructPointer
from chickensim.core.bits import MOST_WORDS, WORD_BITS, MaskLookup
from chickensim.core.structs import Reference, Struct, Words

_ON_MASKS: dict[Any, tuple[str, Any]] = {
    operator.and_: ("and", min),
    operator.or_: ("or", max),
    operator.xor: ("xor", max),
    operator.eq: ("icmp eq", max),
    operator.ne: ("icmp ne", max),
}


def resized(builder: Builder, name: str, part: str, wanted: str) -> str:
    """An unsigned integer at another width."""
    if part == wanted:
        return name
    return builder.emit(f"{'zext' if int(wanted[1:]) > int(part[1:]) else 'trunc'} {part} {name} to {wanted}")


def on_masks(builder: Builder, operation: Operation, left: Operand, right: Operand) -> Operand:
    if operation not in _ON_MASKS or not (isinstance(left.type, Mask) and isinstance(right.type, Mask)):
        raise Unsupported("a set of tiles is used as a number")
    instruction, width = _ON_MASKS[operation]
    kind = Mask(width(left.type.words, right.type.words))
    one, other = (resized(builder, side.parts[0], side.type.parts[0], kind.parts[0]) for side in (left, right))
    name = builder.emit(f"{instruction} {kind.parts[0]} {one}, {other}")
    return Operand(BOOL if instruction.startswith("icmp") else kind, (name,))


def look_up(builder: Builder, table: tuple[int, ...], index: str) -> Operand:
    """Masks are stored word by word: all the first words, then all the second. A small set's then share cache lines."""
    kind, width, planes = (Mask(MOST_WORDS), WORD_BITS, MOST_WORDS) if isinstance(table, MaskLookup) else (INT, 8, 1)
    name = f"@lookup{builder.program.memo.setdefault(('lookup', id(table)), len(builder.program.globals))}"
    if name not in builder.program.globals:
        parts = (item >> plane * width & (1 << width) - 1 for plane in range(planes) for item in table)
        builder.program.globals[name] = data_line(name, b"".join(part.to_bytes(width // 8, "little") for part in parts))
    whole, item = kind.parts[0], "0"
    first = builder.emit(f"getelementptr i{width}, ptr {name}, i64 {index}")
    for plane in range(planes):
        address = builder.emit(f"getelementptr i{width}, ptr {first}, i64 {plane * len(table)}")
        part = resized(builder, builder.emit(f"load i{width}, ptr {address}"), f"i{width}", whole)
        item = builder.emit(f"or {whole} {item}, {builder.emit(f'shl {whole} {part}, {plane * width}')}")
    return Operand(kind, (item,))


class Place:
    """A field of a struct, or an item of an array within one."""

    def __init__(self, builder: Builder, address: str, kind: Any, field: str, known: range | None = None) -> None:
        self._builder, self._address, self._kind, self._field, self._known = builder, address, kind, field, known
        if kind is Words:
            self._stored = Mask(builder.program.words).parts[0]
        elif issubclass(kind, Reference):
            self._stored = "ptr"
        else:
            self._stored = "double" if kind is ctypes.c_double else f"i{8 * ctypes.sizeof(kind)}"

    def _access(self) -> str:
        tag = memory.alias_tag(self._builder, self._field)
        return f"ptr {self._address}, align {ctypes.alignment(self._kind)}, {tag}"

    def load(self) -> Operand:
        builder, kind, stored = self._builder, self._kind, self._stored
        if issubclass(kind, Struct):
            return Operand(StructPointer(kind), (self._address,))
        if issubclass(kind, ctypes.Array):
            return Operand(FieldArray(kind._type_, self._field), (self._address,))
        access = self._access()
        if self._known:
            bounds = f"!{{{stored} {self._known.start}, {stored} {self._known.stop}}}"
            access += f", !range {builder.program.metadata(bounds)}"
        name = builder.emit(f"load {stored}, {access}")
        if kind is Words:
            return Operand(Mask(builder.program.words), (name,))
        if issubclass(kind, Reference):
            return Operand(StructPointer(kind.target), (name,))
        if stored not in ("i64", "double"):
            name = builder.emit(f"{'sext' if kind(-1).value < 0 else 'zext'} {stored} {name} to i64")
        return Operand(FLOAT if stored == "double" else INT, (name,))

    def store(self, value: Operand) -> None:
        builder = self._builder
        if not isinstance(value.type, Mask | StructPointer):
            value = builder.split(value, lambda each: cast(builder, each, float if self._stored == "double" else int))
        name = resized(builder, value.parts[0], value.type.parts[0], self._stored)
        builder.emit_void(f"store {self._stored} {name}, {self._access()}")


def struct_field(builder: Builder, pointer: Operand, name: str) -> Place:
    struct = pointer.type.struct
    if name not in struct.offsets:
        raise Unsupported(f"'{name}' does not compile")
    address = builder.emit(f"getelementptr inbounds i8, {typed(pointer)[0]}, i64 {struct.offsets[name]}")
    return Place(builder, address, dict(struct._fields_)[name], f"{struct.__name__}.{name}", struct.ranges.get(name))


def array_item(builder: Builder, array: Operand, index: str) -> Place:
    kind = array.type.item_kind
    address = builder.emit(f"getelementptr inbounds [{ctypes.sizeof(kind)} x i8], {typed(array)[0]}, i64 {index}")
    return Place(builder, address, kind, array.type.field)
