"""Gradient descent with JAX and optax, for every network that the project trains."""

import functools
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np
import optax

from chickensim.bots._network import Weights

_WARM_UP_UPDATES = 50
_STEADY_UPDATES = 2000
_AVERAGED_SHARE = 1 / 4
_RMS_OF_ADAM = 0.2
_THREADS = "PJRT_NPROC"


class State(NamedTuple):
    """A network in training."""

    weights: Weights
    average: Weights  # over the latest updates. It is less noisy, so it is the one that is kept
    moments: Any  # the optimiser's
    updates: Any


class Descent:
    """Muon, with a learning rate that falls as one over the root of the updates.

    Nothing depends on how long training is to last, so it can stop at any step, and later go on.
    """

    def __init__(self, loss: Callable[..., Any], rate: float, averaged_share: float = _AVERAGED_SHARE) -> None:
        self._averaged_share = averaged_share
        # Apart, since a batch of a new shape then compiles only the gradient again.
        self._gradient, self._apply = on_cpu(jax.grad(loss)), on_cpu(self._applied)

        def rate_at(updates: Any) -> Any:
            warmth = jax.numpy.minimum((updates + 1) / _WARM_UP_UPDATES, 1)
            return rate * warmth / jax.numpy.sqrt(1 + updates / _STEADY_UPDATES)

        self._optimiser = optax.contrib.muon(rate_at, consistent_rms=_RMS_OF_ADAM)
        self._new_moments = on_cpu(self._optimiser.init)

    def start(self, weights: Weights) -> State:
        return in_numpy(State(weights, weights, self._new_moments(weights), np.int32(0)))

    def update(self, state: State, *batch: Any) -> State:
        """The state after learning from a batch, which the loss takes after the weights."""
        return self._apply(state, self._gradient(state.weights, *batch))

    def _applied(self, state: State, gradient: Weights) -> State:
        changes, moments = self._optimiser.update(gradient, state.moments, state.weights)
        weights = optax.apply_updates(state.weights, changes)
        average = optax.incremental_update(weights, state.average, 1 / (1 + state.updates * self._averaged_share))
        return State(weights, average, moments, state.updates + 1)


@functools.cache
def descent_on(loss: Callable[..., Any], rate: float) -> Descent:
    """The one for a loss, so that a process compiles it only once."""
    return Descent(loss, rate)


def on_cpu(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function compiled by JAX. These networks are too small to gain from a GPU, whose sums may vary too."""
    compiled, cpu = jax.jit(function), _cpu()

    def call(*arguments: Any) -> Any:
        with jax.default_device(cpu):
            return compiled(*arguments)

    return call


@functools.cache
def _cpu() -> Any:
    """JAX's CPU, with one thread unless it has started already. More would split sums by the number of cores."""
    is_ours = _THREADS not in os.environ
    os.environ.setdefault(_THREADS, "1")
    try:
        return jax.devices("cpu")[0]
    finally:
        if is_ours:
            del os.environ[_THREADS]


def in_numpy(tree: Any) -> Any:
    return jax.tree.map(np.asarray, tree)


def padded(rows: np.ndarray, multiple: int) -> np.ndarray:
    """The rows and enough more to reach a multiple, since JAX compiles afresh for each shape."""
    missing = -len(rows) % multiple
    return np.concatenate([rows, np.zeros((missing, *rows.shape[1:]), rows.dtype)]) if missing else rows


def runs_of(counts: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of rows that come in runs of these lengths: the rows of the chosen runs, and each one's place in `chosen`."""
    starts, lengths = np.cumsum(counts) - counts, counts[chosen]
    places = np.repeat(np.arange(len(chosen)), lengths)
    return np.arange(len(places)) + (starts[chosen] - (np.cumsum(lengths) - lengths))[places], places


def shuffled_batches(rng: np.random.Generator, count: int, size: int) -> np.ndarray:
    """The numbers below `count`, shuffled into rows of one size. The last is filled up from the first."""
    return np.resize(rng.permutation(count), (-(-count // size), size))
