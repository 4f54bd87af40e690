"""Truth, operators and subscripts. Numbers and fixed tuples get instructions, and all else its special methods."""

import enum
import operator
from types import FunctionType, UnionType
from typing import Any

import numpy as np

from chickensim.bot.sequences import Walk
from chickensim.compiler.frontend.source import MISSING
from chickensim.compiler.lowering import engine, numbers
from chickensim.compiler.lowering.builder import Builder, aggregate, typed
from chickensim.compiler.lowering.classes import describe, find_member, has_special_methods, own_class, python_class
from chickensim.compiler.lowering.constants import constant
from chickensim.compiler.lowering.functions import call_runtime
from chickensim.compiler.lowering.numbers import Operation
from chickensim.compiler.lowering.program import Unsupported
from chickensim.compiler.lowering.types import (
    BOOL,
    BOOLS,
    INTEGERS,
    NUMBERS,
    Const,
    Generator,
    Mask,
    Opaque,
    Operand,
    Record,
    Type,
    fields_in,
    is_fixed_tuple,
    known,
    scalar_class,
)
from chickensim.compiler.runtime import arithmetic, sequences
from chickensim.tiles import Move, Tile

COMPARISONS = {
    operator.eq: "eq",
    operator.ne: "ne",
    operator.lt: "gt",
    operator.le: "ge",
    operator.gt: "lt",
    operator.ge: "le",
}  # each with its reflection
_IN_THE_RUNTIME = {
    operator.pow: arithmetic.power,
    operator.floordiv: arithmetic.floor_quotient,
    operator.mod: arithmetic.remainder,
}
_LONGEST_STRING = 1000
_LONGEST_JOINED_TUPLE = 64
_SHORTEST_JOINED_TUPLE = 4


def is_foldable(kind: Type) -> bool:
    """Whether a value is known, and Python can be asked now what an operation on it gives."""
    if not isinstance(kind, Const):
        return False
    value = kind.value
    if isinstance(value, enum.Enum):
        return not has_special_methods(type(value))
    return kind.is_scalar or kind.is_too_large or value is None or isinstance(value, type | UnionType | np.dtype)


def folded(builder: Builder, function: Any, *arguments: Any) -> Operand:
    """Have Python work an operation out now. If it raises, so does the compiled code at this point."""
    try:
        result = function(*arguments)
    except Exception as error:
        builder.fail(f"it raises {type(error).__name__}: {error}", type(error))
    if isinstance(result, list | dict | set) or (isinstance(result, str) and len(result) > _LONGEST_STRING):
        raise Unsupported(f"{function.__name__}() does not compile")
    return constant(builder, result)


def enum_value(value: Operand) -> Operand:
    """The number or string that a member of an IntEnum or a StrEnum is."""
    member = getattr(value.type, "value", None)
    is_mixed = (
        isinstance(member, enum.Enum) and isinstance(member, int | float | str) and not isinstance(member, enum.Flag)
    )
    return known(member._value_) if is_mixed and is_foldable(value.type) else value  # type: ignore[union-attr]


def as_index(builder: Builder, value: Operand) -> Operand:
    def convert(each: Operand) -> Operand:
        each = enum_value(each)
        if scalar_class(each.type) not in (bool, *INTEGERS):
            raise Unsupported(f"{describe(each.type)} is used as an integer")
        return known(int(each.type.value)) if isinstance(each.type, Const) else numbers.cast(builder, each, int)

    return builder.split(value, convert)


def try_special(builder: Builder, name: str, owner: Operand, *arguments: Operand) -> Operand | None:
    """Call a special method of a value that has a single type. None if it has no such method."""
    member = find_member(builder, owner.type, name)
    if member is MISSING:
        return None
    if not isinstance(member, FunctionType):
        raise Unsupported(f"{name} of {describe(owner.type)} does not compile")
    return call_runtime(builder, member, owner, *arguments)


def truth(builder: Builder, value: Operand) -> Operand:
    return builder.split(value, lambda each: _truth(builder, each))


def _truth(builder: Builder, value: Operand) -> Operand:
    kind = value.type
    if is_foldable(kind):
        return known(bool(kind.value))
    if scalar_class(kind) in NUMBERS:
        return numbers.is_true(builder, value)
    if isinstance(kind, Mask) or scalar_class(kind) is str:
        return Operand(BOOL, (builder.emit(f"icmp ne {typed(value)[0]}, 0"),))
    if is_fixed_tuple(kind) and kind.constructor is tuple:
        return known(bool(kind.fields))
    if isinstance(kind, Opaque):
        raise Unsupported(f"the content of this {describe(kind)} is not known to compiled code")
    if answer := try_special(builder, "__bool__", value):
        return builder.split(answer, _strictly_bool)
    size = try_special(builder, "__len__", value)
    return truth(builder, call_runtime(builder, sequences.checked_length, size)) if size else known(True)


def _strictly_bool(answer: Operand) -> Operand:
    if scalar_class(answer.type) is not bool:
        raise Unsupported("__bool__ must return a bool")
    return answer


def unary(builder: Builder, operation: Operation, value: Operand) -> Operand:
    def apply(each: Operand) -> Operand:
        if is_foldable(each.type):
            return folded(builder, operation, each.type.value)
        if scalar_class(each.type) in NUMBERS:
            return numbers.unary(builder, operation, each)
        if isinstance(each.type, Mask) and operation is operator.invert:
            return Operand(each.type, (builder.emit(f"xor {typed(each)[0]}, -1"),))
        if result := try_special(builder, f"__{operation.__name__}__", each):
            return result
        raise Unsupported(f"{operation.__name__} of {describe(each.type)} does not compile")

    return builder.split(value, apply)


def binary(builder: Builder, operation: Operation, left: Operand, right: Operand, in_place: bool = False) -> Operand:
    """An arithmetic operator, or a comparison."""
    return builder.split_all([left, right], lambda one, other: _binary(builder, operation, one, other, in_place))


def _binary(builder: Builder, operation: Operation, left: Operand, right: Operand, in_place: bool) -> Operand:
    """An operator on two single types: folded if both are known, an instruction for numbers, and otherwise a method."""
    if (
        is_foldable(left.type)
        and is_foldable(right.type)
        and not _may_be_huge(operation, left.type.value, right.type.value)
    ):
        return folded(builder, operation, left.type.value, right.type.value)
    left, right = enum_value(left), enum_value(right)
    classes = scalar_class(left.type), scalar_class(right.type)
    if isinstance(left.type, Mask) or isinstance(right.type, Mask):
        return engine.on_masks(builder, operation, left, right)
    if classes[0] in NUMBERS and classes[1] in NUMBERS:
        if operation in COMPARISONS:
            return numbers.comparison(builder, operation, left, right)
        return numbers.arithmetic(builder, operation, left, right) or call_runtime(
            builder, _IN_THE_RUNTIME[operation], left, right
        )
    if classes == (str, str) and operation in (operator.eq, operator.ne):
        names = (numbers.ssa_name(builder, side) for side in (left, right))
        return Operand(BOOL, (builder.emit(f"icmp {operation.__name__} i64 {', '.join(names)}"),))
    if operation is operator.add and _join_as_fixed(builder, left.type, right.type):
        return aggregate(tuple, [*fields_in(left), *fields_in(right)])
    _check_operands(operation, left.type, right.type)
    return _by_methods(builder, operation, left, right, in_place)


def _may_be_huge(operation: Operation, left: Any, right: Any) -> bool:
    """Whether folding could take very long, as `9 ** 9 ** 9` would, on a line that may never run."""
    sizes = [abs(side) for side in (left, right) if type(side) is int]
    if operation is operator.mul:
        return str in (type(left), type(right)) and max(sizes, default=0) > _LONGEST_STRING
    return operation in (operator.pow, operator.lshift) and len(sizes) == 2 and sizes[1] > _LONGEST_STRING


def _join_as_fixed(builder: Builder, left: Any, right: Any) -> bool:
    """An author who adds a short tuple to another is likely to go on doing so, which would make types without end."""
    if not all(is_fixed_tuple(side) and side.constructor is tuple for side in (left, right)):
        return False
    sizes = len(left.fields), len(right.fields)
    return not builder.is_authored or (min(sizes) >= _SHORTEST_JOINED_TUPLE and sum(sizes) <= _LONGEST_JOINED_TUPLE)


def _check_operands(operation: Operation, left: Type, right: Type) -> None:
    """Refuse the pairs for which trying their methods in the usual order might not give Python's answer."""
    one, other = python_class(left), python_class(right)
    for cls, partner in ((one, other), (other, one)):
        repeats = operation is operator.mul and cls in INTEGERS and issubclass(partner, list | tuple)
        is_single = issubclass(partner, np.ndarray | Tile | Move | type(None))
        if issubclass(cls, np.generic) and not (repeats or is_single or (partner is str and operation in COMPARISONS)):
            raise Unsupported(f"NumPy's {cls.__name__} with {partner.__name__} does not compile")
    if any(isinstance(side, Const) and side.is_too_large for side in (left, right)):
        raise Unsupported(numbers.TOO_LARGE)
    if any(isinstance(side, Opaque) and side.cls is not str for side in (left, right)):
        raise Unsupported(f"{describe(left)} with {describe(right)} does not compile")
    if other is not one and issubclass(other, one) and has_special_methods(other):
        raise Unsupported(f"an operator between {one.__name__} and its subclass does not compile")


def _by_methods(builder: Builder, operation: Operation, left: Operand, right: Operand, in_place: bool) -> Operand:
    """Python's protocol for an operator: the method in place, the left operand's, and the right one's reflection.

    `NotImplemented` is a constant, so the choice among them is mostly made while compiling.
    """
    name = operation.__name__.rstrip("_")
    attempts = [(f"i{name}", left, right)] * in_place + [(name, left, right)]
    if operation in COMPARISONS:
        attempts.append((COMPARISONS[operation], right, left))
    elif own_class(left.type) is not own_class(right.type):
        attempts.append((f"r{name}", right, left))

    def attempt(number: int) -> Operand:
        if number == len(attempts):
            if operation not in (operator.eq, operator.ne):
                raise Unsupported(f"{name} of {describe(left.type)} and {describe(right.type)} does not compile")
            same = _identity(builder, left, right)
            return same if operation is operator.eq else numbers.negation(builder, same)
        method, owner, other = attempts[number]
        result = try_special(builder, f"__{method}__", owner, other)
        is_inverted = result is None and method == "ne"
        if is_inverted:
            result = try_special(builder, "__eq__", owner, other)

        def or_next(each: Operand) -> Operand:
            if each.type is Const(NotImplemented):
                return attempt(number + 1)
            return numbers.negation(builder, truth(builder, each)) if is_inverted else each

        return builder.split(result or known(NotImplemented), or_next)

    return attempt(0)


def identity(builder: Builder, left: Operand, right: Operand) -> Operand:
    """`left is right`."""
    return builder.split_all([left, right], lambda one, other: _identity(builder, one, other))


def _identity(builder: Builder, left: Operand, right: Operand) -> Operand:
    """`left is right`, for two single types. Numbers, strings and tuples have no address, and are handed back."""
    cls = python_class(left.type)
    if cls is not python_class(right.type):
        return known(False)
    if cls in BOOLS:
        return truth(builder, numbers.comparison(builder, operator.eq, left, right))
    if cls in (Tile, Move):
        # Plain Python makes each of them once.
        return binary(builder, operator.eq, left, right)
    if cls is str and any(isinstance(side.type, Opaque) for side in (left, right)):
        raise Unsupported("comparing a string that was put together in play does not compile")
    has_address = [isinstance(side.type, Record | Generator) for side in (left, right)]
    is_named = [isinstance(side.type, Const) and not side.type.is_scalar for side in (left, right)]
    if cls is frozenset or not all(map(max, has_address, is_named)):
        raise Unsupported(f"whether two of {describe(left.type)} are the same object is not known to compiled code")
    if all(has_address) and left.type is right.type:
        return Operand(BOOL, (builder.emit(f"icmp eq ptr {left.parts[0]}, {right.parts[0]}"),))
    # Objects from different allocation sites are never the same, and equal constants are the same type.
    return known(left.type is right.type)


def contains(builder: Builder, container: Operand, item: Operand) -> Operand:
    def test(each: Operand) -> Operand:
        if is_foldable(each.type) and is_foldable(item.type):
            return folded(builder, operator.contains, each.type.value, item.type.value)
        is_number = scalar_class(item.type) in (bool, int)
        if issubclass(own_class(each.type), Walk) and not is_number:
            return call_runtime(builder, sequences.holds, each, item)
        return truth(
            builder,
            try_special(builder, "__contains__", each, item) or call_runtime(builder, sequences.holds, each, item),
        )

    return builder.split(container, test)


def call_special(builder: Builder, name: str, owner: Operand, *arguments: Operand) -> Operand:
    def call(each: Operand) -> Operand:
        if result := try_special(builder, name, each, *arguments):
            return result
        raise Unsupported(f"{describe(each.type)} has no compiled {name}")

    return builder.split(owner, call)
