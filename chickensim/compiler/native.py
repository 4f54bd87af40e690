"""The native form of a bot or of the engine: from this process's memory, else from the cache, else compiled."""

import ast
import functools
import gc
import hashlib
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from chickensim.compiler import cache
from chickensim.compiler.frontend.constants import describe
from chickensim.compiler.frontend.program import Program, Uncompilable
from chickensim.compiler.linker import MachineCode, NativeFunction, host_cpu, numba_folder
from chickensim.core.structs import Struct

_COMPILED_SOURCES = (
    "tiles.py",
    "limits.py",
    "core/*.py",
    "engine/*.py",
    "bot/**/*.py",
    "compiler/**/*.py",
    "rules/*.py",
)

_loaded: dict[str, NativeFunction | Uncompilable] = {}


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:40]


@functools.cache
def _environment() -> str:
    import llvmlite

    package = Path(__file__).parent.parent
    sources = [path.read_bytes() for pattern in _COMPILED_SOURCES for path in sorted(package.glob(pattern))]
    numba_version = (numba_folder() / "_version.py").read_bytes()
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    versions = (sys.version, np.__version__, llvmlite.__version__, numba_version)
    return digest(hashlib.sha256(b"".join(sources)).digest(), versions, settings, host_cpu())


def program_key(program: Program, words: int) -> str:
    """Changes with any function that the bot reaches, any value that they read, the engine, a library or the CPU."""
    trees = [(function.source, ast.dump(function.tree, include_attributes=True)) for function in program.functions]
    return digest(_environment(), words, trees, [describe(value) for value in program.bindings.values()])


def function_key(function: Callable[[Any], int], words: int) -> str:
    return digest(_environment(), words, function.__module__, function.__name__)


def native_bot(program: Program, key: str, words: int, on_compile: Callable[[], None]) -> NativeFunction:
    """Raises Uncompilable. Compiling rewrites the program, so its key is taken beforehand."""
    if program.obstacle:
        raise program.obstacle
    return _native(key, lambda emit: emit.compile_program(program, words), on_compile)


def native_function(
    function: Callable[[Any], int], struct: type[Struct], words: int, on_compile: Callable[[], None]
) -> NativeFunction:
    """The native form of one of the engine's functions."""
    return _native(
        function_key(function, words), lambda emit: emit.compile_function(function, struct, words), on_compile
    )


def _native(key: str, build: Callable[[Any], MachineCode], on_compile: Callable[[], None]) -> NativeFunction:
    if key not in _loaded:
        stored = cache.get(key)
        if stored is None:
            on_compile()
            stored = _encode(_compiled(build))
            cache.put(key, stored)
        _loaded[key] = _decode(stored)
    loaded = _loaded[key]
    if isinstance(loaded, Uncompilable):
        raise Uncompilable(*loaded.args)
    return loaded


def _compiled(build: Callable[[Any], MachineCode]) -> MachineCode | Uncompilable:
    # numba makes so many lasting objects that searching them for garbage would slow it markedly.
    gc.disable()
    try:
        from chickensim.compiler.backend import emit

        return build(emit)
    except Uncompilable as obstacle:
        return obstacle
    finally:
        gc.enable()


def _encode(outcome: MachineCode | Uncompilable) -> bytes:
    if isinstance(outcome, Uncompilable):
        return json.dumps({"obstacle": outcome.args}).encode() + b"\n"
    return json.dumps({"entry": outcome.entry, "needs": outcome.needs}).encode() + b"\n" + outcome.object_file


def _decode(stored: bytes) -> NativeFunction | Uncompilable:
    line, _, object_file = stored.partition(b"\n")
    header = json.loads(line)
    if "obstacle" in header:
        return Uncompilable(*header["obstacle"])
    try:
        return NativeFunction(MachineCode(object_file, header["entry"], tuple(header["needs"])))
    except LookupError as error:
        return Uncompilable(0, 1, str(error))
