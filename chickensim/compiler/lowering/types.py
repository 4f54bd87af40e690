"""The types of compiled values.

A value is never boxed. It is a few LLVM scalars, its `parts`, which travel side by side in registers. Types form a
lattice: a constant lies below the scalar of its class, and each type lies below the unions that hold it.
"""

from __future__ import annotations

import collections
import itertools
import weakref
from collections.abc import Hashable, Iterable
from types import BuiltinMethodType, UnionType
from typing import Any, ClassVar, NamedTuple

import numpy as np

WORD = "i64"
POINTER = "ptr"
TAG = "i32"

INTEGERS = (int, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32)
BOOLS = (bool, np.bool_)
FLOATS = (float, np.float64, np.float32)
NUMBERS = (*BOOLS, *INTEGERS, *FLOATS)

# A narrow NumPy integer takes a whole word in a register. A string is its number in the program's table.
_SCALAR_PARTS: dict[type, str] = {
    **dict.fromkeys(BOOLS, "i1"),
    **dict.fromkeys((*INTEGERS, str), WORD),
    **{float: "double", np.float64: "double", np.float32: "float"},
}


class _Interned(type):
    """Makes equal types the same object, so that they can be compared with `is` and hashed cheaply."""

    _made: ClassVar[weakref.WeakValueDictionary[Hashable, Any]] = weakref.WeakValueDictionary()
    _serials = itertools.count()

    def __call__(cls: Any, *fields: Any) -> Any:
        key = (cls, cls.identity(*fields))
        made = cls._made.get(key)
        if made is None:
            made = cls._made[key] = super().__call__(*fields)
            # Unions sort their members by this, so that the same members always make the same union.
            made.serial = next(cls._serials)
        return made


class Type(metaclass=_Interned):
    parts: tuple[str, ...] = ()
    depth = 0
    serial: int

    @staticmethod
    def identity(*fields: Any) -> Any:
        return fields

    @property
    def family(self) -> Any:
        """Two types of one family have a common type that is not a union, as the constants 1 and 2 have `int`.

        A union holds at most one member of each family, which is what keeps it from growing without end.
        """
        return self


class Scalar(Type):
    """A bool, a number or a string, whose value is known only in play."""

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.parts = (_SCALAR_PARTS[cls],)

    @property
    def family(self) -> Any:
        return self.cls


class Const(Type):
    """One value that is known while compiling, and so takes no room."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.is_too_large = type(value) is int and not -(2**63) <= value < 2**63
        self.is_scalar = type(value) in _SCALAR_PARTS and not self.is_too_large

    @staticmethod
    def identity(*fields: Any) -> Any:
        (value,) = fields
        # `1`, `1.0` and `True` are equal in Python, as are `0.0` and `-0.0`, but each is a constant of its own.
        if type(value) in _SCALAR_PARTS:
            return type(value), value if type(value) is int else repr(value)
        return (value,) if isinstance(value, BuiltinMethodType | UnionType | np.dtype) else id(value)

    @property
    def family(self) -> Any:
        return type(self.value) if self.is_scalar else self


class Opaque(Type):
    """An instance of which only the class is known, such as formatted text. It can be passed around, but not read."""

    def __init__(self, cls: type) -> None:
        self.cls = cls


class Mask(Type):
    """A set of tiles in the engine's own code."""

    def __init__(self, words: int) -> None:
        self.words = words
        self.parts = (f"i{64 * words}",)

    @property
    def family(self) -> Any:
        return Mask


class Vector(Type):
    """Several numbers of one LLVM type that an instruction works on at once, in the runtime's own code."""

    def __init__(self, element: str, lanes: int) -> None:
        self.element, self.lanes = element, lanes
        self.parts = (f"<{lanes} x {element}>",)


class Aggregate(Type):
    """Immutable fields, side by side, with no address.

    `constructor` tells what it is: `tuple`, the class of a named tuple or a Value, or the Routine of a closure.
    """

    def __init__(self, constructor: Any, fields: tuple[Type, ...]) -> None:
        self.constructor, self.fields = constructor, fields
        self.parts = tuple(part for field in fields for part in field.parts)
        self.depth = 1 + max((field.depth for field in fields), default=0)
        self.is_tuple = isinstance(constructor, type) and issubclass(constructor, tuple)

    @property
    def family(self) -> Any:
        # A Value may name some first fields that must not be mixed up, such as a method's function and its receiver.
        distinct = self.fields[: getattr(self.constructor, "distinct_fields", 0) if not self.is_tuple else 0]
        return self.constructor, len(self.fields), *(field.family for field in distinct)


class Pointer(Type):
    parts = (POINTER,)


class Record(Pointer):
    """A mutable instance in the arena. It is static if it comes from the top of the bot's file.

    All the instances that are made at one allocation site are of one type, and so have the same types in their fields.
    """

    def __init__(self, cls: type, site: Hashable, is_static: bool) -> None:
        self.cls, self.site, self.is_static = cls, site, is_static


class Items(Pointer):
    """The block of memory that holds a container's items, by the container's type and its field for them."""

    def __init__(self, owner: Type, field: str) -> None:
        self.owner, self.field = owner, field


class Buffer(Pointer):
    """The memory of a NumPy array. `site` is as in its `ArrayKind`."""

    def __init__(self, cls: type, site: int) -> None:
        self.cls, self.site = cls, site


class Generator(Pointer):
    """The frame of a generator that has been started, by one loop or else in the arena."""

    def __init__(self, specialization: Any, escapes: bool) -> None:
        self.specialization, self.escapes = specialization, escapes
        # Its arguments count, or a loop that wraps a generator in another would make new types without end.
        self.depth = 1 + max((kind.depth for kind in specialization.types), default=0)


class StructPointer(Pointer):
    """The address of one of the engine's structs, such as the table."""

    def __init__(self, struct: Any) -> None:
        self.struct = struct


class FieldArray(Pointer):
    """An array inside one of the engine's structs."""

    def __init__(self, item_kind: Any, field: str) -> None:
        self.item_kind, self.field = item_kind, field


class Union(Type):
    """A tag that names a family, and room for any one member. Members share the parts that they can."""

    def __init__(self, members: tuple[Type, ...]) -> None:
        self.members = members
        self.depth = max(member.depth for member in members)
        # Only one member is live at a time, so the union needs as many parts of each LLVM type as its hungriest member
        # does. `int | float | tuple[int, int]` is a tag, one double and two words.
        room: collections.Counter[str] = collections.Counter()
        for member in members:
            room |= collections.Counter(member.parts)
        self.parts = (TAG, *sorted(room.elements()))

    def indices_of(self, member: Type) -> list[int]:
        """Where a member's parts lie among the union's."""
        return [self.parts.index(part, 1) + rank for part, rank in ranked(member.parts)]


class Operand(NamedTuple):
    """A value in the function that is being written: its type, and the LLVM names of its parts."""

    type: Any
    parts: tuple[str, ...] = ()


BOOL, INT, FLOAT, STR = Scalar(bool), Scalar(int), Scalar(float), Scalar(str)
NONE = Operand(Const(None))
# What a variable holds on a path that has not assigned it. It joins a union like any other constant.
UNBOUND = Operand(Const(object()))


def known(value: object) -> Operand:
    return Operand(Const(value))


def ranked(parts: Iterable[str]) -> list[tuple[str, int]]:
    """Pairs each part with the count of the parts of the same LLVM type that come before it."""
    counts: dict[str, int] = {}
    pairs = []
    for part in parts:
        pairs.append((part, counts.get(part, 0)))
        counts[part] = pairs[-1][1] + 1
    return pairs


def members_of(kind: Type) -> tuple[Type, ...]:
    return kind.members if isinstance(kind, Union) else (kind,)


def union_of(kinds: Iterable[Type]) -> Type:
    """The narrowest type that holds them all, which is their join in the lattice."""
    by_family: dict[Hashable, Type] = {}
    for member in (member for kind in kinds for member in members_of(kind)):
        other = by_family.get(member.family, member)
        by_family[member.family] = member if other is member else _common(member, other)
    members = tuple(sorted(by_family.values(), key=lambda member: member.serial))
    return members[0] if len(members) == 1 else Union(members)


def _common(one: Any, other: Any) -> Type:
    if isinstance(one, Aggregate):
        return Aggregate(one.constructor, tuple(map(union_of, zip(one.fields, other.fields, strict=True))))
    return Mask(max(one.words, other.words)) if isinstance(one, Mask) else Scalar(one.family)


def widened(kind: Type, keeping: tuple[type, ...] = ()) -> Type:
    """The type with its known numbers and strings forgotten, except those of some classes."""
    if isinstance(kind, Const):
        return Scalar(type(kind.value)) if kind.is_scalar and type(kind.value) not in keeping else kind
    if isinstance(kind, Aggregate) and isinstance(kind.constructor, type):
        return Aggregate(kind.constructor, tuple(map(widened, kind.fields)))
    return union_of(map(widened, kind.members)) if isinstance(kind, Union) else kind


def scalar_class(kind: Type) -> type | None:
    """The class of a number or string, known or not."""
    if isinstance(kind, Const):
        return type(kind.value) if kind.is_scalar else None
    return kind.cls if isinstance(kind, Scalar) else None


def is_fixed_tuple(kind: Type) -> bool:
    return isinstance(kind, Aggregate) and kind.is_tuple


def fields_in(aggregate: Operand) -> list[Operand]:
    """The fields of an aggregate. Taking it apart needs no instruction."""
    fields, start = [], 0
    for kind in aggregate.type.fields:
        fields.append(Operand(kind, aggregate.parts[start : start + len(kind.parts)]))
        start += len(kind.parts)
    return fields
