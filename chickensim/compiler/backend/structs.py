"""A struct, or an array inside one, as a bare pointer. Its integers, of every size, read as int64."""

import ctypes
import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import register_model

from chickensim.compiler.backend.extending import Plan, primitive
from chickensim.compiler.backend.masks import WORD, MaskType, resize
from chickensim.core.structs import Reference, Struct, Words, copy_struct, prefetch

POINTER = cgutils.voidptr_t


class StructType(types.Type):
    """`words` is the width of the masks inside."""

    def __init__(self, struct: Any, words: int) -> None:
        self.struct = struct
        self.words = words
        self.kinds = dict(struct._fields_)
        super().__init__(f"{struct.__name__}{words}")

    def field(self, name: str) -> str:
        return f"{self.struct.__name__}.{name}"


class ArrayType(types.Type):
    """`field` names the struct's field that it is, or that points to it."""

    def __init__(self, item_kind: Any, words: int, field: str = "") -> None:
        self.item_kind = item_kind
        self.words = words
        self.field = field
        super().__init__(f"{field}{item_kind.__name__}Array{words}")


register_model(StructType)(models.OpaqueModel)
register_model(ArrayType)(models.OpaqueModel)


def _type_of(kind: Any, words: int, field: str = "") -> Any:
    if kind is Words:
        return MaskType(words)
    if issubclass(kind, Struct):
        return StructType(kind, words)
    if issubclass(kind, Reference):
        return StructType(kind.target, words)
    if issubclass(kind, ctypes.Array | ctypes._Pointer):
        return ArrayType(kind._type_, words, field)
    return types.int64


def _stored_as(kind: Any, words: int) -> Any:
    if kind is Words:
        return MaskType(words).llvm
    if issubclass(kind, Reference | ctypes._Pointer):
        return POINTER
    return ir.IntType(8 * ctypes.sizeof(kind))


def _mark_field(access: Any, field: str) -> None:
    """Tell LLVM that no two fields overlap, so that it keeps one in a register across a store to another."""
    module = access.module
    scalar = module.add_metadata([field, module.add_metadata(["chickensim fields"]), WORD(0)])
    access.set_metadata("tbaa", module.add_metadata([scalar, scalar, WORD(0)]))


def _load(builder: Any, address: Any, kind: Any, words: int, field: str, known: range | None = None) -> Any:
    if issubclass(kind, Struct | ctypes.Array) and kind is not Words:
        return address
    value = builder.load(builder.bitcast(address, _stored_as(kind, words).as_pointer()), align=ctypes.alignment(kind))
    _mark_field(value, field)
    if known:
        value.set_metadata("range", builder.module.add_metadata([value.type(known.start), value.type(known.stop)]))
    if _type_of(kind, words) != types.int64:
        return value
    return builder.sext(value, WORD) if kind(-1).value < 0 else builder.zext(value, WORD)


def _store(
    context: Any, builder: Any, address: Any, kind: Any, words: int, field: str, value: Any, value_type: Any
) -> None:
    stored = _stored_as(kind, words)
    value = context.cast(builder, value, value_type, _type_of(kind, words))
    if isinstance(stored, ir.IntType):
        value = resize(builder, value, stored)
    pointer = builder.bitcast(address, stored.as_pointer())
    _mark_field(builder.store(value, pointer, align=ctypes.alignment(kind)), field)


def _field_address(builder: Any, struct: StructType, pointer: Any, name: str) -> Any:
    return builder.gep(pointer, [WORD(struct.struct.offsets[name])], inbounds=True)


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return _type_of(struct.kinds[name], struct.words, struct.field(name)) if name in struct.kinds else None


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, struct: StructType, pointer: Any, name: str) -> Any:
    address = _field_address(builder, struct, pointer, name)
    return _load(builder, address, struct.kinds[name], struct.words, struct.field(name), struct.struct.ranges.get(name))


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    struct, value_type = signature.args
    address = _field_address(builder, struct, values[0], name)
    _store(context, builder, address, struct.kinds[name], struct.words, struct.field(name), values[1], value_type)


def _item_address(builder: Any, array: ArrayType, pointer: Any, index: Any) -> Any:
    return builder.gep(pointer, [builder.mul(index, WORD(ctypes.sizeof(array.item_kind)))], inbounds=True)


@primitive(operator.getitem, (ArrayType, types.Integer))
def _get_item(array: Any, index: Any) -> Plan | None:
    if not (isinstance(array, ArrayType) and isinstance(index, types.Integer)):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _load(builder, _item_address(builder, array, *values), array.item_kind, array.words, array.field)

    return _type_of(array.item_kind, array.words)(array, types.int64), emit


@primitive(operator.setitem, (ArrayType, types.Integer, types.Any))
def _set_item(array: Any, index: Any, item: Any) -> Plan | None:
    if not (isinstance(array, ArrayType) and isinstance(index, types.Integer)):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _item_address(builder, array, values[0], values[1])
        _store(context, builder, address, array.item_kind, array.words, array.field, values[2], item)
        return context.get_dummy_value()

    return types.none(array, types.int64, item), emit


@primitive(copy_struct)
def _copy_struct(target: Any, source: Any, size: Any) -> Plan:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cgutils.raw_memcpy(builder, values[0], values[1], values[2], 1)
        return context.get_dummy_value()

    return types.none(target, source, types.int64), emit


@primitive(prefetch)
def _prefetch(struct: Any, offset: Any) -> Plan:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [POINTER, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # The flags ask for data that is to be read, in the nearest cache.
        builder.call(function, [builder.gep(values[0], [values[1]]), flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.none(struct, types.int64), emit
