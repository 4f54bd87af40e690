"""Arithmetic on Python's and NumPy's numbers. Whatever would not fit in 64 bits, or in its dtype, is handed back."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from chickensim.compiler.frontend.origin import Origin
from chickensim.compiler.lowering.builder import Builder
from chickensim.compiler.lowering.program import Unsupported, assume
from chickensim.compiler.lowering.types import BOOL, BOOLS, FLOATS, INTEGERS, Const, Operand, Scalar, scalar_class

Operation = Callable[..., Any]

TOO_LARGE = "an integer is too large for 64 bits"
_LARGEST_EXACT = 2**53
_CHECKED = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_BITWISE = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}
_ON_BOOLS = _BITWISE | {operator.add: "or", operator.mul: "and"}
_ON_FLOATS = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul", operator.truediv: "fdiv"}
_PREDICATES = {
    operator.eq: ("eq", "oeq"),
    operator.ne: ("ne", "une"),
    operator.lt: ("slt", "olt"),
    operator.le: ("sle", "ole"),
    operator.gt: ("sgt", "ogt"),
    operator.ge: ("sge", "oge"),
}


@functools.cache
def result_class(operation: Operation, *classes: Any) -> type:
    """Python and NumPy are asked, so that the rules of promotion are those of the versions at hand."""
    if any(issubclass(cls, np.generic) for cls in classes):
        assume("dtypes")
    try:
        cls = type(operation(*(cls(1) for cls in classes)))
    except TypeError as error:
        raise Unsupported(str(error)) from None
    if cls not in (*BOOLS, *INTEGERS, *FLOATS):
        raise Unsupported(f"{cls.__name__} does not compile")
    return cls


def class_of(number: Operand) -> Any:
    return scalar_class(number.type)


def ssa_name(builder: Builder, number: Operand) -> str:
    """The register or the literal that holds a number."""
    return builder.convert(number, Scalar(class_of(number))).parts[0]


def is_true(builder: Builder, number: Operand) -> Operand:
    return cast(builder, number, bool)


def cast(builder: Builder, number: Operand, cls: type) -> Operand:
    """`cls(number)`."""
    source, name = class_of(number), ssa_name(builder, number)
    part, wanted = Scalar(source).parts[0], Scalar(cls).parts[0]
    if cls in BOOLS and source not in BOOLS:
        name = builder.emit(f"fcmp une {part} {name}, 0.0" if source in FLOATS else f"icmp ne i64 {name}, 0")
    elif cls in INTEGERS and source is not cls:
        name = _to_integer(builder, source, name)
        _guard_fits(builder, name, cls)
    elif cls in FLOATS and source in BOOLS:
        name = _truth_as_float(builder, name, wanted)
    elif cls in FLOATS and source in INTEGERS:
        if wanted == "float":
            builder.guard(_is_exact(builder, name), "a large integer is rounded to float32")
        name = builder.emit(f"sitofp i64 {name} to {wanted}")
    elif part != wanted:
        name = builder.emit(f"{'fpext' if wanted == 'double' else 'fptrunc'} {part} {name} to {wanted}")
    return Operand(Scalar(cls), (name,))


def _to_integer(builder: Builder, source: type, name: str) -> str:
    part = Scalar(source).parts[0]
    if source in FLOATS:
        size = builder.emit(f"call {part} @llvm.fabs.{'f64' if part == 'double' else 'f32'}({part} {name})")
        fits = builder.emit(f"fcmp olt {part} {size}, {builder.literal(2.0**63, part)}")
        builder.guard(fits, "a float is too large for an integer, or is not a number")
        return builder.emit(f"fptosi {part} {name} to i64")
    return builder.emit(f"zext i1 {name} to i64") if source in BOOLS else name


def _truth_as_float(builder: Builder, name: str, part: str) -> str:
    """From a table that LLVM cannot see into. It would turn `weight * condition` into a branch."""
    table = f"@truths.{part}"
    builder.program.globals[table] = f"{table} = weak global [2 x {part}] [{part} 0.0, {part} 1.0]"
    address = builder.emit(f"getelementptr inbounds {part}, ptr {table}, i64 {builder.emit(f'zext i1 {name} to i64')}")
    return builder.emit(f"load {part}, ptr {address}, !invariant.load {builder.program.metadata('!{}')}")


def _is_within(builder: Builder, name: str, least: int, most: int) -> str:
    """Whether `least <= number <= most`. One unsigned comparison tests both ends."""
    return builder.emit(f"icmp ule i64 {builder.emit(f'sub i64 {name}, {least}')}, {most - least}")


def _is_exact(builder: Builder, name: str) -> str:
    """Whether an integer is small enough that a double holds it exactly."""
    return _is_within(builder, name, -_LARGEST_EXACT, _LARGEST_EXACT)


def _guard_fits(builder: Builder, name: str, cls: Any) -> None:
    if cls not in (int, np.int64):
        limits = np.iinfo(cls)
        builder.guard(_is_within(builder, name, limits.min, limits.max), f"a number does not fit in {cls.__name__}")


def arithmetic(builder: Builder, operation: Operation, left: Operand, right: Operand) -> Operand | None:
    """None for the operations that the runtime works out: powers, and the floor division of floats."""
    if operation is operator.pow:
        return None
    cls = result_class(operation, class_of(left), class_of(right))
    if cls in FLOATS and operation not in _ON_FLOATS:
        return None
    if operation is operator.truediv:
        _check_division(builder, cls, left, right)
    one, other = (cast(builder, side, cls).parts[0] for side in (left, right))
    if cls in INTEGERS:
        name = _on_integers(builder, operation, one, other, cls)
        _guard_fits(builder, name, cls)
    else:
        instruction = (_ON_FLOATS if cls in FLOATS else _ON_BOOLS)[operation]
        name = builder.emit(f"{instruction} {Scalar(cls).parts[0]} {one}, {other}")
    return Operand(Scalar(cls), (name,))


def _check_division(builder: Builder, cls: type, left: Operand, right: Operand) -> None:
    """Python divides two integers exactly and rounds once. Dividing them as doubles agrees only if both fit."""
    if cls is float:
        builder.guard(is_true(builder, right).parts[0], "it divides by zero", ZeroDivisionError)
    if class_of(left) not in FLOATS and class_of(right) not in FLOATS:
        for side in (left, right):
            name = cast(builder, side, int).parts[0]
            builder.guard(_is_exact(builder, name), "it divides integers that are too large for a float")


def _on_integers(builder: Builder, operation: Operation, one: str, other: str, cls: type) -> str:
    # The engine's own numbers are known to be small, and its divisors not to be zero.
    is_checked = builder.origin is not Origin.ENGINE
    if operation in _BITWISE or (operation in _CHECKED and not is_checked):
        return builder.emit(f"{(_BITWISE | _CHECKED)[operation]} i64 {one}, {other}")
    if operation in _CHECKED:
        pair = builder.emit(f"call {{i64, i1}} @llvm.s{_CHECKED[operation]}.with.overflow.i64(i64 {one}, i64 {other})")
        overflows = builder.emit(f"extractvalue {{i64, i1}} {pair}, 1")
        builder.guard(builder.emit(f"xor i1 {overflows}, true"), TOO_LARGE)
        return builder.emit(f"extractvalue {{i64, i1}} {pair}, 0")
    if operation in (operator.floordiv, operator.mod):
        if is_checked:
            # NumPy only warns, so for its integers this is a hand-back that nothing can catch.
            exception = ZeroDivisionError if cls is int else None
            builder.guard(builder.emit(f"icmp ne i64 {other}, 0"), "it divides by zero", exception)
            usual = builder.emit(f"icmp ne i64 {one}, {-(2**63)}"), builder.emit(f"icmp ne i64 {other}, -1")
            builder.guard(builder.emit(f"or i1 {usual[0]}, {usual[1]}"), TOO_LARGE)
        return _floor_division(builder, operation, one, other)
    if is_checked:
        most = 63 if cls is int else np.iinfo(cls).bits - 1
        builder.guard(_is_within(builder, other, 0, most), "it shifts by a negative number, or too far")
    if operation is operator.rshift:
        return builder.emit(f"ashr i64 {one}, {other}")
    shifted = builder.emit(f"shl i64 {one}, {other}")
    if is_checked:
        builder.guard(builder.emit(f"icmp eq i64 {builder.emit(f'ashr i64 {shifted}, {other}')}, {one}"), TOO_LARGE)
    return shifted


def _floor_division(builder: Builder, operation: Operation, one: str, other: str) -> str:
    """`//` or `%`. LLVM rounds towards zero and Python downwards, which differ if the signs do."""
    if other.isdigit() and int(other).bit_count() == 1:
        if operation is operator.mod:
            return builder.emit(f"and i64 {one}, {int(other) - 1}")
        return builder.emit(f"ashr i64 {one}, {int(other).bit_length() - 1}")
    rest = builder.emit(f"srem i64 {one}, {other}")
    signs_differ = builder.emit(f"icmp slt i64 {builder.emit(f'xor i64 {rest}, {other}')}, 0")
    is_rounded_up = builder.emit(f"and i1 {signs_differ}, {builder.emit(f'icmp ne i64 {rest}, 0')}")
    if operation is operator.mod:
        return builder.emit(f"add i64 {rest}, {builder.emit(f'select i1 {is_rounded_up}, i64 {other}, i64 0')}")
    quotient = builder.emit(f"sdiv i64 {one}, {other}")
    return builder.emit(f"sub i64 {quotient}, {builder.emit(f'zext i1 {is_rounded_up} to i64')}")


def comparison(builder: Builder, operation: Operation, left: Operand, right: Operand) -> Operand:
    classes = class_of(left), class_of(right)
    on_integers, on_floats = _PREDICATES[operation]
    result = Scalar(result_class(operation, *classes))
    if classes[0] not in FLOATS and classes[1] not in FLOATS:
        one, other = (cast(builder, side, int).parts[0] for side in (left, right))
        return Operand(result, (builder.emit(f"icmp {on_integers} i64 {one}, {other}"),))
    # Python compares an integer with a float exactly, but here the integer is rounded first.
    common = result_class(operator.add, *classes)
    part = Scalar(common).parts[0]
    one, other = (cast(builder, side, common).parts[0] for side in (left, right))
    for side in (left, right):
        if class_of(side) in INTEGERS:
            # Rounding keeps the order, so only a tie can be wrong.
            is_exact = _is_exact(builder, cast(builder, side, int).parts[0])
            is_clear = builder.emit(f"or i1 {is_exact}, {builder.emit(f'fcmp une {part} {one}, {other}')}")
            builder.guard(is_clear, "it compares a float with an integer that is too large for one")
    return Operand(result, (builder.emit(f"fcmp {on_floats} {part} {one}, {other}"),))


def unary(builder: Builder, operation: Operation, number: Operand) -> Operand:
    """`-`, `+`, `~` or `abs`."""
    cls = result_class(operation, class_of(number))
    kind, (name,) = number = cast(builder, number, cls)
    part = kind.parts[0]
    if operation is operator.pos or (operation is abs and cls in BOOLS):
        return number
    if operation is operator.invert:
        ones = np.iinfo(cls).max if issubclass(cls, np.unsignedinteger) else -1
        return Operand(kind, (builder.emit(f"xor {part} {name}, {ones}"),))
    if cls in FLOATS:
        magnitude = f"call {part} @llvm.fabs.{'f64' if part == 'double' else 'f32'}({part} {name})"
        return Operand(kind, (builder.emit(magnitude if operation is abs else f"fneg {part} {name}"),))
    negated = _on_integers(builder, operator.sub, "0", name, cls)
    if operation is abs:
        negated = builder.emit(f"call i64 @llvm.smax.i64(i64 {name}, i64 {negated})")
    _guard_fits(builder, negated, cls)
    return Operand(kind, (negated,))


def negation(builder: Builder, condition: Operand) -> Operand:
    if isinstance(condition.type, Const):
        return Operand(Const(not condition.type.value))
    return Operand(BOOL, (builder.emit(f"xor i1 {condition.parts[0]}, true"),))
