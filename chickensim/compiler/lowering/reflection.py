"""The builtins that ask about types and names, and so are answered while compiling."""

import operator
import typing
from collections.abc import Iterator, Sequence
from types import UnionType
from typing import Any

from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.frontend.source import MISSING, class_member, fields_of, resolve_name
from chickensim.compiler.lowering import memory, numbers, operators, outside_variables
from chickensim.compiler.lowering.attributes import get_attribute, set_attribute, set_field
from chickensim.compiler.lowering.builder import Builder, aggregate
from chickensim.compiler.lowering.calls import intrinsic, known_value
from chickensim.compiler.lowering.classes import SomeIterator, describe, own_class, python_class
from chickensim.compiler.lowering.constants import is_plain_instance
from chickensim.compiler.lowering.functions import call_runtime
from chickensim.compiler.lowering.program import Unsupported
from chickensim.compiler.lowering.types import (
    NONE,
    Const,
    Opaque,
    Operand,
    Record,
    Type,
    is_fixed_tuple,
    known,
    members_of,
)
from chickensim.compiler.lowering.variables import read_variable
from chickensim.compiler.runtime import ranges, sequences
from chickensim.compiler.runtime.primitives import Super


def _flattened(classes: Any) -> Iterator[Any]:
    if isinstance(classes, tuple | UnionType):
        for part in classes if isinstance(classes, tuple) else typing.get_args(classes):
            yield from _flattened(part)
    else:
        yield classes


def instances_among(builder: Builder, members: Sequence[Type], classes: Operand) -> list[Type]:
    """Those members of a union that are instances of some classes. The runtime can also ask for its own classes."""
    wanted = tuple(_flattened(known_value(classes.type)))

    def is_instance(kind: Type) -> bool:
        cls = python_class(kind)
        if kind is Opaque(Exception) or (
            cls is SomeIterator and builder.is_authored and any(hasattr(each, "__next__") for each in wanted)
        ):
            raise Unsupported(f"the exact class of {describe(kind)} is not known to compiled code")
        try:
            return issubclass(cls, wanted) or (not builder.is_authored and issubclass(own_class(kind), wanted))
        except TypeError as error:
            raise Unsupported(str(error)) from None

    return [member for member in members if is_instance(member)]


@intrinsic(isinstance)
def _isinstance(builder: Builder, value: Operand, classes: Operand) -> Operand:
    return builder.split(
        classes, lambda each: builder.is_among(value, instances_among(builder, members_of(value.type), each))
    )


@intrinsic(type)
def _type(builder: Builder, value: Operand) -> Operand:
    def of(each: Operand) -> Operand:
        if python_class(each.type) in (SomeIterator, Exception) and builder.is_authored:
            raise Unsupported(f"the exact class of {describe(each.type)} is not known to compiled code")
        return known(python_class(each.type))

    return builder.split(value, of)


@intrinsic(len)
def _len(builder: Builder, value: Operand) -> Operand:
    def of(each: Operand) -> Operand:
        if is_fixed_tuple(each.type) and each.type.constructor.__len__ is tuple.__len__:
            return known(len(each.type.fields))
        if operators.is_foldable(each.type):
            return operators.folded(builder, len, each.type.value)
        size = operators.call_special(builder, "__len__", each)
        return call_runtime(builder, sequences.checked_length, size) if is_authored(own_class(each.type)) else size

    return builder.split(value, of)


@intrinsic(bool, operator.truth)
def _bool(builder: Builder, value: Operand = NONE) -> Operand:
    return operators.truth(builder, value)


@intrinsic(abs, operator.abs)
def _abs(builder: Builder, value: Operand) -> Operand:
    return operators.unary(builder, abs, value)


@intrinsic(range)
def _range(builder: Builder, first: Operand, stop: Operand | None = None, step: Operand | None = None) -> Operand:
    given = [first, stop, step or known(1)] if stop else [known(0), first, known(1)]
    limits = [operators.as_index(builder, limit) for limit in given]
    if limits[2].type is not Const(1):
        call_runtime(builder, ranges.check_range, *limits)
    if limits[2].type is Const(0):
        builder.fail("a range's step is zero", ValueError)
    return aggregate(ranges.Range, limits)


@intrinsic(slice)
def _slice(builder: Builder, first: Operand, stop: Operand | None = None, step: Operand = NONE) -> Operand:
    return aggregate(ranges.Slice, [first, stop, step] if stop else [NONE, first, NONE])


@intrinsic(super)
def _super(builder: Builder, cls: Operand | None = None, receiver: Operand | None = None) -> Operand:
    routine = builder.routine
    if cls is None and routine.scope.parent is None and routine.scope.parameters:
        cls = known(resolve_name(routine.function, "__class__"))
        receiver = read_variable(builder, routine.scope.parameters[0].arg)
    if cls is None or receiver is None or not isinstance(known_value(cls.type), type):
        raise Unsupported("super() does not compile here")
    return aggregate(Super, [cls, receiver])


def _name(name: Operand) -> str:
    text = known_value(name.type)
    if type(text) is not str:
        raise Unsupported("an attribute's name must be a string")
    return text


@intrinsic(hasattr)
def _hasattr(builder: Builder, owner: Operand, name: Operand) -> Operand:
    def of(each: Operand) -> Operand:
        kind, text = each.type, _name(name)
        member = class_member(python_class(kind), text)
        is_uncertain = isinstance(member, property) and is_authored(member.fget)
        if is_uncertain or python_class(kind) in (SomeIterator, Exception) or hasattr(own_class(kind), "__getattr__"):
            raise Unsupported(f"whether {describe(kind)} has '{text}' is not known to compiled code")
        if isinstance(kind, Record) and memory.tracks_presence(kind.cls):
            is_in_class = member is not MISSING and type(member).__name__ != "member_descriptor"
            return known(True) if is_in_class else memory.has_field(builder, each, text)
        holder = outside_variables.holder_of_attribute(getattr(kind, "value", None), text)
        if cell := outside_variables.cell_of(builder, holder, text):
            return memory.has_field(builder, cell, "content")
        if isinstance(kind, Const) and own_class(kind) is python_class(kind):
            return known(
                text in fields_of(kind.value)
                if is_plain_instance(kind.value) and member is MISSING
                else hasattr(kind.value, text)
            )
        return known(member is not MISSING)

    return builder.split(owner, of)


@intrinsic(getattr)
def _getattr(builder: Builder, owner: Operand, name: Operand, default: Operand | None = None) -> Operand:
    def of(each: Operand, name: Operand) -> Operand:
        is_there = _hasattr(builder, each, name) if default else known(True)
        return builder.if_else(is_there, lambda: get_attribute(builder, each, _name(name)), lambda: default or NONE)

    # A name that is chosen in play is compared with each one that it is likely to be.
    def among(each: Operand, names: list[str]) -> Operand:
        if not names:
            raise Unsupported("this name of an attribute is not known to compiled code")
        first = known(names[0])
        is_first = operators.truth(builder, operators.binary(builder, operator.eq, name, first))
        return builder.if_else(is_first, lambda: of(each, first), lambda: among(each, names[1:]))

    if isinstance(name.type, Const):
        return builder.split(owner, lambda each: of(each, operators.enum_value(name)))
    return builder.split(owner, lambda each: among(each, _likely_names(builder, each.type)))


def _likely_names(builder: Builder, kind: Type) -> list[str]:
    """The attributes that a name which is chosen in play may stand for."""
    cls = python_class(kind)
    declared = {*getattr(cls, "_fields", ()), *getattr(cls, "__dataclass_fields__", ())}
    own = memory.field_names(builder, kind) if isinstance(kind, Record) else fields_of(getattr(kind, "value", None))
    return sorted(declared | builder.program.capture.strings & {*dir(cls), *own})


@intrinsic(issubclass)
def _issubclass(builder: Builder, cls: Operand, classes: Operand) -> Operand:
    def of(each: Operand, wanted: Operand) -> Operand:
        return operators.folded(builder, issubclass, known_value(each.type), known_value(wanted.type))

    return builder.split_all([cls, classes], of)


@intrinsic(setattr)
def _setattr(builder: Builder, owner: Operand, name: Operand, value: Operand) -> Operand:
    return set_attribute(builder, owner, _name(name), value)


@intrinsic(object.__setattr__)
def _set_field(builder: Builder, owner: Operand, name: Operand, value: Operand) -> Operand:
    def assign(each: Operand) -> Operand:
        set_field(builder, each, _name(name), value)
        return NONE

    return builder.split(owner, assign)


@intrinsic(callable)
def _callable(builder: Builder, value: Operand) -> Operand:
    chosen = [kind for kind in members_of(value.type) if class_member(python_class(kind), "__call__") is not MISSING]
    return builder.is_among(value, chosen)


@intrinsic(operator.index)
def _index(builder: Builder, value: Operand) -> Operand:
    return operators.as_index(builder, value)


@intrinsic(operator.not_)
def _not(builder: Builder, value: Operand) -> Operand:
    return numbers.negation(builder, operators.truth(builder, value))


def _define_operators() -> None:
    names = "add sub mul truediv floordiv mod pow matmul lshift rshift and_ or_ xor eq ne lt le gt ge"
    for name in names.split():
        intrinsic(getattr(operator, name))(_binary(getattr(operator, name)))
    for operation in (operator.neg, operator.pos, operator.invert):
        intrinsic(operation)(_unary(operation))


def _binary(operation: Any) -> Any:
    return lambda builder, left, right: operators.binary(builder, operation, left, right)


def _unary(operation: Any) -> Any:
    return lambda builder, value: operators.unary(builder, operation, value)


_define_operators()
