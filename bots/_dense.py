"""Networks of dense layers, which play the same compiled and plain: `rl.load_dense` and `rl.run_dense`."""

import math
import os
import zipfile
from typing import Any, NamedTuple

import numpy as np

from chickensim import InputError, dense_layer, quantize


class Layer(NamedTuple):
    weights: Any  # a matrix with a row for each input, or that quantized
    bias: np.ndarray


class Dense(NamedTuple):
    """Layers, with ReLU or tanh between them."""

    layers: tuple[Layer, ...]
    uses_tanh: bool


def load_dense(path: str | os.PathLike[str], activation: str = "relu", quantized: bool = False) -> Dense:
    """Load a network of dense layers for `run_dense`. Call this at the top of a bot's file.

    Args:
        path: An `.npz` file that holds `weights_0`, of shape (inputs, outputs), and `bias_0`, then `weights_1` and
            `bias_1` and so on.
        activation: The function that follows each layer but the last, which is `"relu"` or `"tanh"`.
        quantized: Whether to round the weights to 16-bit integers, as `chickensim.quantize` does.

    Returns:
        The network.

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
    if quantized:
        layers = tuple(Layer(quantize(weights), bias) for weights, bias in layers)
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
    """Run a network. This compiles with the bot that calls it, and gives the same result plain.

    Args:
        network: A network from `load_dense`.
        inputs: A vector with a number for each input of the first layer, such as `rl.observe(view)`, or a
            matrix of such rows.

    Returns:
        The outputs of the last layer, as float32.

    Raises:
        ValueError: A vector has the wrong length.
    """
    values = inputs.astype(np.float32)
    for index in range(len(network.layers)):
        layer, is_hidden = network.layers[index], index < len(network.layers) - 1
        values = dense_layer(values, layer.weights, layer.bias, is_hidden and not network.uses_tanh)
        if is_hidden and network.uses_tanh:
            units = values.ravel()
            for unit in range(len(units)):
                units[unit] = math.tanh(np.float64(units[unit]))
    return values
