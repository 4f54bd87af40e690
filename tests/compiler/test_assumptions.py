"""Each assumption about CPython and NumPy holds here, can fail, and costs no answer when it does.

CPython's insides cannot be changed from a test. So most cases change the runtime instead, which is just as if a new
release had moved away from it. A library function that is written in Python is changed itself.
"""

import functools
import inspect
import itertools
import linecache
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy._core import _methods
from probing import Probe, positions

from chickensim.compiler import assumptions, numpy_loops
from chickensim.compiler.frontend import dataclass_methods
from chickensim.compiler.lowering import numbers
from chickensim.compiler.runtime import (
    arithmetic,
    builtin,
    caching,
    hashing,
    heaps,
    matrix_products,
    pcg,
    reductions,
    set_table,
    shapes,
    sorting,
)

_files = itertools.count()


def edit(function, old, new):
    """A change to one function's source, for plain Python and the compiler alike."""

    def apply(patch):
        source, file = inspect.getsource(function), f"edited{next(_files)}.py"
        assert old in source
        source = source[source.index("def ") :].replace(old, new)
        patch.setitem(linecache.cache, file, (len(source), None, source.splitlines(keepends=True), file))
        made = {}
        exec(compile(source, file, "exec"), function.__globals__, made)
        patch.setattr(function, "__code__", made[function.__name__].__code__)

    return apply


def setting(owner, name, value):
    return lambda patch: patch.setattr(owner, name, value)


class ByValue:
    """An array as NumPy 1 had it, whose product with a number has a dtype that depends on that number's size."""

    def __mul__(self, number):
        return np.zeros(1, np.min_scalar_type(number))


PRELUDE = """
WAVES = np.sin(np.arange(30 * 30)).reshape(30, 30)
@dataclasses.dataclass(order=True)
class Point:
    row: int
def half(number):
    return number / 2 if isinstance(number, float) else number // 2
"""
# By assumption, a change that breaks it, and an expression whose value would then be wrong.
CHANGES = {
    "hashes": (setting(hashing, "_PRIME_5", 7), "hash((a, b))"),
    "sets": (setting(set_table, "_NEARBY_PROBES", 0), "list({n * n * 96 % 2048 for n in range(a + 9)})"),
    "heaps": (edit(heaps._sink, "not heap[child] < heap[child + 1]", "heap[child + 1] < heap[child]"),
              "(heapq.heapify(heap := [a + 5, 1, 1.0]), heap)"),
    "bisection": (edit(sorting._bisection, "(start + stop) // 2", "start"), "bisect.bisect([9, 0, a, 1, 2], 4)"),
    "sums": (setting(builtin, "_SUM_IS_COMPENSATED", not builtin._SUM_IS_COMPENSATED), "sum([1e99, x, -1e99])"),
    "statistics": (edit(statistics.median, "(data[i - 1] + data[i]) / 2", "data[i]"), "statistics.median([a, 9.5])"),
    "floats": (edit(arithmetic.rounded, "== 0.5 and error", "== 2"), "round(2.675 * (a > 0), 2)"),
    "caches": (edit(caching.key_of, "is int", "is str"), "((kept := functools.cache(half))(a), kept(float(a)))"),
    "dataclasses": (setting(dataclass_methods, "_COMPARISONS", dataclass_methods._COMPARISONS | {"__lt__": "<="}),
                    "Point(a) < Point(a)"),
    "array sums": (setting(reductions, "_BLOCK", 16), "(WAVES[a] * x).sum(), (WAVES.ravel() * x).sum()"),
    "array layouts": (edit(shapes.axes_from_inside, "axes.insert(index, axis)", "axes.append(axis)"),
                      "(WAVES.T * x).sum(0)"),
    "ufunc loops": (edit(numpy_loops.loop_and_data.__wrapped__, "getattr(np, name)",
                         "getattr(np, name.replace('exp2', 'exp'))"), "np.exp2(WAVES[a])"),
    "matrix products": (edit(matrix_products.loop_layout, "right[0], columns", "right[0] - 1, columns"),
                        "WAVES[:2] @ WAVES[a]"),
    "random generators": (setting(pcg, "_MULTIPLIER_LOW", 5), "np.random.default_rng(a).random()"),
}  # fmt: skip
# These replace a function that the compiler knows by its identity, so they are tried on the checks alone.
OTHER_CHANGES = [
    ("dtypes", setting(np, "ones", lambda count, cls: ByValue())),
    ("array powers", setting(np, "sqrt", lambda numbers: np.exp(np.log(numbers) / 2))),
    ("dot products", setting(np, "dot", lambda left, right: np.inner(left[..., ::-1], right[::-1].T))),
    ("array sums", edit(_methods._mean, "ret, rcount, out=ret", "ret, rcount + 1e-9, out=ret")),
]


@pytest.fixture
def patch(monkeypatch, tmp_path):
    """Nothing that is worked out or compiled under a change outlives the test."""
    caches = (assumptions.holds, numbers.result_class, numpy_loops.loop_and_data)
    monkeypatch.setenv("CHICKENSIM_CACHE", str(tmp_path))
    for cache in caches:
        cache.cache_clear()
    yield monkeypatch
    for cache in caches:
        cache.cache_clear()


def outcomes(lines):
    cases = "".join(f"def case{case}(view, a, b, x):\n    return {line}\n" for case, line in enumerate(lines))
    probe, (table,) = Probe(f"# {next(_files)}{PRELUDE}{cases}", len(lines)), positions(1)
    return [probe.compare(case, table, 3, 5, 0.7) for case in range(len(lines))]


@pytest.mark.parametrize("name", assumptions.CHECKS)
def test_it_holds_with_these_versions(name):
    assert assumptions.holds(name)


def test_every_check_is_relied_on_and_is_shown_to_fail():
    sources = "".join(path.read_text() for path in Path(assumptions.__file__).parent.glob("*/*.py"))
    assert set(re.findall(r'assume\("(.*)"\)', sources)) == set(assumptions.CHECKS)
    assert {*CHANGES, *dict(OTHER_CHANGES)} == set(assumptions.CHECKS)


@pytest.mark.parametrize(("name", "change"), [*((name, each[0]) for name, each in CHANGES.items()), *OTHER_CHANGES])
def test_a_check_notices_a_change(patch, name, change):
    change(patch)
    assert not assumptions.holds(name)


def test_a_bot_still_gives_pythons_answers(patch):
    for change, _ in CHANGES.values():
        change(patch)
    found = dict(zip(CHANGES, outcomes([line for _, line in CHANGES.values()]), strict=True))
    # Python can be asked for these calls, so their moves stay compiled.
    for name in ("statistics", "array sums", "ufunc loops", "matrix products"):
        assert found.pop(name).kind == "alike", name
    for name, outcome in found.items():
        assert outcome.kind == "handed back", name
        assert "work otherwise than compiled code assumes" in outcome.detail


def test_the_other_checks_are_heeded_too(patch):
    for name in ("dtypes", "dot products"):
        patch.setitem(assumptions.CHECKS, name, lambda chance: iter([(0.0, -0.0)]))
    scalar, product = outcomes(["float(np.float32(a) * x)", "float(np.dot(WAVES[a], WAVES[b]))"])
    assert (scalar.kind, product.kind) == ("handed back", "alike")
    assert "the dtypes" in scalar.detail


@pytest.mark.long
@pytest.mark.parametrize("name", CHANGES)
def test_each_answer_would_be_wrong_without_its_check(patch, name):
    change, line = CHANGES[name]
    change(patch)
    patch.setattr(assumptions, "holds", functools.cache(lambda name: True))
    assert outcomes([line])[0].kind == "differs"


def test_a_warm_start_runs_no_check(write_bot, tmp_path):
    bot = write_bot("mine", "def choose(view):\n    return view.moves[sum([view.seat]) % 2]\n")
    code = """if True:
        import sys, mine
        from chickensim.compiler import Compilation
        assert Compilation(mine.choose, {}, 1, lambda: None).native
        print("chickensim.compiler.assumptions" in sys.modules)
    """
    command, environment = [sys.executable, "-c", code], {**os.environ, "CHICKENSIM_CACHE": str(tmp_path / "cache")}
    runs = [subprocess.check_output(command, cwd=Path(bot).parent, env=environment, text=True) for _ in range(2)]
    assert runs == ["True\n", "False\n"]
