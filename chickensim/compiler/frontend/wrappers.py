"""The functions that the library's decorators make of an author's."""

import contextlib
import functools
from types import FunctionType
from typing import Any

_CONTEXT_CODE = contextlib.contextmanager(iter).__code__
_DISPATCH_CODE = functools.singledispatch(iter).__code__  # type: ignore[attr-defined]


def is_cached_function(value: object) -> bool:
    return type(value).__name__ == "_lru_cache_wrapper"


def is_context_function(value: object) -> bool:
    return isinstance(value, FunctionType) and value.__code__ is _CONTEXT_CODE


def is_dispatcher(value: object) -> bool:
    return isinstance(value, FunctionType) and value.__code__ is _DISPATCH_CODE


def functions_behind(value: Any) -> list[Any]:
    """Those that a call of it may run. There are none unless it is one of these wrappers."""
    if is_dispatcher(value):
        return list(value.registry.values())
    return [value.__wrapped__] if is_cached_function(value) or is_context_function(value) else []
