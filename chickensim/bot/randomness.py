"""Makes `random` and `np.random` draw from the seat's own stream, and refuses what cannot."""

import contextlib
import functools
import inspect
import os
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from chickensim.bot import draws
from chickensim.engine.stream import below, next_word

_MODULES = ("random", "numpy.random")
_STATEFUL = ("seed", "getstate", "setstate", "get_state", "set_state")
_GENERATORS = ("Random", "default_rng", "RandomState")
_ADVICE = "Use view.random(), view.choice() or a plain function of `random`, which draw from the seat's own stream."


class UnrepeatableError(Exception):
    """A bot asked for randomness that the run's seed does not govern."""


def _origin(value: Any) -> tuple[str, str] | None:
    """The module and the name under which `random` or `np.random` offers a value."""
    if not (inspect.isroutine(value) or inspect.isclass(value)):
        return None
    value = getattr(value, "replaces", value)
    name = getattr(value, "__name__", "")
    for module in _MODULES:
        offered = getattr(sys.modules.get(module), name, None)
        if getattr(offered, "replaces", offered) == value:
            return module, name
    return None


def stand_in(value: Any) -> Callable[..., Any] | None:
    """The compilable function that takes the place of one from `random` or `np.random`."""
    origin = _origin(value)
    return draws.STAND_INS[origin[0]].get(origin[1]) if origin else None


def numpy_draw_name(value: Any) -> str | None:
    """The name of a function of `np.random` that only draws."""
    module, name = _origin(value) or ("", "")
    is_draw = module == "numpy.random" and not inspect.isclass(value) and name not in (*_STATEFUL, *_GENERATORS)
    return name if is_draw and "bit_generator" not in name else None


def refusal(value: Any, spelling: str, seeded: bool = True) -> str | None:
    """Why a bot may not use a value while it plays, if it may not. `seeded` is false for a call with no arguments."""
    name = (_origin(value) or ("", ""))[1]
    owner = getattr(value, "__self__", None) if inspect.isroutine(value) and not name else value
    is_generator = isinstance(owner, random.Random) or type(owner).__name__ in ("Generator", "RandomState")
    from_system = value is os.urandom or getattr(value, "__module__", None) == "secrets"
    if name in (*_STATEFUL, "SystemRandom") or (name in _GENERATORS and not seeded) or is_generator or from_system:
        return f"{spelling} would make the run unrepeatable. {_ADVICE}"
    return None


class _SeatRandom(random.Random):
    def random(self) -> float:
        return draws.random()

    def getrandbits(self, k: int) -> int:
        return sum(below(draws.seat_stream(), 2**32) << shift for shift in range(0, k, 32)) % (1 << k)


def numpy_draw(word: int, name: str, /, *args: Any, **kwargs: Any) -> Any:
    """Any function of `np.random`, in its full generality, seeded by a word from the seat's stream."""
    return getattr(np.random.RandomState(np.random.PCG64(word)), name)(*args, **kwargs)


def _replacement(module: str, name: str, real: Any) -> Callable[..., Any]:
    twin = draws.STAND_INS[module].get(name)

    def replacement(*args: Any, **kwargs: Any) -> Any:
        if twin and takes(twin, name, args, kwargs):
            return twin(*args, **kwargs)
        seeded = any(arg is not None for arg in (*args, *kwargs.values()))
        if reason := refusal(real, f"{module}.{name}", seeded):
            raise UnrepeatableError(reason)
        if name in _GENERATORS:
            return real(*args, **kwargs)
        if module == "random":
            return getattr(_SeatRandom(0), name)(*args, **kwargs)
        return numpy_draw(next_word(draws.seat_stream()), name, *args, **kwargs)

    replacement.__dict__["replaces"] = real
    return replacement


def takes(twin: Callable[..., Any], name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    """Whether a stand-in takes these arguments, in which case compiled code makes the very same draws."""
    parameters = twin.__code__.co_varnames[: twin.__code__.co_argcount]
    if len(args) > len(parameters) or not kwargs.keys() <= set(parameters):
        return False
    if name == "choice" and len(args) > 1:
        return False
    return _takes_sequences(name) or all(np.isscalar(arg) for arg in (*args, *kwargs.values()))


def _takes_sequences(name: str) -> bool:
    return name in ("choice", "choices", "sample", "shuffle", "permutation")


@functools.cache
def _replacements() -> list[tuple[Any, str, Any, Any]]:
    found = []
    for module, owner in (("random", random), ("numpy.random", np.random)):
        for name in owner.__all__:
            real = getattr(owner, name)
            if name in ("default_rng", "SystemRandom") or (inspect.isroutine(real) and not inspect.isclass(real)):
                found.append((owner, name, real, _replacement(module, name, real)))
    return found


def redirect_draws(namespaces: Iterable[dict[str, Any]]) -> None:
    """Once a bot is imported. Its modules' globals may hold `from random import choice`, which is replaced for good."""
    by_identity = {id(real): replacement for _, _, real, replacement in _replacements()}
    for namespace in namespaces:
        namespace.update({name: by_identity[id(real)] for name, real in namespace.items() if id(real) in by_identity})


def seat_randomness() -> contextlib.AbstractContextManager[None]:
    """While plain bots play."""
    return _offering([(owner, name, replacement) for owner, name, _, replacement in _replacements()])


@contextlib.contextmanager
def import_randomness() -> Iterator[None]:
    """While a bot's file is imported, which may be in the middle of play."""
    with _offering([(owner, name, real) for owner, name, real, _ in _replacements()]), keeping_random_states():
        seed_for_import()
        yield


def seed_for_import() -> None:
    """Make even what a bot's file draws at random as it is imported the same in every process."""
    random.seed(0)
    np.random.seed(0)


@contextlib.contextmanager
def keeping_random_states() -> Iterator[None]:
    """Loading a bot seeds `random` and `np.random`. Put this around it in the user's own process."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@contextlib.contextmanager
def _offering(functions: list[tuple[Any, str, Any]]) -> Iterator[None]:
    before = [vars(owner)[name] for owner, name, _ in functions]
    for owner, name, function in functions:
        vars(owner)[name] = function
    try:
        yield
    finally:
        for (owner, name, _), function in zip(functions, before, strict=True):
            vars(owner)[name] = function
