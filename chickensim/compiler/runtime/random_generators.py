"""The draws that have no stand-in, and NumPy's seeded generators. NumPy itself makes all but the commonest."""

import operator
import random
from typing import Any

import numpy as np

from chickensim.bot.draws import seat_stream
from chickensim.bot.randomness import numpy_draw
from chickensim.compiler.runtime import shapes
from chickensim.compiler.runtime.arrays import Array, new_array
from chickensim.compiler.runtime.pcg import Pcg
from chickensim.compiler.runtime.primitives import (
    Static,
    assume,
    hand_back,
    in_python,
    keyword_pairs,
    wrapping,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.core.bits import pick
from chickensim.engine.stream import below, next_word

_LEFT_TO_NUMPY = """
    beta binomial dirichlet exponential gamma geometric gumbel hypergeometric laplace logistic lognormal multinomial
    multivariate_hypergeometric normal permuted poisson standard_normal triangular uniform
"""
_WORD, _HALF_WORD = 2**64, 2**32
_ANY_SEED = np.random.SeedSequence(0)


def draw_from_seat(name: Static, /, *arguments: Static, **named: Static) -> Any:
    if name == "rand" and not len(keyword_pairs(named)):
        return Generator(next_word(seat_stream())).random(arguments)
    if name in ("random", "random_sample") and len(arguments) + len(keyword_pairs(named)) == 1:
        return Generator(next_word(seat_stream())).random(*arguments, **named)
    return in_python(numpy_draw, next_word(seat_stream()), name, *arguments, **named)


@implements(random.getrandbits)
def random_bits(k: Any, /) -> int:
    if not 0 <= k < 63:
        hand_back("getrandbits() compiles for up to 62 bits")
    bits = 0
    for shift in range(0, k, 32):
        bits |= (below(seat_stream(), _HALF_WORD) & (1 << k - shift) - 1) << shift
    return bits


class Generator:
    stands_for = np.random.Generator

    def __init__(self, seed: int) -> None:
        assume("random generators")
        self._bits = Pcg(seed)

    def _by_numpy(self, name: Static, /, *arguments: Static, **named: Static) -> Any:
        bits = self._bits
        state = bits.high, bits.low, bits.step_high, bits.step_low, bits.has_half, bits.half
        drawn, (bits.high, bits.low, bits.has_half, bits.half) = in_python(_draw, state, name, *arguments, **named)
        return drawn

    def random(self, size: Any = None) -> Any:
        return self._bits.fraction() if size is None else _drawn(size, np.float64, self._bits.fraction)

    def integers(self, low: Any, high: Any = None, size: Any = None) -> Any:
        start, stop = (0, operator.index(low)) if high is None else (operator.index(low), operator.index(high))
        if not 0 < stop - start < _HALF_WORD:
            return self._by_numpy("integers", stop - start, None, size) + start

        def draw() -> Any:
            return np.int64(start + self._bits.below(stop - start))

        return draw() if size is None else _drawn(size, np.int64, draw)

    def choice(self, a: Any, size: Any = None, replace: Static = True, p: Any = None) -> Any:
        items: Any = np.arange(a) if isinstance(a, int | np.integer) else np.asarray(a)
        if not replace or items.ndim > 1:
            return self._by_numpy("choice", a, size, replace, p)
        if p is None:
            indices = self.integers(len(items), None, size)
        else:
            chances = np.asarray(p, np.float64)
            if chances.shape != items.shape or not (abs(chances.sum() - 1) < 1e-9 and chances.min() >= 0):
                hand_back("choice() compiles for chances that add up to 1")
            reached = chances.cumsum()
            indices = np.searchsorted(reached / reached[-1], self.random(size), "right")
        return int(indices) if size is None and isinstance(a, int | np.integer) else items[indices]

    def _shuffle(self, items: Any) -> None:
        """With no branch on whether a draw is rejected."""
        last = len(items) - 1
        mask = (1 << max(last, 0).bit_length()) - 1
        while last > 0:
            drawn = self._bits.half_word() & mask
            other = pick(drawn <= last, drawn, last)
            items[last], items[other] = items[other], items[last]
            last -= drawn <= last
            mask >>= last <= mask >> 1

    def shuffle(self, x: Any, /) -> None:
        if not isinstance(x, list | Array):
            hand_back("shuffle() compiles for a list or an array")
        if isinstance(x, Array) and x.ndim > 1:
            x[:] = self.permutation(x)
        else:
            self._shuffle(x)

    def permutation(self, x: Any) -> Any:
        items: Any = np.arange(x) if isinstance(x, int | np.integer) else np.array(x)
        if items.ndim > 1:
            return items[self.permutation(len(items))]
        self._shuffle(items)
        return items


def _drawn(size: Any, cls: Any, draw: Any) -> Any:
    made = new_array(shapes.as_shape(size), cls, shapes.BY_ROWS)
    for index in range(made.size):
        made._data[index] = cls(draw())
    return made


def _define_method(name: str) -> None:
    def method(self: Any, *arguments: Static, **named: Static) -> Any:
        return self._by_numpy(name, *arguments, **named)

    setattr(Generator, name, method)


for _name in _LEFT_TO_NUMPY.split():
    _define_method(_name)


@implements(np.random.default_rng)
def new_generator(seed: Any) -> Any:
    if not isinstance(seed, int | np.integer) or seed < 0:
        hand_back("default_rng() compiles with a whole number for its seed")
    return Generator(int(seed))


def _draw(state: tuple[int, ...], name: str, /, *arguments: Any, **named: Any) -> Any:
    """Have NumPy draw from a compiled generator's state, and give the state after. This runs as plain Python."""
    position, step = (state[at] % _WORD * _WORD + state[at + 1] % _WORD for at in (0, 2))
    bits: Any = np.random.PCG64(_ANY_SEED)
    bits.state = bits.state | {"state": {"state": position, "inc": step}, "has_uint32": state[4], "uinteger": state[5]}
    drawn, after = getattr(np.random.Generator(bits), name)(*arguments, **named), bits.state
    words = (wrapping("add", word, 0) for word in divmod(after["state"]["state"], _WORD))
    return drawn, (*words, after["has_uint32"], after["uinteger"])
