"""Source for the methods that `dataclass` writes, which have none of their own."""

import ast
import dataclasses
import math
from types import FunctionType
from typing import Any

from chickensim.compiler.frontend.scopes import Scope, scope_of_definition

_COMPARISONS = {"__eq__": "==", "__lt__": "<", "__le__": "<=", "__gt__": ">", "__ge__": ">="}
_FROM_FACTORY = object()


def is_generated(member: object) -> bool:
    """Whether a method was written by `dataclass` or `namedtuple`."""
    function = getattr(member, "__wrapped__", member)
    return isinstance(function, FunctionType) and function.__code__.co_filename == "<string>"


def dataclass_method(cls: Any, name: str, hash_of: object) -> tuple[FunctionType, Scope] | None:
    """A method that does what the generated one does, if it is one that compiles."""
    fields = dataclasses.fields(cls)
    namespace: dict[str, Any] = {"__name__": "chickensim.compiler.runtime", "_FROM_FACTORY": _FROM_FACTORY}
    if name == "__init__":
        source = _initializer(cls, namespace)
    elif name == "__eq__" and _equality_is_by_field():
        tests = " and ".join(f"self.{field.name} == other.{field.name}" for field in fields if field.compare)
        source = f"""def __eq__(self, other):
            return (self is other or ({tests or True})) if type(other) is type(self) else NotImplemented"""
    elif name in _COMPARISONS:
        mine, theirs = (_tuple_of(owner, [field for field in fields if field.compare]) for owner in ("self", "other"))
        source = f"""def {name}(self, other):
            return {mine} {_COMPARISONS[name]} {theirs} if type(other) is type(self) else NotImplemented"""
    elif name == "__hash__":
        namespace["_hash_of"] = hash_of
        source = f"def __hash__(self): return _hash_of({_tuple_of('self', hashed_fields(cls))})"
    else:
        return None
    exec(source, namespace)
    return namespace[name], scope_of_definition(ast.parse(source).body[0], frozenset())


def _equality_is_by_field() -> bool:
    """Some versions of Python compare tuples of the fields, and others the fields one by one. NaN tells which."""
    cls = dataclasses.make_dataclass("Sample", ["number"])
    return cls(math.nan) != cls(math.nan)


def hashed_fields(cls: Any) -> list[dataclasses.Field[Any]]:
    return [field for field in dataclasses.fields(cls) if (field.compare if field.hash is None else field.hash)]


def _tuple_of(owner: str, fields: list[dataclasses.Field[Any]]) -> str:
    return f"({''.join(f'{owner}.{field.name}, ' for field in fields)})"


def _initializer(cls: Any, namespace: dict[str, Any]) -> str:
    stored = dataclasses.fields(cls)
    given = cls.__init__.__code__.co_varnames[
        1 : cls.__init__.__code__.co_argcount + cls.__init__.__code__.co_kwonlyargcount
    ]
    passed_on = [field for field in cls.__dataclass_fields__.values() if field not in stored and field.name in given]
    positional, lines = ["_self"], ["pass"]
    named: list[str] = []
    for field in cls.__dataclass_fields__.values():
        name, has_factory = field.name, field.default_factory is not dataclasses.MISSING
        has_default = has_factory or field.default is not dataclasses.MISSING
        namespace[f"_default_{name}"] = _FROM_FACTORY if has_factory else field.default
        namespace[f"_factory_{name}"] = field.default_factory
        value = name if name in given else f"_default_{name}"
        if name in given:
            (named if field.kw_only is True else positional).append(f"{name}=_default_{name}" if has_default else name)
        if has_factory:
            value = f"_factory_{name}() if {value} is _FROM_FACTORY else {value}"
        if field in stored and (name in given or has_default):
            lines.append(f"_set_field(_self, {name!r}, {value})")
    namespace["_set_field"] = object.__setattr__
    if hasattr(cls, "__post_init__"):
        lines.append(f"_self.__post_init__({', '.join(field.name for field in passed_on)})")
    parameters = ", ".join([*positional, *(["*", *named] if named else [])])
    return f"def __init__({parameters}):\n    " + "\n    ".join(lines)
