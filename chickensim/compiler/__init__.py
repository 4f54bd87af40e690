"""From a Python function to an address.

`capture` reads a function and all that it reaches, `native` finds its machine code in the `cache`, and `linker` loads
that code. None of them imports numba, so a warm start does not wait for it. On a miss, `idioms` rewrites what numba
cannot take and `backend` compiles it. `backend` and `linker` alone know numba's internals.
"""

from chickensim.compiler import cache
from chickensim.compiler.compilation import Compilation
from chickensim.compiler.linker import NativeError, NativeFunction
from chickensim.compiler.native import digest, native_function
from chickensim.compiler.support import Parameter, answer_code

__all__ = [
    "Compilation",
    "NativeError",
    "NativeFunction",
    "Parameter",
    "answer_code",
    "cache",
    "digest",
    "native_function",
]
