"""The values that a bot reads from outside its functions: their compiled form, and a digest that changes with them."""

import collections
import dataclasses
import enum
import hashlib
import inspect
import itertools
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from chickensim.compiler.runtime.support import FrozenDict
from chickensim.core.values import Value, build
from chickensim.tiles import Move, Tile, TileSet

# A compiled tuple is indexed through a switch, and numba refuses one of over 1,000 items.
_LONGEST_TUPLE = 200

_COMPILED_LIBRARIES = ("builtins", "math", "cmath", "_operator", "_heapq", "numpy")
# The rewriting replaces these in their everyday uses.
_REWRITTEN = (
    collections.Counter, collections.defaultdict, itertools.combinations, itertools.permutations, itertools.product,
)  # fmt: skip


class NotConstant(Exception):
    """A value has no compiled form. The message completes a sentence that starts with its name."""


def package_of(value: object) -> str:
    module = getattr(value, "__module__", None) or type(value).__module__
    return "" if module.startswith("chickensim.bots") else module.partition(".")[0]


def is_library(value: object) -> bool:
    """Whether a function or class comes from Python or a well-known package, rather than from the bot's author."""
    return package_of(value) in {*sys.stdlib_module_names, "chickensim", "numpy", "numba", "pandas", "scipy"}


def freeze(value: Any) -> object:
    if isinstance(value, enum.Enum):
        return freeze(value.value)
    if type(value) is int and not -(2**63) <= value < 2**63:
        raise NotConstant("is too large for the 64 bits of a compiled integer")
    if value is None or isinstance(value, bool | int | float | str | np.number | np.bool_ | Tile | TileSet | Move):
        return value
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return np.array(value, order="C", dtype=value.dtype.newbyteorder("="))
    if isinstance(value, tuple) and _is_record_class(type(value)):
        return type(value)._make(map(freeze, value))  # type: ignore[attr-defined]
    if _is_record_class(type(value)):
        fields = (getattr(value, field.name) for field in dataclasses.fields(value))
        return _as_named_tuple(type(value))(*map(freeze, fields))
    if type(value) in (list, tuple, set, frozenset, range):
        return _freeze_items(value)
    if type(value) is dict and value:
        return build(FrozenDict, _freeze_items(value), 0, _freeze_items(value.values()))
    if inspect.isclass(value) and _is_record_class(value):
        return value if issubclass(value, tuple) else _as_named_tuple(value)
    if _is_named(value):
        if value in (Tile, TileSet, *_REWRITTEN) or package_of(value) in _COMPILED_LIBRARIES:
            return value
        raise NotConstant(
            "does not compile; write it out as a loop, or call it once at the top of the file"
            if is_library(value)
            else "is a class with behaviour of its own; make its methods plain functions"
        )
    if type(value) is dict:
        raise NotConstant("is an empty dict, and a bot keeps no state; make it inside the function")
    raise NotConstant(f"is a {type(value).__name__}, which does not compile; use a number, list, dict or array")


def _is_named(value: object) -> bool:
    return callable(value) and hasattr(value, "__name__") and not _is_bound(value)


def _is_bound(value: object) -> bool:
    owner = getattr(value, "__self__", None)
    return owner is not None and not inspect.ismodule(owner)


def _freeze_items(values: Any) -> Any:
    items = tuple(map(freeze, values))
    if any(callable(item) for item in items):
        raise NotConstant("holds functions, which compiled code must call by name")
    kinds = set(map(type, items))
    if kinds == {int, float}:
        items = tuple(map(float, items))  # type: ignore[arg-type]
    if len(items) > _LONGEST_TUPLE and kinds <= {int, float, bool}:
        return np.array(items)
    return items


def _is_record_class(cls: type) -> bool:
    """A named tuple or a dataclass that adds no behaviour to its fields."""
    if not (dataclasses.is_dataclass(cls) or (issubclass(cls, tuple) and hasattr(cls, "_fields"))):
        return False
    members = [member for base in cls.__mro__ for member in vars(base).values()]
    functions = (member.fget if isinstance(member, property) else member for member in members)
    files = [function.__code__.co_filename for function in functions if inspect.isfunction(function)]
    return all(
        file.startswith(("<string>", "<frozen", sys.base_prefix)) and "site-packages" not in file for file in files
    )


def _as_named_tuple(cls: Any) -> Any:
    if "_as_named_tuple" not in vars(cls):
        fields = dataclasses.fields(cls)
        if any(not field.compare or not field.init or field.name.startswith("_") for field in fields):
            raise NotConstant("is a dataclass with special fields, which does not compile")
        defaults = [freeze(field.default) for field in fields if field.default is not dataclasses.MISSING]
        make_class: Any = collections.namedtuple
        cls._as_named_tuple = make_class(cls.__name__, [field.name for field in fields], defaults=defaults)
    return cls._as_named_tuple


def describe(frozen: Any) -> str:
    """Text that differs whenever two frozen values would compile differently."""
    if isinstance(frozen, np.ndarray):
        return f"array({frozen.dtype}, {frozen.shape}, {hashlib.sha256(frozen.tobytes()).hexdigest()})"
    if isinstance(frozen, Value):
        return f"{type(frozen).__name__}{describe(tuple(getattr(frozen, name) for name in frozen.__slots__))}"
    if isinstance(frozen, tuple):
        return f"{getattr(frozen, '_fields', '')}({', '.join(map(describe, frozen))})"
    if inspect.isclass(frozen) and hasattr(frozen, "_fields") and hasattr(frozen, "_field_defaults"):
        defaults: Mapping[str, object] = frozen._field_defaults
        return f"{frozen.__name__}{frozen._fields}{describe(tuple(defaults.items()))}"
    if callable(frozen):
        return f"{getattr(frozen, '__module__', '')}.{getattr(frozen, '__qualname__', frozen.__name__)}"
    if isinstance(frozen, np.generic):
        return f"{frozen.dtype}:{frozen.tobytes().hex()}"
    return f"{type(frozen).__name__}:{frozen!r}"
