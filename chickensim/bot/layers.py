"""A dense layer of a neural network. Compiled bots call `compiler.runtime.layers` in its place."""

from typing import NamedTuple

import numpy as np

GROUP = 4  # so many products of floats are added to each other before they are added to a sum
LEVELS = np.float32(16384)  # what the largest input of a quantized layer becomes
_SMALLEST, _LARGEST = np.float32(2.0**-60), np.finfo(np.float32).max


class Quantized(NamedTuple):
    """A matrix of weights as whole multiples of one small step, for `dense_layer`."""

    pairs: np.ndarray  # int16, by pair of inputs, output, and input within the pair, which is how CPUs multiply them
    step: np.float32
    shape: tuple[int, ...]  # of the matrix


def quantize(weights: np.ndarray) -> Quantized:
    """Round a layer's weights to 16-bit integers, which `dense_layer` runs faster. Call this at the top of the file.

    The layer then rounds each input too, to a 16,384th of the largest in the call. Its outputs thus change a little,
    so use `compare` to see that the bot is no weaker.

    Args:
        weights: A matrix, with a row for each input and a column for each output.

    Returns:
        The weights to give to `dense_layer`.

    Raises:
        ValueError: It is not a matrix of finite numbers, with 1 to 4,096 rows.
    """
    matrix = np.asarray(weights, np.float64)
    if matrix.ndim != 2 or matrix.size == 0 or len(matrix) > 4096 or not (abs(matrix) <= _LARGEST).all():
        raise ValueError("quantize takes a matrix of finite numbers, with 1 to 4,096 rows")
    # The finest step at which a weight fits in 16 bits and no sum can overflow 32, even if every weight is rounded up.
    sizes, most_in_a_column = abs(matrix), 2**31 // int(LEVELS) - len(matrix) - 1
    step = np.float32(max(sizes.max() / (2**15 - 1), sizes.sum(axis=0).max() / most_in_a_column, _SMALLEST))
    whole = np.pad(np.rint(matrix / step).astype(np.int16), ((0, len(matrix) % 2), (0, 0)))
    return Quantized(np.stack([whole[::2], whole[1::2]], axis=2), step, matrix.shape)


def dense_layer(
    inputs: np.ndarray, weights: np.ndarray | Quantized, bias: np.ndarray, relu: bool = False
) -> np.ndarray:
    """Work out `bias + inputs @ weights`, in the CPU's widest registers if the bot is compiled.

    The result is the same to the last bit on every CPU, compiled or plain, which `@` does not promise. To feed a layer
    from several sources, give the result of one call as the bias of the next.

    >>> dense_layer(np.float32([1, 2]), np.float32([[3, -4], [5, 1]]), np.float32([0.5, 0.5]), relu=True).tolist()
    [13.5, 0.0]

    Args:
        inputs: A vector of float32, or a matrix of such rows. One call for many rows is the faster.
        weights: A matrix of float32, with a row for each input and a column for each output, or one from `quantize`.
        bias: A vector of float32, with a number for each output, or a matrix with such a row for each row of inputs.
        relu: Whether to replace each negative output with 0.

    Returns:
        The outputs, as a new vector or matrix of float32.

    Raises:
        TypeError: An argument is not an array of float32.
        ValueError: The shapes do not fit, or the weights are quantized and an input is not finite.
    """
    check_layer(inputs, weights, bias)
    if isinstance(weights, Quantized):
        sums = bias + _quantized_product(inputs, weights)
    elif inputs.ndim == 1:
        sums = _sums_in_order(inputs, weights, bias)
    else:
        sums = np.array(np.broadcast_to(bias, (len(inputs), weights.shape[1])))
        for row in range(len(inputs)):
            sums[row] = _sums_in_order(inputs[row], weights, sums[row])
    return np.ascontiguousarray(np.where(sums < 0, np.float32(0), sums) if relu else sums)


def _sums_in_order(inputs: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    products, grouped = inputs[:, None] * weights, len(inputs) - len(inputs) % GROUP
    first, second, third, fourth = (products[row:grouped:GROUP] for row in range(GROUP))
    terms = np.concatenate([bias[None], (first + second) + (third + fourth), products[grouped:]])
    # `sum` may add in any order, but running totals have only one.
    return np.cumsum(terms, axis=0)[-1]


def _quantized_product(inputs: np.ndarray, weights: Quantized) -> np.ndarray:
    unit = unit_for(abs(inputs).max(initial=0))
    matrix = weights.pairs.swapaxes(1, 2).reshape(-1, weights.shape[1])[: weights.shape[0]]
    products = np.rint(inputs * (np.float32(1) / unit)).astype(np.int32) @ matrix
    return products.astype(np.float32) * (unit * weights.step)


def unit_for(largest: np.float32) -> np.float32:
    """What a quantized layer rounds its inputs to multiples of, given the size of the largest."""
    if not largest <= _LARGEST:
        raise ValueError("an input of a quantized layer is not finite")
    return max(largest, _SMALLEST) / LEVELS


def check_layer(inputs: np.ndarray, weights: np.ndarray | Quantized, bias: np.ndarray) -> None:
    for array in (inputs, bias) if isinstance(weights, Quantized) else (inputs, weights, bias):
        if not isinstance(array, np.ndarray) or array.dtype != np.float32:
            raise TypeError("dense_layer takes arrays of float32. Convert one with np.asarray(..., np.float32).")
    if len(weights.shape) != 2 or not 1 <= bias.ndim <= inputs.ndim <= 2:
        raise ValueError("dense_layer takes a vector or a matrix of inputs, a matrix of weights, and a bias to match")
    if isinstance(weights, Quantized) and not _is_whole(weights):
        raise TypeError("these weights are not as `quantize` makes them")
    if inputs.shape[-1] != weights.shape[0]:
        raise ValueError(f"this layer takes {weights.shape[0]} inputs, not {inputs.shape[-1]}")
    if bias.shape[-1] != weights.shape[1] or (bias.ndim == 2 and len(bias) != len(inputs)):
        raise ValueError(f"a bias of shape {bias.shape} does not fit {weights.shape[1]} outputs for these inputs")


def _is_whole(weights: Quantized) -> bool:
    """Whether its parts agree. Compiled code trusts them to, and anyone can replace one."""
    has_types = weights.pairs.dtype == np.int16 and isinstance(weights.step, np.float32)
    count, width = weights.shape
    return has_types and count > 0 and width > 0 and weights.pairs.shape == ((count + 1) // 2, width, 2)
