"""Machine code by its key: from this process's memory, else from the cache, else compiled."""

import functools
import gc
import hashlib
import importlib.util
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from chickensim.compiler import cache
from chickensim.compiler.linker import MachineCode, NativeFunction, host_cpu
from chickensim.core.structs import Struct

T = TypeVar("T")
# Machine code, if there is any, and facts about it that JSON can hold.
Compiled = tuple[MachineCode | None, dict[str, Any]]
Loaded = tuple[NativeFunction | None, dict[str, Any]]

_COMPILED_SOURCES = (
    "tiles.py",
    "limits.py",
    "core/*.py",
    "engine/**/*.py",
    "bot/*.py",
    "compiler/**/*.py",
    "rules/*.py",
)

_loaded: dict[str, Loaded] = {}


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:40]


@functools.cache
def environment() -> str:
    """A digest that changes with this package's source, the libraries or the CPU."""
    import llvmlite

    package = Path(__file__).parent.parent
    sources = [path.read_bytes() for pattern in _COMPILED_SOURCES for path in sorted(package.glob(pattern))]
    versions = (sys.version, sys.flags.optimize, np.__version__, llvmlite.__version__)
    return digest(hashlib.sha256(b"".join(sources)).digest(), versions, host_cpu())


@functools.cache
def _numba_environment() -> str:
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    # Importing numba to ask for its version would take longer than most commands do.
    spec = importlib.util.find_spec("numba")
    assert spec and spec.origin, "numba is not installed"
    return digest(Path(spec.origin).with_name("_version.py").read_bytes(), settings)


def function_key(function: Callable[[Any], int], words: int) -> str:
    return digest(environment(), _numba_environment(), words, function.__module__, function.__name__)


def native_function(
    function: Callable[[Any], int], struct: type[Struct], words: int, on_compile: Callable[[], None]
) -> NativeFunction:
    """The native form of one of the engine's functions, which takes a struct and returns an integer."""
    if not function.__module__.startswith("chickensim.engine."):
        raise TypeError(f"numba compiles only the engine, and {function.__name__} is in {function.__module__}")

    def compile_it() -> Compiled:
        on_compile()
        from chickensim.compiler.backend.emit import compile_function

        return compile_function(function, struct, words), {}

    native, _ = load(function_key(function, words), compile_it)
    assert native
    return native


def load(key: str, compile_it: Callable[[], Compiled]) -> Loaded:
    """Raises LookupError if the code needs something that this process lacks."""
    if key not in _loaded:
        stored = cache.get(key)
        if stored is None:
            stored = _encode(*unhindered(compile_it))
            cache.put(key, stored)
        _loaded[key] = _decode(stored)
    return _loaded[key]


def unhindered(work: Callable[[], T]) -> T:
    """Do some heavy work in Python, clear of two habits of CPython's that would slow it markedly."""
    # Compiling makes many lasting objects, which would be searched for garbage again and again.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return work()
    finally:
        if was_enabled:
            gc.enable()


# CPython keeps its frames in blocks of 16 KB, and gives a block back to the system as soon as it is empty. A loop whose
# calls happen to cross into a new block thus runs ten times as slowly. A frame of just over 2 MB gets a block of 4 MB,
# which leaves room for all the calls below it. The part that is not used is never touched.
unhindered.__code__ = unhindered.__code__.replace(co_stacksize=2**18)


def _encode(code: MachineCode | None, facts: dict[str, Any]) -> bytes:
    header = {"facts": facts, "entry": code and code.entry, "needs": code and code.needs}
    return json.dumps(header).encode() + b"\n" + (code.object_file if code else b"")


def _decode(stored: bytes) -> Loaded:
    line, _, object_file = stored.partition(b"\n")
    header = json.loads(line)
    native = NativeFunction(MachineCode(object_file, header["entry"], tuple(header["needs"]))) if object_file else None
    return native, header["facts"]
