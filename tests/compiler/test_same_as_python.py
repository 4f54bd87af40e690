"""Corners in which compiled code must give Python's very value, or else hand the move back."""

import ctypes
import functools
import math
import sys

import pytest
from probing import Probe, compiled, module_from, positions

from chickensim.compiler import c_math

PRELUDE = """
ZEROS = [-0.0, 0.0, 0.0, -0.0, -0.0] * 5
def pair(one, other):
    return one * 10 + other
LATER = functools.partial(pair, functools.Placeholder, 1) if hasattr(functools, "Placeholder") else abs
def zeros(a, b):
    return np.array(ZEROS[a:b])
"""
STAY_COMPILED = [
    "np.maximum(zeros(a, b), 0), np.minimum(0, zeros(a, b)), np.maximum(-0.0 * a, 0.0)",
    "np.clip(zeros(a, b), 0, 1), zeros(a, b).clip(0)",
    "np.sort(zeros(a, b)), np.unique(zeros(a, b))",
    "np.maximum(zeros(a, b) + a - 1, 0), (-np.abs(zeros(a, b))).max()",
    "3 in {3, 11}, sorted({11, 3}), list({a + 3, 11}), [number for number in {6, 0}], list({8} | {a})",
]
MAY_HAND_BACK = [
    "zeros(a, b).max(), zeros(a, b).min()",
    "(held := zeros(a, b), np.maximum.at(held, [0], 0.0))[0]",
    "[number for number in {3, 11}]",
    "LATER(a)",
    # Python 3.14 has it. What is not told apart from any other argument here would be passed on as one.
    "functools.partial(lambda *given: len(given), getattr(functools, 'Placeholder', 0), 1)(a)",
]


@functools.cache
def probe():
    lines = [*STAY_COMPILED, *MAY_HAND_BACK]
    cases = (f"def case{case}(view, a, b, x):\n    return {line}\n" for case, line in enumerate(lines))
    return Probe(PRELUDE + "".join(cases), len(lines))


@pytest.mark.parametrize(("case", "line"), list(enumerate([*STAY_COMPILED, *MAY_HAND_BACK])))
def test_it_never_differs(case, line):
    [table] = positions(1)
    kinds = {probe().compare(case, table, a, b, 0.0).kind for a, b in [(0, 1), (0, 2), (1, 4), (0, 25), (1, 20)]}
    assert kinds <= ({"alike"} if line in STAY_COMPILED else {"alike", "handed back"})


@pytest.fixture
def unbound():
    c_math.c_function.cache_clear()
    yield
    c_math.c_function.cache_clear()


def test_a_bot_whose_exp_would_round_otherwise_than_pythons_plays_plain(monkeypatch, unbound):
    module = module_from("import math\ndef choose(view):\n    return view.moves[math.expm1(view.seat) > 9]")
    with monkeypatch.context() as patch:
        patch.setattr(c_math, "math", type("Other", (), {"expm1": lambda x: math.exp(x) - 1}))
        assert "rounds otherwise than math.expm1" in compiled(module.choose).obstacle
    assert compiled(module.choose).native


def test_on_windows_it_is_the_runtime_of_python_that_is_bound(monkeypatch, unbound):
    asked, library = [], c_math._library()
    monkeypatch.setattr(ctypes, "CDLL", lambda name: asked.append(name) or library)
    monkeypatch.setattr(sys, "platform", "win32")
    assert ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(c_math.address_of("math.exp"))(1) == math.e
    assert asked == ["ucrtbase"]
