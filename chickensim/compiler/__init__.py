"""From a Python function to an address.

`capture` reads a function and all that it reaches, `native` finds its machine code in the `cache`, and `linker` loads
that code. None of them imports numba, so a warm start does not wait for it. On a miss, `idioms` rewrites what numba
cannot take and `backend` compiles it. `backend` and `linker` alone know numba's internals.
"""
