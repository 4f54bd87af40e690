"""What compiled bots call: Python's containers and library, written again as ordinary Python over a few primitives.

It is compiled along with each bot, for the types that the bot uses, so a test such as `isinstance` costs nothing. A
function here either does exactly what the real one does, or hands back. It raises only what the real one would.
Importing this package fills `registry.LIBRARY`.
"""

from chickensim.compiler.runtime import (
    array_editing,
    array_formulas,
    array_joining,
    array_making,
    array_sorting,
    builtin,
    caching,
    combinatorics,
    counters,
    deques,
    exact_sums,
    functional,
    heaps,
    iterators,
    linear_algebra,
    mathematics,
    objects,
    random_generators,
    rationals,
    reductions,
    sets,
    sorting,
    ufuncs,
)

__all__ = [
    "array_editing",
    "array_formulas",
    "array_joining",
    "array_making",
    "array_sorting",
    "builtin",
    "caching",
    "combinatorics",
    "counters",
    "deques",
    "exact_sums",
    "functional",
    "heaps",
    "iterators",
    "linear_algebra",
    "mathematics",
    "objects",
    "random_generators",
    "rationals",
    "reductions",
    "sets",
    "sorting",
    "ufuncs",
]
