"""From a Python function to an address.

`frontend` reads a function and all that it reaches, `runtime` holds what compiled bots call, and `backend` compiles
with numba. `native` finds machine code in the `cache`, and `linker` loads it. Only a miss imports numba.
"""

from chickensim.compiler import cache
from chickensim.compiler.compilation import Compilation
from chickensim.compiler.linker import NativeError, NativeFunction
from chickensim.compiler.native import digest, native_function

__all__ = [
    "Compilation",
    "NativeError",
    "NativeFunction",
    "cache",
    "digest",
    "native_function",
]
