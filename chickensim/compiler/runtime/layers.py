"""`dense_layer`, in vector registers. Each lane makes the very sums that `bot.layers` does."""

from typing import Any

import numpy as np

from chickensim.bot import layers
from chickensim.compiler.runtime.arrays import new_array
from chickensim.compiler.runtime.primitives import (
    Static,
    add_vectors,
    convert_vector,
    larger_magnitudes,
    largest_lane,
    load_vector,
    multiply_pairs,
    new_buffer,
    offset_buffer,
    rectify_vector,
    scale_vector,
    split_unions,
    store_vector,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.shapes import BY_ROWS
from chickensim.core.values import inlined

# A vector is taken in blocks, whose sums stay in registers. The widest fills half of the registers of AVX2 or NEON.
_BLOCKS = (64, 32, 16, 4, 1)
_ROUNDED_BLOCK = 16


@implements(layers.dense_layer)
@split_unions
def dense_layer(inputs: Any, weights: Any, bias: Any, relu: Any = False) -> Any:
    layers.check_layer(inputs, weights, bias)
    (count, width), rows = weights.shape, len(inputs) if inputs.ndim == 2 else 1
    values, starts = inputs._dense()._data, bias._dense()._data
    stored: Any = weights.pairs if isinstance(weights, layers.Quantized) else weights
    matrix = stored._dense()._data
    outputs = new_array((*inputs.shape[:-1], width), np.float32, BY_ROWS)
    if isinstance(weights, layers.Quantized):
        values, unit = _rounded(values, rows * count)
    for row in range(rows):
        own, column = offset_buffer(values, row * count), 0
        for lanes in _BLOCKS:
            while width - column >= lanes:
                sums = load_vector(starts, (bias.ndim - 1) * row * width + column, lanes)
                if isinstance(weights, layers.Quantized):
                    sums = _add_integer_products(sums, own, count, matrix, width, column, lanes, unit * weights.step)
                else:
                    sums = _add_products(sums, own, count, matrix, width, column, lanes)
                store_vector(outputs._data, row * width + column, rectify_vector(sums) if relu else sums)
                column, sums = column + lanes, None  # the next block's may be of another length
    return outputs


@inlined
def _add_products(sums: Any, values: Any, count: int, matrix: Any, width: int, column: int, lanes: Static) -> Any:
    def product(row: int) -> Any:
        return scale_vector(load_vector(matrix, row * width + column, lanes), values[row])

    grouped = count - count % layers.GROUP
    for row in range(0, grouped, layers.GROUP):
        halves = add_vectors(product(row), product(row + 1)), add_vectors(product(row + 2), product(row + 3))
        sums = add_vectors(sums, add_vectors(*halves))
    for row in range(grouped, count):
        sums = add_vectors(sums, product(row))
    return sums


@inlined
def _add_integer_products(
    sums: Any, wholes: Any, count: int, pairs: Any, width: int, column: int, lanes: Static, scale: Any
) -> Any:
    def product(row: int) -> Any:
        return multiply_pairs(load_vector(pairs, row * width + 2 * column, 2 * lanes), load_vector(wholes, row, 2))

    total = product(0)
    for row in range(2, count, 2):
        total = add_vectors(total, product(row))
    return add_vectors(sums, scale_vector(convert_vector(total, np.float32), scale))


@inlined
def _rounded(values: Any, count: int) -> tuple[Any, Any]:
    """Some floats as whole multiples of a unit, and that unit."""
    in_blocks = count - count % _ROUNDED_BLOCK
    unit = max(_unit(values, 0, in_blocks, _ROUNDED_BLOCK), _unit(values, in_blocks, count, 1))
    wholes, factor = new_buffer(np.int16, count + 1), np.float32(1) / unit
    _round(values, 0, in_blocks, _ROUNDED_BLOCK, factor, wholes)
    _round(values, in_blocks, count, 1, factor, wholes)
    # An odd input at the end of a row is paired with the next row's first, or with this, and a weight of 0.
    wholes[count] = np.int16(0)
    return wholes, unit


@inlined
def _unit(values: Any, start: int, stop: int, lanes: Static) -> Any:
    if start == stop:
        return layers.unit_for(np.float32(0))
    sizes = load_vector(values, start, lanes)
    for at in range(start, stop, lanes):
        sizes = larger_magnitudes(sizes, load_vector(values, at, lanes))
    return layers.unit_for(largest_lane(sizes))


@inlined
def _round(values: Any, start: int, stop: int, lanes: Static, factor: Any, wholes: Any) -> None:
    for at in range(start, stop, lanes):
        store_vector(wholes, at, convert_vector(scale_vector(load_vector(values, at, lanes), factor), np.int16))
