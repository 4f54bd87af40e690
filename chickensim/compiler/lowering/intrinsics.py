"""The instructions for the primitives of `core` and of the runtime, which have no source to compile."""

import ast
import ctypes
from collections.abc import Sequence
from typing import Any

from chickensim.compiler import callback
from chickensim.compiler.c_math import PREFIX as C_MATH
from chickensim.compiler.frontend.source import fields_of
from chickensim.compiler.lowering import engine, memory, numbers, operators
from chickensim.compiler.lowering.builder import Builder, aggregate, typed
from chickensim.compiler.lowering.calls import intrinsic, known_value
from chickensim.compiler.lowering.classes import SomeIterator, describe, own_class
from chickensim.compiler.lowering.constants import is_plain_instance
from chickensim.compiler.lowering.functions import routine_of
from chickensim.compiler.lowering.program import Routine, Unsupported, assume
from chickensim.compiler.lowering.subscripts import ssa_index
from chickensim.compiler.lowering.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBERS,
    Aggregate,
    Buffer,
    Const,
    Items,
    Mask,
    Opaque,
    Operand,
    Pointer,
    Record,
    StructPointer,
    fields_in,
    is_fixed_tuple,
    known,
    members_of,
    scalar_class,
)
from chickensim.compiler.runtime import primitives
from chickensim.compiler.runtime.shapes import IN_ARENA
from chickensim.core import bits, structs, values
from chickensim.core import memory as struct_memory

# The syntax that a key may use if the moves are to be ranked by it beforehand. None of it can raise, draw at random or
# read a variable.
_HARMLESS = (
    ast.Return, ast.Attribute, ast.Constant, ast.Tuple, ast.IfExp, ast.Compare, ast.cmpop, ast.BoolOp, ast.boolop,
    ast.UnaryOp, ast.unaryop, ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Load,
)  # fmt: skip
_EXACT_IN_LLVM = ("sqrt", "floor", "ceil", "rint", "trunc", "fabs", "copysign")


def _integer(name: str) -> Operand:
    return Operand(INT, (name,))


def _wide(builder: Builder, value: Operand) -> Operand:
    """A mask as it is, and any other integer as a word."""
    return value if isinstance(value.type, Mask) else _integer(ssa_index(builder, value))


# `core`


@intrinsic(values.build)
def _build(builder: Builder, cls: Operand, *fields: Operand) -> Operand:
    return aggregate(known_value(cls.type), fields)


@intrinsic(bits.pick)
def _pick(builder: Builder, condition: Operand, if_true: Operand, if_false: Operand) -> Operand:
    return builder.select(operators.truth(builder, condition), if_true, if_false)


@intrinsic(bits.rarely)
def _rarely(builder: Builder, condition: Operand) -> Operand:
    holds = numbers.ssa_name(builder, operators.truth(builder, condition))
    return Operand(BOOL, (builder.emit(f"call i1 @llvm.expect.i1(i1 {holds}, i1 false)"),))


@intrinsic(bits.count_bits)
def _count_bits(builder: Builder, mask: Operand) -> Operand:
    (part,), (name,) = (mask := _wide(builder, mask)).type.parts, mask.parts
    return _integer(
        engine.resized(builder, builder.emit(f"call {part} @llvm.ctpop.{part}({part} {name})"), part, "i64")
    )


@intrinsic(bits.lowest_bit)
def _lowest_bit(builder: Builder, mask: Operand) -> Operand:
    (part,), (name,) = (mask := _wide(builder, mask)).type.parts, mask.parts
    zeros = builder.emit(f"call {part} @llvm.cttz.{part}({part} {name}, i1 false)")
    return _integer(engine.resized(builder, zeros, part, "i64"))


@intrinsic(bits.drop_lowest)
def _drop_lowest(builder: Builder, mask: Operand) -> Operand:
    (whole,) = typed(mask := _wide(builder, mask))
    return Operand(mask.type, (builder.emit(f"and {whole}, {builder.emit(f'sub {whole}, 1')}"),))


@intrinsic(bits.mix)
def _mix(builder: Builder, position: Operand) -> Operand:
    word = builder.emit(f"mul i64 {ssa_index(builder, position)}, {bits.GOLDEN_GAMMA}")
    for shift, factor in (*bits.MIX_STEPS, (bits.MIX_LAST_SHIFT, 1)):
        word = builder.emit(f"xor i64 {word}, {builder.emit(f'lshr i64 {word}, {shift}')}")
        word = builder.emit(f"mul i64 {word}, {factor}")
    return _integer(builder.emit(f"lshr i64 {word}, {bits.WORD_BITS - bits.RANDOM_BITS}"))


@intrinsic(structs.copy_struct)
def _copy_struct(builder: Builder, target: Operand, source: Operand, size: Operand) -> Operand:
    arguments = f"{typed(target)[0]}, {typed(source)[0]}, i64 {ssa_index(builder, size)}, i1 false"
    builder.emit_void(f"call void @llvm.memcpy.p0.p0.i64({arguments})")
    return NONE


@intrinsic(struct_memory.new_struct)
def _new_struct(builder: Builder, cls: Operand) -> Operand:
    return Operand(StructPointer(cls.type.value), (memory.allocate(builder, str(ctypes.sizeof(cls.type.value))),))


@intrinsic(struct_memory.struct_at)
def _struct_at(builder: Builder, cls: Operand, address: Operand) -> Operand:
    return Operand(StructPointer(cls.type.value), (builder.emit(f"inttoptr i64 {ssa_index(builder, address)} to ptr"),))


@intrinsic(struct_memory.scratch)
def _scratch(builder: Builder, cls: Operand, like: Operand) -> Operand:
    builder.specialization.has_scratch = True
    room = builder.emit(f"alloca [{ctypes.sizeof(cls.type.value)} x i8], align 16", builder.entry)
    return Operand(StructPointer(cls.type.value), (room,))


@intrinsic(struct_memory.lasting)
def _lasting(builder: Builder, cls: Operand, owner: Operand) -> Operand:
    name = builder.program.memo.setdefault(("lasting", owner.type), f"@lasting{len(builder.program.globals)}")
    builder.program.globals[name] = (
        f"{name} = internal global [{ctypes.sizeof(cls.type.value)} x i8] zeroinitializer, align 16"
    )
    return Operand(StructPointer(cls.type.value), (name,))


# Hand-backs


@intrinsic(primitives.hand_back)
def _hand_back(builder: Builder, reason: Operand) -> Operand:
    raise Unsupported(known_value(reason.type))


@intrinsic(primitives.assume)
def _assume(builder: Builder, name: Operand) -> Operand:
    assume(known_value(name.type))
    return NONE


# Questions about types


def _define_question(primitive: Any, holds: Any) -> None:
    intrinsic(primitive)(lambda builder, value: builder.is_among(value, list(filter(holds, members_of(value.type)))))


_define_question(primitives.is_fixed, is_fixed_tuple)
_define_question(primitives.is_known, lambda kind: isinstance(kind, Const))
_define_question(primitives.is_iterator, lambda kind: own_class(kind) is SomeIterator)
_define_question(primitives.is_opaque, lambda kind: isinstance(kind, Opaque))


@intrinsic(primitives.possible_values)
def _possible_values(builder: Builder, value: Operand) -> Operand:
    return aggregate(tuple, map(Operand, members_of(value.type)))


@intrinsic(primitives.keyword_pairs)
def _keyword_pairs(builder: Builder, keywords: Operand) -> Operand:
    pairs = zip(keywords.type.constructor.names, fields_in(keywords), strict=True)
    return aggregate(tuple, [aggregate(tuple, [known(name), value]) for name, value in pairs])


@intrinsic(primitives.reads_only_its_argument)
def _reads_only_its_argument(builder: Builder, function: Operand) -> Operand:
    kind = function.type
    if isinstance(kind, Const) and kind.value in builder.program.capture.functions:
        scope = routine_of(builder, kind.value).scope
    elif isinstance(kind, Aggregate) and isinstance(kind.constructor, Routine) and not kind.fields:
        scope = kind.constructor.scope
    else:
        return known(False)
    names = [each.arg for each in scope.parameters]
    parts = (part for statement in scope.node.body for part in ast.walk(statement))
    return known(
        len(names) == 1 and all(isinstance(part, _HARMLESS) or getattr(part, "id", "") in names for part in parts)
    )


# Memory


@intrinsic(primitives.new_storage)
def _new_storage(builder: Builder, owner: Operand, name: Operand, count: Operand) -> Operand:
    return memory.new_items(builder, Items(owner.type, f"_{name.type.value}"), ssa_index(builder, count))


@intrinsic(primitives.new_buffer)
def _new_buffer(builder: Builder, cls: Operand, count: Operand) -> Operand:
    return memory.new_buffer(builder, known_value(cls.type), ssa_index(builder, count))


@intrinsic(primitives.buffer_at)
def _buffer_at(builder: Builder, address: Operand, cls: Operand) -> Operand:
    pointer = builder.emit(f"inttoptr i64 {ssa_index(builder, address)} to ptr")
    return Operand(Buffer(known_value(cls.type), IN_ARENA), (pointer,))


@intrinsic(primitives.copy_elements)
def _copy_elements(builder: Builder, target: Operand, source: Operand, count: Operand) -> Operand:
    def copy(target: Operand, source: Operand) -> Operand:
        memory.note_write(builder, target.type)
        size = memory.size_of(builder, memory.element_layout(target.type.cls), ssa_index(builder, count))
        arguments = f"ptr {target.parts[0]}, ptr {source.parts[0]}, i64 {size}, i1 false"
        builder.emit_void(f"call void @llvm.memmove.p0.p0.i64({arguments})")
        return NONE

    return builder.split_all([target, source], copy)


@intrinsic(primitives.offset_buffer)
def _offset_buffer(builder: Builder, buffer: Operand, count: Operand) -> Operand:
    index = ssa_index(builder, count)
    return builder.split(buffer, lambda each: Operand(each.type, (memory.element_address(builder, each, index),)))


@intrinsic(primitives.address_of)
def _address_of(builder: Builder, value: Operand) -> Operand:
    def of(each: Operand) -> Operand:
        if isinstance(each.type, Pointer):
            return _integer(builder.emit(f"ptrtoint {typed(each)[0]} to i64"))
        return known(-builder.program.tags[each.type])

    return builder.split(value, of)


@intrinsic(primitives.identity_hash)
def _identity_hash(builder: Builder, value: Operand) -> Operand:
    def of(each: Operand) -> Operand:
        if not isinstance(each.type, Record) or each.type.is_static:
            return known(0)
        return _integer(builder.emit(f"lshr i64 {memory.lasting_hash(builder, each.parts[0])}, 5"))

    return builder.split(value, of)


@intrinsic(primitives.blank_like)
def _blank_like(builder: Builder, instance: Operand) -> Operand:
    def of(each: Operand) -> Operand:
        if isinstance(each.type, Record) and not each.type.is_static:
            return memory.new_record(builder, each.type)
        if not isinstance(each.type, Record) and not is_plain_instance(getattr(each.type, "value", None)):
            raise Unsupported(f"a copy of {describe(each.type)} does not compile")
        return memory.new_record(builder, Record(own_class(each.type), builder.allocation_site(), False))

    return builder.split(instance, of)


@intrinsic(primitives.field_names)
def _field_names(builder: Builder, instance: Operand) -> Operand:
    def of(each: Operand) -> Operand:
        names = memory.field_names(builder, each.type) if isinstance(each.type, Record) else fields_of(each.type.value)
        return aggregate(tuple, map(known, names))

    return builder.split(instance, of)


@intrinsic(primitives.has_own_field)
def _has_own_field(builder: Builder, instance: Operand, name: Operand) -> Operand:
    def of(each: Operand) -> Operand:
        return memory.has_field(builder, each, name.type.value) if isinstance(each.type, Record) else known(True)

    return builder.split(instance, of)


# Numbers


@intrinsic(primitives.cast)
def _cast(builder: Builder, value: Operand, cls: Operand) -> Operand:
    def of(each: Operand) -> Operand:
        each = operators.enum_value(each)
        if scalar_class(each.type) not in NUMBERS:
            raise Unsupported(f"{describe(each.type)} is used as a number")
        return numbers.cast(builder, each, known_value(cls.type))

    return builder.split(value, of)


@intrinsic(primitives.c_math)
def _c_math(builder: Builder, function: Operand, *arguments: Operand) -> Operand:
    name = known_value(function.type)
    given = ", ".join(typed(_cast(builder, argument, known(float)))[0] for argument in arguments)
    if name in _EXACT_IN_LLVM:
        return Operand(FLOAT, (builder.emit(f"call double @llvm.{name}.f64({given})"),))
    name = f"{C_MATH}{name}"
    # `nobuiltin`, or LLVM would put something in its place that can round otherwise.
    parameters = ", ".join(["double"] * len(arguments))
    builder.program.globals[f"@{name}"] = (
        f"declare double @{name}({parameters}) nobuiltin nounwind willreturn memory(none)"
    )
    return Operand(FLOAT, (builder.emit(f"call double @{name}({given}) nobuiltin"),))


@intrinsic(primitives.wrapping)
def _wrapping(builder: Builder, instruction: Operand, left: Operand, right: Operand) -> Operand:
    return _integer(
        builder.emit(f"{instruction.type.value} i64 {ssa_index(builder, left)}, {ssa_index(builder, right)}")
    )


@intrinsic(primitives.multiply_high)
def _multiply_high(builder: Builder, left: Operand, right: Operand) -> Operand:
    one, other = (builder.emit(f"zext i64 {ssa_index(builder, side)} to i128") for side in (left, right))
    high = builder.emit(f"lshr i128 {builder.emit(f'mul i128 {one}, {other}')}, 64")
    return _integer(builder.emit(f"trunc i128 {high} to i64"))


@intrinsic(primitives.mask_hash)
def _mask_hash(builder: Builder, mask: Operand) -> Operand:
    (whole,), part, total = typed(mask), mask.type.parts[0], "0"
    for shift in range(0, int(part[1:]), primitives.HASH_BITS):
        digit = builder.emit(f"and {part} {builder.emit(f'lshr {whole}, {shift}')}, {primitives.HASH_MODULUS}")
        total = builder.emit(f"add i64 {total}, {engine.resized(builder, digit, part, 'i64')}")
    return _integer(builder.emit(f"urem i64 {total}, {primitives.HASH_MODULUS}"))


@intrinsic(primitives.run_numpy_loop)
def _run_numpy_loop(builder: Builder, symbol: Operand, buffers: Operand, sizes: Operand, steps: Operand) -> Operand:
    return builder.split_all(fields_in(buffers), lambda *each: _call_numpy_loop(builder, symbol, each, sizes, steps))


def _call_numpy_loop(
    builder: Builder, symbol: Operand, buffers: Sequence[Operand], sizes: Operand, steps: Operand
) -> Operand:
    """The last of the buffers takes the result."""

    def table(items: list[str], part: str) -> str:
        room = builder.emit(f"alloca [{len(items)} x {part}]", builder.entry)
        for index, item in enumerate(items):
            builder.emit_void(
                f"store {part} {item}, ptr {builder.emit(f'getelementptr {part}, ptr {room}, i64 {index}')}"
            )
        return f"ptr {room}"

    memory.note_write(builder, buffers[-1].type)
    name = f'@"{known_value(symbol.type)}"'
    builder.program.globals[name] = f"{name} = external global [2 x ptr]"
    tables = [table([ssa_index(builder, each) for each in fields_in(counts)], "i64") for counts in (sizes, steps)]
    loop = builder.emit(f"load ptr, ptr {name}")
    data = builder.emit(f"load ptr, ptr {builder.emit(f'getelementptr ptr, ptr {name}, i64 1')}")
    pointers = table([buffer.parts[0] for buffer in buffers], "ptr")
    builder.emit_void(f"call void {loop}({pointers}, {', '.join(tables)}, ptr {data})")
    return NONE


@intrinsic(primitives.call_back)
def _call_back(builder: Builder, words: Operand, word_count: Operand, floats: Operand, float_count: Operand) -> Operand:
    name = f'@"{callback.SYMBOL}"'
    builder.program.globals[name] = f"declare i64 {name}(ptr, i64, ptr, i64)"
    runs = ((words, word_count), (floats, float_count))
    given = ", ".join(f"{typed(buffer)[0]}, i64 {ssa_index(builder, count)}" for buffer, count in runs)
    return _integer(builder.emit(f"call i64 {name}({given})"))
