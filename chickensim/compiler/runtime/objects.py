"""Copying objects, `dataclasses.replace`, and finding an enum's member."""

import copy
import dataclasses
import enum
from types import FunctionType
from typing import Any

import numpy as np

from chickensim.bot.world import World
from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.runtime.arrays import Array
from chickensim.compiler.runtime.primitives import (
    address_of,
    at_compile_time,
    blank_like,
    field_names,
    hand_back,
    has_own_field,
    is_fixed,
    keyword_pairs,
    split_unions,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.core.values import build
from chickensim.tiles import Move, Tile, TileSet

_UNCHANGING = int | float | str | np.number | np.bool_ | range | type | FunctionType | enum.Enum | Tile | None
_COPYING_HOOKS = ("__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__new__")


def member_with_value(cls: Any, value: Any) -> Any:
    for member in cls:
        if member is value or member.value == value:
            return member
    hand_back("an enum has no member with this value")


@at_compile_time
def _is_copied_by_fields(cls: type) -> bool:
    hooks = [getattr(cls, name, None) for name in _COPYING_HOOKS]
    return is_authored(cls) and not any(isinstance(hook, FunctionType) and is_authored(hook) for hook in hooks)


def _with_fields(instance: Any, convert: Any) -> Any:
    if not _is_copied_by_fields(type(instance)):
        hand_back("a copy of this kind of object does not compile")
    made = blank_like(instance)
    for name in field_names(instance):
        if has_own_field(instance, name):
            object.__setattr__(made, name, convert(getattr(instance, name)))
    return made


@implements(copy.copy)
@split_unions
def shallow_copy(x: Any) -> Any:
    if isinstance(x, _UNCHANGING | tuple | frozenset | TileSet | Move):
        return x
    if isinstance(x, np.ndarray):
        return np.array(x)
    if isinstance(x, list | dict | set | World):
        return x.copy()
    return _with_fields(x, lambda field: field)


@implements(copy.deepcopy)
def deep_copy(x: Any) -> Any:
    return _deep(x, [])


def _address(value: Any) -> int:
    if isinstance(value, World):
        return address_of(value._table)
    return address_of(value._data if isinstance(value, Array) else value)


@split_unions
def _deep(value: Any, seen: list[int]) -> Any:
    if isinstance(value, _UNCHANGING | TileSet | Move):
        return value
    if is_fixed(value):
        items: Any = ()
        for item in value:
            items = (*items, _deep(item, seen))
        return build(type(value), *items)
    if isinstance(value, tuple):
        return tuple([_deep(item, seen) for item in value])
    address = _address(value)
    if address in seen:
        hand_back("a deep copy meets the same object twice")
    seen.append(address)
    if isinstance(value, World | np.ndarray):
        return shallow_copy(value)
    if isinstance(value, list):
        return [_deep(item, seen) for item in value]
    if isinstance(value, set | frozenset):
        made = type(value)([_deep(item, seen) for item in value._members()])  # type: ignore[union-attr]
        made._take_doubts_of(value)  # type: ignore[union-attr]
        return made
    if isinstance(value, dict):
        entries = value._blank()  # type: ignore[attr-defined]
        for key, item in value.items():
            entries[_deep(key, seen)] = _deep(item, seen)
        return entries
    return _with_fields(value, lambda field: _deep(field, seen))


@at_compile_time
def _constructor_fields(cls: Any) -> tuple[str, ...]:
    fields = dataclasses.fields(cls)
    if len(fields) != len(cls.__dataclass_fields__) or any(field.kw_only is True or not field.init for field in fields):
        raise ValueError("replace() of a dataclass with special fields does not compile")
    return tuple(field.name for field in fields)


@implements(dataclasses.replace)
@split_unions
def replaced(instance: Any, /, **changes: Any) -> Any:
    values: Any = ()
    used = 0
    for name in _constructor_fields(type(instance)):
        value = getattr(instance, name)
        for changed, new in keyword_pairs(changes):
            if changed == name:
                value, used = new, used + 1
        values = (*values, value)
    if used != len(keyword_pairs(changes)):
        hand_back("replace() is given an unknown field")
    return type(instance)(*values)
