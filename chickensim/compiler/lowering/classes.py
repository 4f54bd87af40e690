"""The Python class that a compiled type stands for, and the class in which its methods are found."""

import dataclasses
import enum
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

from chickensim.bot.sequences import Walk
from chickensim.bot.view import CodedRules
from chickensim.compiler.frontend.dataclass_methods import dataclass_method, is_generated
from chickensim.compiler.frontend.origin import Origin, is_authored
from chickensim.compiler.frontend.source import MISSING, class_member
from chickensim.compiler.lowering.builder import Builder
from chickensim.compiler.lowering.functions import Keywords, is_unstarted
from chickensim.compiler.lowering.program import Routine, Unsupported, assume
from chickensim.compiler.lowering.types import NUMBERS, Aggregate, Const, Generator, Mask, Type
from chickensim.compiler.runtime.arithmetic import NumberMethods
from chickensim.compiler.runtime.hashing import hash_of
from chickensim.compiler.runtime.strings import StringMethods
from chickensim.compiler.runtime.tuples import NamedTupleMethods, TupleMethods
from chickensim.rules import Rules


class SomeIterator(Iterator[Any]):
    """The class of every generator, `map`, `zip` and the like, which compiled code does not tell apart."""


def own_class(kind: Any) -> type:
    """The class of a value as the compiler has it, which may be one of the runtime's."""
    if isinstance(kind, Const):
        return type(kind.value)
    if isinstance(kind, Generator) or is_unstarted(kind):
        return SomeIterator
    if isinstance(kind, Aggregate):
        return (
            kind.constructor
            if isinstance(kind.constructor, type)
            else dict
            if isinstance(kind.constructor, Keywords)
            else FunctionType
        )
    return int if isinstance(kind, Mask) else getattr(kind, "cls", object)


def python_class(kind: Type) -> type:
    """The class of the same value in plain Python."""
    cls = own_class(kind)
    if issubclass(cls, Walk):
        return tuple
    # A class of the runtime names the real one that it `stands_for`.
    return Rules if cls is CodedRules else cls if is_authored(cls) else getattr(cls, "stands_for", cls)


def describe(kind: Type) -> str:
    cls = python_class(kind)
    return {type(None): "None", SomeIterator: "an iterator"}.get(cls, cls.__name__)


def find_member(builder: Builder, kind: Type, name: str, after: type | None = None) -> Any:
    """A class's attribute, or MISSING. What every object has counts as missing. `after` is as for `super`."""
    cls = own_class(kind)
    if cls in NUMBERS or cls is str:
        cls = StringMethods if cls is str else NumberMethods
    elif issubclass(cls, type | FunctionType | ModuleType | type(None) | SomeIterator):
        return MISSING
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    for base in bases:
        if name in vars(base) and base not in (object, tuple, enum.Enum):
            member = vars(base)[name]
            if issubclass(base, tuple) and name in ("_replace", "_asdict"):
                return vars(NamedTupleMethods)[name]
            return _synthesized(builder, base, name) if is_generated(member) else member
    is_tuple = issubclass(python_class(kind), tuple) and name in vars(TupleMethods)
    return class_member(TupleMethods, name) if is_tuple else MISSING


def _synthesized(builder: Builder, cls: type, name: str) -> FunctionType:
    """A method that `dataclass` wrote, with the source that it lacks."""
    key = ("generated", cls, name)
    if key not in builder.program.memo:
        assume("dataclasses")
        made = dataclass_method(cls, name, hash_of) if dataclasses.is_dataclass(cls) else None
        if made is None:
            raise Unsupported(f"{cls.__name__}.{name} does not compile")
        builder.program.memo[key] = made[0]
        builder.program.memo["routine", made[0]] = Routine(made[1], made[0], Origin.RUNTIME)
    return builder.program.memo[key]


def has_special_methods(cls: type) -> bool:
    """Whether an author's class defines any operator, or the like."""
    members = (item for base in cls.__mro__ for item in vars(base).items())
    return any(
        name.startswith("__")
        and name not in ("__init__", "__new__")
        and isinstance(member, FunctionType)
        and is_authored(member)
        for name, member in members
        if not name.startswith("__annotate")
    )
