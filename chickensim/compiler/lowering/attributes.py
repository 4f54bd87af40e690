"""Reading and setting attributes."""

import enum
import functools
import logging
import sys
from collections.abc import Callable
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np

from chickensim.bot.view import CodedRules
from chickensim.compiler.frontend.capture import LOG_LEVELS
from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.frontend.source import MISSING, class_member, fields_of
from chickensim.compiler.frontend.wrappers import is_cached_function
from chickensim.compiler.lowering import engine, memory, outside_variables
from chickensim.compiler.lowering.builder import Builder, aggregate
from chickensim.compiler.lowering.classes import describe, find_member, own_class, python_class
from chickensim.compiler.lowering.constants import constant, is_plain_instance
from chickensim.compiler.lowering.functions import call_runtime, escaping
from chickensim.compiler.lowering.program import Unsupported
from chickensim.compiler.lowering.types import (
    BOOL,
    NONE,
    STR,
    Aggregate,
    Const,
    Operand,
    Record,
    Scalar,
    StructPointer,
    fields_in,
    known,
    members_of,
)
from chickensim.compiler.runtime import strings, tuples
from chickensim.compiler.runtime.primitives import Method, Storage, Super
from chickensim.rules import CHOICES, Rules

# The libraries whose numbers and strings never change.
_STEADY_MODULES = ("math", "numpy", "string", "logging")
_OF_NAMED_TUPLES = ("_asdict", "_fields", "_make", "_replace")


def get_attribute(builder: Builder, owner: Operand, name: str) -> Operand:
    return builder.split(owner, lambda each: _get(builder, each, name))


def _get(builder: Builder, owner: Operand, name: str) -> Operand:
    """Look an attribute up in Python's order: a property, then the instance's own field, and then the class."""
    kind, cls = owner.type, own_class(owner.type)
    if isinstance(kind, StructPointer):
        return engine.struct_field(builder, owner, name).load()
    if cls is CodedRules:
        return _option(builder, owner, name)
    if cls is Super:
        after, receiver = fields_in(owner)
        return builder.split(receiver, lambda each: _inherited(builder, each, name, after.type.value))
    if isinstance(kind, Const) and (
        found := _variable(builder, kind.value, name) or _of_known(builder, kind.value, name)
    ):
        return found
    if name == "__class__":
        return known(python_class(kind))
    _check_visible(builder, owner, name)

    member = find_member(builder, kind, name)
    if isinstance(member, property):
        return _bound(builder, member, owner)
    if isinstance(kind, Aggregate) and name in (names := getattr(cls, "_fields" if kind.is_tuple else "__slots__", ())):
        return fields_in(owner)[names.index(name)]

    def from_class() -> Operand:
        if member is MISSING or isinstance(member, MemberDescriptorType):
            raise Unsupported(f"{describe(kind)} has no compiled attribute '{name}'")
        return _variable(builder, cls, name) or _bound(builder, member, owner)

    if isinstance(kind, Record):
        return _of_record(builder, owner, name, from_class)
    if isinstance(kind, Const) and name in fields_of(kind.value):
        if not is_plain_instance(kind.value):
            raise Unsupported(f"the attributes of {describe(kind)} do not compile")
        return _of_constant(builder, kind.value, name)
    return from_class()


def _variable(builder: Builder, owner: object, name: str) -> Operand | None:
    """An attribute of the author's module, function or class, if some line assigns it."""
    cell = outside_variables.cell_of(builder, outside_variables.holder_of_attribute(owner, name), name)
    return outside_variables.read_cell(builder, cell, name) if cell else None


def _check_visible(builder: Builder, owner: Operand, name: str) -> None:
    """The author's code sees only what the real class offers."""
    cls, real = own_class(owner.type), python_class(owner.type)
    if is_authored(cls):
        if any(isinstance(class_member(cls, hook), FunctionType) for hook in ("__getattribute__", "__getattr__")):
            raise Unsupported(f"{cls.__name__} has its own way of finding attributes")
    elif builder.is_authored and not memory.tracks_presence(cls):
        is_private = name.startswith("_") and not name.startswith("__") and name not in _OF_NAMED_TUPLES
        if is_private or not hasattr(real, name):
            raise Unsupported(f"{describe(owner.type)} has no attribute '{name}'")


def _of_record(builder: Builder, record: Operand, name: str, otherwise: Callable[[], Operand]) -> Operand:
    """A record's field, or `otherwise` for a record in which it has not been set."""
    kind = memory.field_type(builder, record.type, name)
    if kind is None:
        return otherwise()
    read = functools.partial(memory.read_field, builder, record, name, kind)
    if not memory.tracks_presence(record.type.cls):
        return read()
    return builder.if_else(memory.has_field(builder, record, name), read, otherwise)


def _of_constant(builder: Builder, instance: object, name: str) -> Operand:
    """A field of an instance from the top of the file. It is a constant, unless it is one of the bot's parameters."""
    value = fields_of(instance)[name]
    if instance is builder.program.capture.instance and name in builder.program.parameter_indices:
        return parameter(builder, builder.program.parameter_indices[name], type(value))
    return constant(builder, value, (Const(instance), name) if type(value) is Storage else None)


def parameter(builder: Builder, index: int, cls: type) -> Operand:
    """One of the numbers that are handed to the bot as it plays, each in a word of its own, after one address."""
    words = memory.read_context(builder, "parameters")
    address = builder.emit(f"getelementptr inbounds i64, ptr {words}, i64 {1 + index}")
    part = "double" if cls is float else "i64"
    name = builder.emit(f"load {part}, ptr {address}, !invariant.load {builder.program.metadata('!{}')}")
    return Operand(Scalar(cls), (builder.emit(f"icmp ne i64 {name}, 0") if cls is bool else name,))


def _of_known(builder: Builder, value: Any, name: str) -> Operand | None:
    """An attribute of a module, a class, a function, an enum's member or a logger."""
    if (value is logging or isinstance(value, logging.Logger)) and name in LOG_LEVELS:
        if (logging.root if value is logging else value).isEnabledFor(LOG_LEVELS[name]):
            raise Unsupported("logging is switched on, and works only in plain Python")
        return known(strings.ignore)
    if isinstance(value, ModuleType):
        found = getattr(value, name, MISSING)
        is_steady = value.__name__ in _STEADY_MODULES or (value is sys and name == "maxsize")
        is_code = callable(found) or isinstance(found, ModuleType)
        if found is MISSING or (builder.is_authored and not (is_authored(value) or is_steady or is_code)):
            raise Unsupported(f"{value.__name__}.{name} does not compile")
        return constant(builder, found)
    if isinstance(value, type | FunctionType) and name == "__name__":
        return known(value.__name__)
    if isinstance(value, FunctionType) and is_authored(value) and name in vars(value):
        return constant(builder, vars(value)[name])
    if isinstance(value, np.finfo | np.iinfo) and name in ("eps", "max", "min", "tiny"):
        return known(getattr(value, name))
    if isinstance(value, np.ufunc) and name in ("at", "outer", "reduce", "accumulate", "reduceat"):
        return known(getattr(value, name))
    if isinstance(value, type):
        return _of_class(builder, value, name)
    if isinstance(value, enum.Enum) and (name in ("name", "value") or name in vars(value)):
        return constant(builder, getattr(value, name))
    return None


def _of_class(builder: Builder, cls: type, name: str) -> Operand:
    member = class_member(cls, name)
    if issubclass(cls, enum.Enum) and name in cls.__members__:
        return known(cls.__members__[name])
    if member is MISSING:
        raise Unsupported(f"{cls.__name__} has no compiled attribute '{name}'")
    if isinstance(member, classmethod | staticmethod):
        return _bound(builder, member, NONE, cls)
    if name == "_fields" and issubclass(cls, tuple):
        return constant(builder, member)
    if callable(found := getattr(cls, name, None)) or is_authored(cls) or not builder.is_authored:
        return constant(builder, found)
    raise Unsupported(f"{cls.__name__}.{name} does not compile")


def _inherited(builder: Builder, receiver: Operand, name: str, after: type) -> Operand:
    if after not in own_class(receiver.type).__mro__:
        raise Unsupported("super() does not compile here")
    member = find_member(builder, receiver.type, name, after)
    if member is MISSING and name == "__init__":
        return known(strings.do_nothing)
    if member is MISSING:
        raise Unsupported(f"super() has no compiled attribute '{name}'")
    bases = own_class(receiver.type).__mro__
    holder = next((base for base in bases[bases.index(after) + 1 :] if name in vars(base)), None)
    return outside_variables.read(builder, holder, name, lambda: _bound(builder, member, receiver))


def _bound(builder: Builder, member: Any, owner: Operand, cls: type | None = None) -> Operand:
    """What a class's member gives when it is read through an instance."""
    if isinstance(member, FunctionType) or is_cached_function(member):
        return aggregate(Method, [known(member), owner])
    if isinstance(member, staticmethod):
        return constant(builder, member.__func__)
    if isinstance(member, classmethod):
        is_maker = member.__func__.__name__ == "_make" and not is_authored(member.__func__)
        return aggregate(
            Method,
            [known(tuples.named_tuple_of if is_maker else member.__func__), known(cls or python_class(owner.type))],
        )
    if isinstance(member, property) and isinstance(member.fget, FunctionType):
        return call_runtime(builder, member.fget, owner)
    if isinstance(member, functools.cached_property) and isinstance(member.func, FunctionType) and member.attrname:
        value = escaping(builder, call_runtime(builder, member.func, owner))
        set_field(builder, owner, member.attrname, value)
        return value
    if hasattr(type(member), "__get__"):
        raise Unsupported(f"this attribute of {describe(owner.type)} does not compile")
    return constant(builder, member)


def _option(builder: Builder, rules: Operand, name: str) -> Operand:
    """One of `view.rules`. The engine holds a choice as its index, which is turned back into the word here."""
    if name not in (*Rules.__dataclass_fields__, "tile_count"):
        raise Unsupported(f"view.rules.{name} does not compile")
    code = engine.struct_field(builder, fields_in(rules)[0], name).load()
    if name not in CHOICES:
        return code
    word = builder.convert(known(CHOICES[name][0]), STR)
    for index, choice in enumerate(CHOICES[name]):
        is_chosen = Operand(BOOL, (builder.emit(f"icmp eq i64 {code.parts[0]}, {index}"),))
        word = builder.select(is_chosen, known(choice), word)
    return word


def set_attribute(builder: Builder, owner: Operand, name: str, value: Operand) -> Operand:
    def assign(each: Operand) -> Operand:
        cls = own_class(each.type)
        if isinstance(each.type, StructPointer):
            engine.struct_field(builder, each, name).store(value)
        elif (holder := _holder_to_assign(each, name, value)) is not None:
            outside_variables.assign(builder, holder, name, escaping(builder, value))
        elif class_member(cls, "__setattr__") is not object.__setattr__ and cls.__name__ != "SimpleNamespace":
            raise Unsupported(f"setting an attribute of {describe(each.type)} does not compile")
        else:
            set_field(builder, each, name, value)
        return NONE

    return builder.split(owner, assign)


def _holder_to_assign(owner: Operand, name: str, value: Operand) -> outside_variables.Holder | None:
    """Of a class, only plain data that it has from the start is a variable. Anything else may act when it is read."""
    target = getattr(owner.type, "value", None)
    holder = outside_variables.holder_of_attribute(target, name)
    if not isinstance(holder, type):
        return holder
    classes = [type(vars(holder)[name]), *map(python_class, members_of(value.type))]
    is_data = not any(hasattr(cls, "__get__") or cls is Method for cls in classes)
    return holder if is_data and holder is target and type(holder).__setattr__ is type.__setattr__ else None


def set_field(builder: Builder, owner: Operand, name: str, value: Operand) -> None:
    """`object.__setattr__`."""
    cls = own_class(owner.type)
    member = class_member(cls, name)
    if isinstance(member, property) and isinstance(member.fset, FunctionType):
        call_runtime(builder, member.fset, owner, value)
        return
    if isinstance(owner.type, Const) and is_plain_instance(owner.type.value):
        memory.note_write(builder, owner.type)
        return
    is_slot = isinstance(member, MemberDescriptorType)
    has_room = is_slot or (cls.__dictoffset__ and not hasattr(type(member), "__set__"))
    if not (isinstance(owner.type, Record) and has_room) or (builder.is_authored and not memory.tracks_presence(cls)):
        raise Unsupported(f"'{name}' cannot be set on {describe(owner.type)}")
    memory.write_field(builder, owner, name, escaping(builder, value))
