"""From one of the engine's functions to machine code that stands alone."""

import warnings
from collections.abc import Callable
from typing import Any

from numba.core import types

from chickensim.compiler.backend.extending import jit
from chickensim.compiler.backend.internals import machine_code_of
from chickensim.compiler.backend.structs import StructType
from chickensim.compiler.linker import MachineCode, prefer_conditional_moves
from chickensim.core.structs import Struct


def compile_function(function: Callable[..., Any], struct: type[Struct], words: int) -> MachineCode:
    """The function takes a struct and returns an integer."""
    prefer_conditional_moves()
    dispatcher, argument = jit(function, is_entry=True), StructType(struct, words)
    with warnings.catch_warnings(action="ignore"):
        dispatcher.compile(types.int64(argument))
    return machine_code_of(dispatcher.overloads[argument,])
