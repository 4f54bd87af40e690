"""From a Python function to an address.

For a bot, or for a learner's features, `frontend` reads all that it reaches, `lowering` writes LLVM for it, and
`runtime` is the library that it calls. `backend` compiles the engine and nothing else, with numba. `native` finds
machine code in the `cache`, and `linker` loads it.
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
