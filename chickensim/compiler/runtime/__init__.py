"""What compiled bots call: Python's containers and library, written again as ordinary Python over a few primitives.

It is compiled along with each bot, for the types that the bot uses, so a test such as `isinstance` costs nothing. A
function here either does exactly what the real one does, or hands back. It raises only what the real one would.
Importing this package fills `registry.LIBRARY`.
"""

from chickensim.compiler.runtime import (  # noqa: F401 (importing them registers their functions)
    array_joining,
    array_making,
    array_sorting,
    array_views,
    builtin,
    caching,
    combinatorics,
    counters,
    deques,
    exact_sums,
    functional,
    heaps,
    iterators,
    layers,
    mathematics,
    matrix_products,
    objects,
    random_generators,
    reductions,
    sets,
    sorting,
    ufuncs,
)
