"""Lets the project's own native functions call code that lies outside the engine, such as the shipped bots' features.

`native_function` reaches only the functions of `core`, `engine` and `bot`. This module holds spare ones, and gives each
guest to one of them as its compiled twin. Guests are trusted as the engine is: nothing in them is checked.
"""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

from chickensim.core.values import compiled_as

_HOSTS = 96
_OFFERED = ("chickensim.tiles.", "chickensim.core.", "chickensim.engine.", "chickensim.bot.")


def _new_host() -> Callable[..., Any]:
    def host(*args: object) -> None:
        raise NotImplementedError("only compiled code calls a host")

    return host


_spare = [_new_host() for _ in range(_HOSTS)]
globals().update({f"_host_{index}": host for index, host in enumerate(_spare)})
_hosts: dict[FunctionType, Callable[..., Any]] = {}


def with_guests(entry: Any) -> Callable[[Any], int]:
    """The entry as `native_function` can compile it, with every function that it calls by a bare name."""
    reached = [entry]
    for function in reached:
        reached += [guest for guest in _guests_of(function).values() if guest not in reached]
    # Native code is cached under its entry's name, so the name must change with the guests' source and weights.
    files = sorted({inspect.getfile(function) for function in reached})
    named = [function.__globals__.get(name) for function in reached for name in function.__code__.co_names]
    weights = [part.tobytes() for each in named if isinstance(each, tuple) for part in each if hasattr(part, "tobytes")]
    digest = hashlib.sha256(b"".join([*(Path(file).read_bytes() for file in files), *weights])).hexdigest()[:16]
    return _calling_hosts(entry, f"{entry.__name__}_{digest}")


def _guests_of(function: FunctionType) -> dict[str, FunctionType]:
    named = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    return {
        name: value
        for name, value in named.items()
        if isinstance(value, FunctionType) and not f"{value.__module__}.".startswith(_OFFERED)
    }


def _calling_hosts(function: FunctionType, name: str) -> FunctionType:
    hosts = {spelling: _host_of(guest) for spelling, guest in _guests_of(function).items()}
    return FunctionType(function.__code__, function.__globals__ | hosts, name, function.__defaults__)


def _host_of(guest: FunctionType) -> Callable[..., Any]:
    if guest not in _hosts:
        _hosts[guest] = host = _spare.pop()
        compiled_as(_calling_hosts(guest, guest.__name__))(host)
    return _hosts[guest]
