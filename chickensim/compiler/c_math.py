"""The functions of C's mathematical library that compiled bots call, which must be the ones behind Python's `math`.

A process may hold several C runtimes, as on Windows, whose `exp` and the like round differently. LLVM would take the
first that it finds, so these symbols have a prefix, and are bound here.
"""

import ctypes
import functools
import math
import sys
from typing import Any

PREFIX = "math."

_OPERANDS = {"pow": 2, "fmod": 2, "copysign": 2, "fma": 3}
_SAMPLES = [(step * 0.618_033_988_749_895 % 1 + 2**-9) * 2.0 ** (step % 12 - 7) for step in range(1000)]


def address_of(symbol: str) -> int:
    """For a symbol such as `math.exp`. Raises LookupError as `c_function` does."""
    return ctypes.cast(c_function(symbol.removeprefix(PREFIX)), ctypes.c_void_p).value or 0


@functools.cache
def c_function(name: str) -> Any:
    """Raises LookupError unless the function gives what Python's does.

    Which library is found can differ from process to process, so this is checked whenever a bot is loaded.
    """
    operands = _OPERANDS.get(name, 1)
    try:
        function = ctypes.CFUNCTYPE(*[ctypes.c_double] * (1 + operands))((name, _library()))
    except (OSError, AttributeError):
        raise LookupError(f"the C library behind math.{name} cannot be found") from None
    # `fma` has one right answer, and `math` has it only from Python 3.13 on.
    if pythons := getattr(math, name, None):
        for arguments in zip(*(_SAMPLES[start:] for start in range(operands)), strict=False):
            if function(*arguments) != pythons(*arguments):
                raise LookupError(f"the C library's {name} rounds otherwise than math.{name}")
    return function


def _library() -> Any:
    """Asked of `math` itself, the loader looks in the libraries that it was linked with."""
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else getattr(math, "__file__", None))
