"""How much work compiling one bot may take. Past that, the bot plays as plain Python.

Work is counted and never timed, so a bot has the same fate on any machine, and that fate can be cached.
"""

import collections
from typing import NamedTuple

from chickensim.compiler.frontend.capture import Capture, codes_in
from chickensim.compiler.status import Obstacle

# A step stands for a microsecond or for 16 bytes, whichever its kind of work uses up sooner. So the whole budget is
# about a minute or a gigabyte.
MOST_STEPS = 60_000_000


class Work(NamedTuple):
    steps: float  # for each unit of it
    excess: str  # what is wrong with a bot that spends its budget mostly on this


_TABLES, _CODE = "the tables that it reads are too large", "its code is too long"
_TYPES = "its loops, calls and mixtures of types make too much code"

# What is known before anything is lowered.
VALUE = Work(20, _TABLES)
BYTE_OF_ARRAY = Work(0.8, _TABLES)
BYTE_OF_CODE = Work(50, _CODE)
# What lowering does, as often as it does it.
DATUM = Work(8, _TABLES)
STATIC_OBJECT = Work(100, _TABLES)
COLLISION = Work(2, "too many keys of a dict or set have the same hash in compiled code")
LOWERING = Work(15, _TYPES)  # an expression, an instruction or a block
MERGED_VARIABLE = Work(0.2, _CODE)
# What LLVM is about to be given.
LINE = Work(30, _TYPES)  # as often as it is inlined
PAIR_OF_LINES = Work(0.0008, _CODE)  # in one function


class Budget:
    """It starts with the cost of all that the bot reaches, so one that is plainly too large is refused at once."""

    def __init__(self, capture: Capture) -> None:
        self.steps = 0.0
        self._by_excess = collections.defaultdict[str, float](float)
        self.spend(VALUE, capture.values)
        self.spend(BYTE_OF_ARRAY, capture.array_bytes)
        for function in capture.functions:
            self.spend(BYTE_OF_CODE, sum(len(code.co_code) for code in codes_in(function.__code__)))

    def spend(self, work: Work, units: int = 1) -> None:
        """Call this before the work is done, if its size is known. Raises Obstacle."""
        self.steps += work.steps * units
        self._by_excess[work.excess] += work.steps * units
        if self.steps > MOST_STEPS:
            raise Obstacle(0, 0, f"it is too much to compile: {max(self._by_excess, key=self._by_excess.__getitem__)}")
