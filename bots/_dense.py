"""Dense layers that give the same result compiled and plain: `rl.load_dense` and `rl.run_dense`.

Every sum is taken in float32 and in one fixed order, which `@` does not promise.
"""

import math
import os
import zipfile
from typing import NamedTuple

import numpy as np

from chickensim import InputError

_ZERO = np.float32(0)


class Layer(NamedTuple):
    weights: np.ndarray  # a row for each input
    bias: np.ndarray


class Dense(NamedTuple):
    """Layers, with ReLU or tanh between them."""

    layers: tuple[Layer, ...]
    uses_tanh: bool


def load_dense(path: str | os.PathLike[str], activation: str = "relu") -> Dense:
    """Load a network of dense layers for `run_dense`. Call this at the top of a bot's file.

    Args:
        path: An `.npz` file that holds `weights_0`, of shape (inputs, outputs), and `bias_0`, then `weights_1` and
            `bias_1` and so on.
        activation: The function that follows each layer but the last, which is `"relu"` or `"tanh"`.

    Returns:
        The network, with its weights as float32.

    Raises:
        InputError: The file cannot be read, its arrays are not such layers, or the activation is unknown.
    """
    if activation not in ("relu", "tanh"):
        raise InputError(f"activation must be 'relu' or 'tanh', not {activation!r}.")
    arrays = load_weights(path)
    names = [(f"weights_{index}", f"bias_{index}") for index in range(max(len(arrays) // 2, 1))]
    if set(arrays) != {name for pair in names for name in pair}:
        found = ", ".join(arrays) or "nothing"
        raise InputError(f"{path} must hold weights_0 and bias_0, weights_1 and bias_1 and so on, not {found}.")
    layers = tuple(Layer(arrays[weights], arrays[bias]) for weights, bias in names)
    for index, (weights, bias) in enumerate(layers):
        follows = index == 0 or weights.shape[:1] == layers[index - 1].bias.shape
        if weights.ndim != 2 or weights.shape[1:] != bias.shape or not follows:
            shapes = ", ".join(f"{name} {arrays[name].shape}" for pair in names for name in pair)
            raise InputError(
                f"the shapes in {path} do not fit at layer {index}: {shapes}. "
                "Weights have a row for each input, so PyTorch's need transposing."
            )
    return Dense(layers, activation == "tanh")


def load_weights(path: str | os.PathLike[str]) -> dict[str, np.ndarray]:
    """The arrays in an `.npz` file, as float32."""
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = {name: np.ascontiguousarray(file[name], np.float32) for name in file}
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except (ValueError, TypeError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path} is not an .npz file of numbers, such as np.savez writes.") from None
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise InputError(f"{name} in {path} holds a value that is not finite.")
    return arrays


def run_dense(network: Dense, inputs: np.ndarray) -> np.ndarray:
    """Run a network on one vector. This compiles with the bot that calls it, and gives the same result plain.

    Args:
        network: A network from `load_dense`.
        inputs: A vector with a number for each input of the first layer, such as `rl.observe(view)`.

    Returns:
        The outputs of the last layer, as float32.

    Raises:
        ValueError: The vector has the wrong length.
    """
    values = inputs.astype(np.float32)
    for index in range(len(network.layers)):
        if index > 0 and network.uses_tanh:
            for unit in range(len(values)):
                values[unit] = math.tanh(np.float64(values[unit]))
        elif index > 0:
            rectify(values)
        sums = network.layers[index].bias.copy()
        add_product(sums, values, network.layers[index].weights)
        values = sums
    return values


def add_product(sums: np.ndarray, inputs: np.ndarray, weights: np.ndarray) -> None:
    """sums += inputs @ weights"""
    count, width = weights.shape
    if len(inputs) != count or len(sums) != width:
        raise ValueError(f"this layer takes {count} inputs, not {len(inputs)}")
    # Four inputs at a time, since each pass must load and store every sum.
    for at in range(0, count - 3, 4):
        a, b, c, d = inputs[at], inputs[at + 1], inputs[at + 2], inputs[at + 3]
        for unit in range(width):
            first = a * weights[at, unit] + b * weights[at + 1, unit]
            sums[unit] += first + (c * weights[at + 2, unit] + d * weights[at + 3, unit])
    for at in range(count - count % 4, count):
        for unit in range(width):
            sums[unit] += inputs[at] * weights[at, unit]


def rectify(values: np.ndarray) -> None:
    """ReLU, in place."""
    for unit in range(len(values)):
        values[unit] = max(values[unit], _ZERO)
