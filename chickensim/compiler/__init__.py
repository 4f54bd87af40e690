"""From a Python function to an address.

For a bot, or for a learner's features, `frontend` reads all that it reaches, `lowering` writes LLVM for it, and
`runtime` is the library that it calls. `backend` compiles the engine and nothing else, with numba. `native` finds
machine code in the `cache`, and `linker` loads it.
"""

from chickensim.compiler import cache
from chickensim.compiler.compilation import Compilation
from chickensim.compiler.frontend.capture import Capture, codes_in, unwrapped
from chickensim.compiler.frontend.origin import is_authored, is_authors_module
from chickensim.compiler.frontend.wrappers import is_cached_function
from chickensim.compiler.linker import NativeError, NativeFunction
from chickensim.compiler.native import digest, native_function
from chickensim.compiler.seat_memory import ANSWER_BYTES

__all__ = [
    "ANSWER_BYTES",
    "Capture",
    "Compilation",
    "NativeError",
    "NativeFunction",
    "cache",
    "codes_in",
    "digest",
    "is_authored",
    "is_authors_module",
    "is_cached_function",
    "native_function",
    "unwrapped",
]
