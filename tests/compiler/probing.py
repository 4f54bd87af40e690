"""Calls functions compiled and plain with the same arguments, and compares their very values.

Many functions share one compile, as the cases of one bot. That bot boils a value down to a number, with its types and
the last bits of its floats, and its move tells whether the number is the one that plain Python got.
"""

import ctypes
import itertools
import linecache
import sys
import warnings
from types import ModuleType
from typing import NamedTuple

from tables import choices, copy_of

from chickensim.bot import draws
from chickensim.bot.randomness import redirect_draws, seat_randomness
from chickensim.bot.view import view_of
from chickensim.compiler import Compilation
from chickensim.rules import load_rules

HEADER = """\
import bisect, collections, copy, dataclasses, enum, functools, heapq, itertools, math, operator, random, statistics
import abc, contextlib, types, typing
from fractions import Fraction
import numpy as np
from chickensim import Move, Tile, TileSet

def mixed(code, number):
    return (code * 1000003 + number % 2147483647) % 2147483647

def digest(value):
    if value is None:
        return 1
    if isinstance(value, bool | np.bool_):
        return 2 + int(value) + 2 * isinstance(value, bool)
    if isinstance(value, enum.Enum):
        return mixed(6, digest(value.value))
    if isinstance(value, int | np.integer):
        return mixed(7 + isinstance(value, int) + 2 * isinstance(value, np.int64), int(value))
    if isinstance(value, float | np.floating):
        return mixed(12 + (type(value) is float) + 2 * isinstance(value, float), bits(float(value)))
    if isinstance(value, str):
        return mixed(16, digest([(letter < "5", letter < "M", letter < "h", letter < "p") for letter in value]))
    if isinstance(value, Tile):
        return mixed(17, 20 * value.high + value.low)
    if isinstance(value, Move):
        return mixed(18, 20 * value.covers + value.leaves)
    code = 19 + isinstance(value, tuple) + 2 * isinstance(value, list) + 4 * isinstance(value, set)
    for item in value.items() if isinstance(value, dict) else value:
        code = mixed(code, digest(item))
    return code

def bits(number):
    if number != number or number == 0 or math.isinf(number):
        return 1 if number != number else 2 + (math.copysign(1, number) < 0) + 2 * (number == 0)
    size, exponent = abs(number), 0
    while size >= 2.0**62:
        size, exponent = size / 256, exponent + 1
    while size < 2.0**53:
        size, exponent = size * 256, exponent - 1
    return mixed(mixed(exponent % 1000, int(size)), number < 0)
"""
FIRST_LINE = HEADER.count("\n") + 1

_numbers = itertools.count()


class Outcome(NamedTuple):
    kind: str  # "alike", "raises" (plain Python did, and compiled code handed back), "handed back" or "differs"
    detail: str = ""


def module_from(source, **names):
    module = ModuleType(f"probe{next(_numbers)}")
    file = f"{module.__name__}.py"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    sys.modules[module.__name__] = module
    vars(module).update(names)
    with warnings.catch_warnings(action="ignore"):
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    redirect_draws([vars(module)])
    return module


def positions(count, rules="texas", players=4, first_seed=0):
    seeds = itertools.count(first_seed)
    tables = (copy_of(table) for seed in seeds for table in choices(load_rules(rules, players), seed, 2))
    return list(itertools.islice(tables, 0, 3 * count, 3))


def compiled(choose, words=1, /, **parameters):
    return Compilation(choose, parameters, words, lambda: None)


def ask(compilation, table):
    return compilation.native(ctypes.addressof(table), compilation.parameters_address)


class Probe:
    """`source` defines `case0(view, a, b, x)`, `case1` and so on, of two integers and a float."""

    def __init__(self, source, count, words=1):
        cases = "".join(
            f"    if case == {case}:\n        return digest(case{case}(view, a, b, x))\n" for case in range(count)
        )
        self.module = module_from(f"""{HEADER}{source}
def run(view, case, a, b, x):
{cases}    return 0

def choose(view, case=0, a=0, b=0, x=0.0, expected=0):
    return view.moves[run(view, case, a, b, x) != expected]
""")
        self.compilation = compiled(self.module.choose, words, case=0, a=0, b=0, x=0.0, expected=0)
        assert self.compilation.native, self.compilation.obstacle

    def compare(self, case, position, a, b, x):
        plain, table = copy_of(position), copy_of(position)
        view = view_of(plain, plain.seat)
        draws.set_asked_table(plain)
        try:
            with seat_randomness(), warnings.catch_warnings(action="ignore"):
                expected, error = self.module.run(view, case, a, b, x), None
        except Exception as raised:
            expected, error = -1, raised
        parameters = (ctypes.c_int64 * 6)(self.compilation._parameters[0], case, a, b, 0, expected)
        ctypes.c_double.from_buffer(parameters, 4 * 8).value = x
        code = self.compilation.native(ctypes.addressof(table), ctypes.addressof(parameters))
        if code < 0 and bytes(table) == bytes(position):
            return Outcome("raises" if error else "handed back", self.compilation.why_handed_back(code))
        if code == view.moves[0]._key and bytes(table) == bytes(plain):
            return Outcome("alike")
        return Outcome("differs", f"with a={a}, b={b}, x={x!r}; plain Python gives {error or 'another value'!r}")
