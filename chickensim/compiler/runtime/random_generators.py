"""The draws of `np.random` that have no stand-in, and its seeded generators. NumPy itself makes them."""

from typing import Any

import numpy as np

from chickensim.bot.draws import seat_stream
from chickensim.bot.randomness import numpy_draw
from chickensim.compiler.runtime.library import implements
from chickensim.compiler.runtime.primitives import Static, hand_back, in_python
from chickensim.engine.stream import next_word

_METHODS = """
    beta binomial choice dirichlet exponential gamma geometric gumbel hypergeometric integers laplace logistic
    lognormal multinomial multivariate_hypergeometric normal permutation permuted poisson random standard_normal
    triangular uniform
"""
_WORD = 2**64
_ANY_SEED = np.random.SeedSequence(0)


def draw_from_seat(name: Static, /, *arguments: Static, **named: Static) -> Any:
    return in_python(numpy_draw, next_word(seat_stream()), name, *arguments, **named)


class Generator:
    stands_for = np.random.Generator

    def __init__(self, state: tuple[int, ...]) -> None:
        self._state = state

    def shuffle(self: Any, x: Any, /) -> None:
        if not isinstance(x, list | np.ndarray):
            hand_back("shuffle() compiles for a list or an array")
        before, order = x.copy(), self.permutation(len(x))
        for place in range(len(x)):
            x[place] = before[order[place]]


def _define_method(name: str) -> None:
    def method(self: Any, *arguments: Static, **named: Static) -> Any:
        drawn, self._state = in_python(_draw, self._state, name, *arguments, **named)
        return drawn

    setattr(Generator, name, method)


for _name in _METHODS.split():
    _define_method(_name)


@implements(np.random.default_rng)
def new_generator(seed: Any) -> Any:
    if seed is None:
        hand_back("a generator has no seed")
    return Generator(in_python(_first_state, seed))


# These run as plain Python.


def _first_state(seed: Any) -> tuple[int, ...]:
    return _state_of(np.random.PCG64(seed))


def _state_of(bits: Any) -> tuple[int, ...]:
    state = bits.state
    halves = (*divmod(state["state"]["state"], _WORD), *divmod(state["state"]["inc"], _WORD))
    return (*(half - _WORD // 2 for half in halves), state["has_uint32"], state["uinteger"])


def _draw(state: tuple[int, ...], name: str, /, *arguments: Any, **named: Any) -> Any:
    place, step = ((state[at] + _WORD // 2) * _WORD + state[at + 1] + _WORD // 2 for at in (0, 2))
    bits: Any = np.random.PCG64(_ANY_SEED)
    bits.state = bits.state | {"state": {"state": place, "inc": step}, "has_uint32": state[4], "uinteger": state[5]}
    return getattr(np.random.Generator(bits), name)(*arguments, **named), _state_of(bits)
