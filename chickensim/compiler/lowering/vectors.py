"""The primitives on vectors. LLVM fits a vector of any length to the registers and instructions that the CPU has."""

from collections.abc import Iterable

import numpy as np

from chickensim.compiler.lowering import memory
from chickensim.compiler.lowering.builder import Builder, typed
from chickensim.compiler.lowering.calls import intrinsic, known_value
from chickensim.compiler.lowering.subscripts import ssa_index
from chickensim.compiler.lowering.types import NONE, Operand, Scalar, Vector
from chickensim.compiler.runtime import primitives

# With this added, a small float32 is rounded to a whole number, which is left in its lowest bits.
_ROUNDER = 1.5 * 2**23


def _combine(builder: Builder, instruction: str, left: Operand, right: Operand) -> Operand:
    return Operand(left.type, (builder.emit(f"{instruction} {typed(left)[0]}, {right.parts[0]}"),))


def _cast(builder: Builder, instruction: str, vector: Operand, element: str) -> Operand:
    kind = Vector(element, vector.type.lanes)
    return Operand(kind, (builder.emit(f"{instruction} {typed(vector)[0]} to {kind.parts[0]}"),))


def _literal(element: str, items: Iterable[object]) -> Operand:
    lanes = [f"{element} {item}" for item in items]
    return Operand(Vector(element, len(lanes)), (f"<{', '.join(lanes)}>",))


def _shuffle(builder: Builder, vector: Operand, lanes: Iterable[int]) -> Operand:
    order = _literal("i32", lanes)
    name = builder.emit(f"shufflevector {typed(vector)[0]}, {vector.type.parts[0]} poison, {typed(order)[0]}")
    return Operand(Vector(vector.type.element, order.type.lanes), (name,))


def _at_least(builder: Builder, less_than: str, vector: Operand, floor: Operand) -> Operand:
    is_less = f"<{vector.type.lanes} x i1> {_combine(builder, less_than, vector, floor).parts[0]}"
    return Operand(vector.type, (builder.emit(f"select {is_less}, {typed(floor)[0]}, {typed(vector)[0]}"),))


def _access(builder: Builder, buffer: Operand, index: Operand) -> str:
    address = memory.element_address(builder, buffer, ssa_index(builder, index))
    return f"ptr {address}, align 1, {memory.alias_tag(builder, memory.element_layout(buffer.type.cls))}"


@intrinsic(primitives.load_vector)
def _load(builder: Builder, buffer: Operand, index: Operand, lanes: Operand) -> Operand:
    kind = Vector(memory.element_layout(buffer.type.cls), known_value(lanes.type))
    return Operand(kind, (builder.emit(f"load {kind.parts[0]}, {_access(builder, buffer, index)}"),))


@intrinsic(primitives.store_vector)
def _store(builder: Builder, buffer: Operand, index: Operand, vector: Operand) -> Operand:
    memory.note_write(builder, buffer.type)
    builder.emit_void(f"store {typed(vector)[0]}, {_access(builder, buffer, index)}")
    return NONE


@intrinsic(primitives.add_vectors)
def _add(builder: Builder, left: Operand, right: Operand) -> Operand:
    return _combine(builder, "fadd" if left.type.element == "float" else "add", left, right)


@intrinsic(primitives.scale_vector)
def _scale(builder: Builder, vector: Operand, factor: Operand) -> Operand:
    single = Operand(Vector("float", 1), (builder.emit(f"bitcast {typed(factor)[0]} to <1 x float>"),))
    return _combine(builder, "fmul", vector, _shuffle(builder, single, [0] * vector.type.lanes))


@intrinsic(primitives.rectify_vector)
def _rectify(builder: Builder, vector: Operand) -> Operand:
    return _at_least(builder, "fcmp olt", vector, Operand(vector.type, ("zeroinitializer",)))


@intrinsic(primitives.larger_magnitudes)
def _larger_magnitudes(builder: Builder, left: Operand, right: Operand) -> Operand:
    # Without their signs, floats are in the order of their bits, and NaN comes last.
    unsigned = _literal("i32", [2**31 - 1] * left.type.lanes)
    one, other = (_combine(builder, "and", _cast(builder, "bitcast", side, "i32"), unsigned) for side in (left, right))
    return _cast(builder, "bitcast", _at_least(builder, "icmp ult", one, other), "float")


@intrinsic(primitives.largest_lane)
def _largest_lane(builder: Builder, magnitudes: Operand) -> Operand:
    (bits,) = typed(_cast(builder, "bitcast", magnitudes, "i32"))
    largest = builder.emit(f"call i32 @llvm.vector.reduce.umax.v{magnitudes.type.lanes}i32({bits})")
    return Operand(Scalar(np.float32), (builder.emit(f"bitcast i32 {largest} to float"),))


@intrinsic(primitives.convert_vector)
def _convert(builder: Builder, vector: Operand, cls: Operand) -> Operand:
    if known_value(cls.type) is np.float32:
        return _cast(builder, "sitofp", vector, "float")
    rounded = _combine(builder, "fadd", vector, _literal("float", [_ROUNDER] * vector.type.lanes))
    return _cast(builder, "trunc", _cast(builder, "bitcast", rounded, "i32"), "i16")


@intrinsic(primitives.multiply_pairs)
def _multiply_pairs(builder: Builder, pairs: Operand, pair: Operand) -> Operand:
    """LLVM knows this pattern for one instruction on x86, which is `pmaddwd`, or with VNNI `vpdpwssd`."""
    lanes = range(pairs.type.lanes)
    repeated = _shuffle(builder, pair, (lane % 2 for lane in lanes))
    products = _combine(builder, "mul", *(_cast(builder, "sext", each, "i32") for each in (pairs, repeated)))
    return _combine(builder, "add", _shuffle(builder, products, lanes[::2]), _shuffle(builder, products, lanes[1::2]))
