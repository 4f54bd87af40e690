"""SOAP (Vyas and others, 2024): Adam, run in the eigenbasis of a matrix's recent gradients."""

from typing import NamedTuple

import numpy as np

_MOMENTUM = 0.9
_MEMORY = 0.99
_STEPS_PER_BASIS = 20


class Moments(NamedTuple):
    """The optimiser's running means for one matrix of weights."""

    gradient: np.ndarray
    square: np.ndarray  # in the eigenbasis
    row_products: np.ndarray
    column_products: np.ndarray
    row_basis: np.ndarray
    column_basis: np.ndarray


def new_weights(rng: np.random.Generator, inputs: int, outputs: int, gain: float) -> np.ndarray:
    return (rng.standard_normal((inputs, outputs)) * gain / inputs**0.5).astype(np.float32)


def new_moments(weights: np.ndarray) -> Moments:
    rows, columns = weights.shape
    shapes = (weights.shape, weights.shape, *[(rows, rows), (columns, columns)] * 2)
    return Moments._make(np.zeros(shape, np.float32) for shape in shapes)


def descend(weights: np.ndarray, gradient: np.ndarray, moments: Moments, rate: float, step: int) -> None:
    """Update the weights and their moments in place. Steps count from 1."""
    _blend(moments.gradient, gradient, _MOMENTUM)
    _blend(moments.row_products, gradient @ gradient.T, _MEMORY)
    _blend(moments.column_products, gradient.T @ gradient, _MEMORY)
    rows, columns = moments.row_basis, moments.column_basis
    if step < _STEPS_PER_BASIS // 2 or step % _STEPS_PER_BASIS == 0:
        rows[:] = np.linalg.eigh(moments.row_products)[1]
        columns[:] = np.linalg.eigh(moments.column_products)[1]
    _blend(moments.square, (rows.T @ gradient @ columns) ** 2, _MEMORY)
    mean = rows.T @ moments.gradient @ columns / (1 - _MOMENTUM**step)
    spread = np.sqrt(moments.square / (1 - _MEMORY**step)) + 1e-7
    weights -= rate * (rows @ (mean / spread) @ columns.T)


def _blend(mean: np.ndarray, value: np.ndarray, keep: float) -> None:
    mean += (1 - keep) * (value - mean)
    # A dead unit's means decay for ever, and arithmetic on subnormal floats is very slow.
    mean[np.abs(mean) < 1e-30] = 0
