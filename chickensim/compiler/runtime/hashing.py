"""Hashes. That of a number, a tile or a tuple of them is Python's own, which decides the order of a set."""

import enum
import operator
from types import FunctionType
from typing import Any

import numpy as np

from chickensim.compiler.frontend.dataclass_methods import hashed_fields, is_generated
from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.runtime.primitives import (
    HASH_MODULUS,
    assume,
    at_compile_time,
    hand_back,
    identity_hash,
    mask_hash,
    split_unions,
    string_property,
    wrapping,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.core.values import Value
from chickensim.tiles import Move, Tile, TileSet

# xxHash's primes, as signed words.
_PRIME_1, _PRIME_2, _PRIME_5 = 11400714785074694791 - 2**64, 14029467366897019727 - 2**64, 2870177450012600261
_LARGEST_WHOLE = 2.0**63
_FRACTION_SCALE = 2.0**10


@split_unions
def hash_of(value: Any) -> int:
    """Never -1. Equal values have equal hashes."""
    if isinstance(value, int | np.integer | np.bool_):
        return _of_integer(int(value))
    if isinstance(value, float | np.floating):
        return _of_float(float(value))
    if isinstance(value, str):
        return value.__hash__() if isinstance(value, Value) else string_property(value, "hash")
    if isinstance(value, TileSet):
        return mask_hash(value._mask)
    if isinstance(value, Tile | Move):
        return value._key
    if _has_own_hash(type(value)):
        return _by_method(value)
    if isinstance(value, tuple):
        return _of_tuple(value)
    return identity_hash(value)


def _of_integer(number: int) -> int:
    if 0 <= number < HASH_MODULUS:
        return number
    rest = number % HASH_MODULUS if number > 0 else -(-number % HASH_MODULUS)
    return -2 if rest == -1 else rest


def _of_float(number: float) -> int:
    if number != number:
        hand_back("NaN is used as a key")
    if abs(number) >= _LARGEST_WHOLE:
        return 0
    return _of_integer(int(number) if number.is_integer() else int(number * _FRACTION_SCALE))


def _of_tuple(items: Any) -> int:
    total = _PRIME_5
    for item in items:
        total = wrapping("add", total, wrapping("mul", hash_of(item), _PRIME_2))
        total = wrapping("mul", wrapping("shl", total, 31) | wrapping("lshr", total, 33), _PRIME_1)
    total = wrapping("add", total, len(items) ^ _PRIME_5 ^ 3527539)
    return 1546275796 if total == -1 else total


def _by_method(value: Any) -> int:
    number = operator.index(value.__hash__())
    return -2 if number == -1 else number


@at_compile_time
def _has_own_hash(cls: Any) -> bool:
    method = cls.__hash__
    if method is None:
        raise TypeError(f"a {cls.__name__} cannot be a key")
    if cls is type(None) or method in (object.__hash__, tuple.__hash__, enum.Enum.__hash__):
        return False
    if cls is frozenset or isinstance(method, FunctionType):
        return True
    raise TypeError(f"a {cls.__name__} as a key does not compile")


@split_unions
def has_pythons_hash(value: Any) -> bool:
    """Whether `hash_of` is what `hash` gives in plain Python, in any process."""
    if isinstance(value, enum.Enum | str | np.float32):
        return False
    if isinstance(value, int | np.integer | np.bool_ | Tile | Move | TileSet):
        return True
    if isinstance(value, float):
        return value.is_integer() and abs(value) < _LARGEST_WHOLE
    if isinstance(value, frozenset):
        return value._has_pythons_hashes  # type: ignore[attr-defined]
    if _has_own_hash(type(value)):
        # An author's own method can only have called `hash` on what has Python's hash.
        names = _hashed_fields(type(value))
        if names is None:
            return False
        for name in names:  # noqa: SIM110
            if not has_pythons_hash(getattr(value, name)):
                return False
        return True
    if not isinstance(value, tuple):
        return False
    for item in value:  # noqa: SIM110
        if not has_pythons_hash(item):
            return False
    return True


@at_compile_time
def _hashed_fields(cls: Any) -> tuple[str, ...] | None:
    """Those that a dataclass's generated method hashes. An author's method has none, and a library's gives None."""
    if is_generated(cls.__hash__):
        owner = next(base for base in cls.__mro__ if "__hash__" in vars(base))
        return tuple(field.name for field in hashed_fields(owner))
    return () if is_authored(cls.__hash__) else None


@implements(hash)
def visible_hash(value: Any, /) -> int:
    assume("hashes")
    if not has_pythons_hash(value):
        hand_back("hash() of this can differ from one process to the next")
    return hash_of(value)
