"""The policy network of `champion` and of the bots that `train` writes: two hidden layers that rate one move at a time.

Those bots import `load_network` and `best_move`, so both must stay, and must keep reading every earlier FORMAT.
"""

import os
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chickensim import InputError, Move, View
from chickensim.bots._dense import load_weights
from chickensim.bots._features import MOVE_FEATURES, NUMBER_FEATURES, TABLE_FEATURES, Features, describe

FORMAT = 1  # of a file of weights, and so of the features that they read
WIDE = 64
NARROW = 32

_ZERO = np.float32(0)


class Network(NamedTuple):
    """The policy network's weights. Each matrix has a row for each input, and the first four feed the wide layer."""

    table: np.ndarray
    covered: np.ndarray
    left: np.ndarray
    move: np.ndarray
    wide_bias: np.ndarray
    narrow: np.ndarray
    narrow_bias: np.ndarray
    rating: np.ndarray


SHAPES = {
    "table": (TABLE_FEATURES, WIDE),
    "covered": (NUMBER_FEATURES, WIDE),
    "left": (NUMBER_FEATURES, WIDE),
    "move": (MOVE_FEATURES, WIDE),
    "wide_bias": (1, WIDE),
    "narrow": (WIDE, NARROW),
    "narrow_bias": (1, NARROW),
    "rating": (NARROW, 1),
}


def load_network(path: str | os.PathLike[str]) -> Network:
    """The network in an `.npz` file."""
    arrays = load_weights(path)
    if np.any(arrays.pop("format", FORMAT) != FORMAT):
        raise InputError(f"{path} is from a later chickensim. Upgrade this one to play it.")
    if {name: array.shape for name, array in arrays.items()} != SHAPES:
        raise InputError(f"{path} does not hold the weights of a bot from `chickensim train`.")
    return Network(**arrays)


def best_move(network: Network, view: View) -> Move:
    """The move that the network rates highest."""
    return view.moves[int(np.argmax(rate_moves(network, view, describe(view))))]


def rate_moves(network: Network, view: View, features: Features) -> np.ndarray:
    """The policy's logit for each of `view.moves`: the logarithm of its probability, up to a constant."""
    count = len(view.moves)
    shared = np.empty((1, WIDE), np.float32)
    wide = np.empty((count, WIDE), np.float32)
    narrow = np.empty((count, NARROW), np.float32)
    ratings = np.zeros(count, np.float32)

    for unit in range(WIDE):
        shared[0, unit] = network.wide_bias[0, unit]
    add_to_wide(shared, 0, features.table, 0, network.table)
    for row, move in enumerate(view.moves):
        for unit in range(WIDE):
            wide[row, unit] = shared[0, unit]
        add_to_wide(wide, row, features.numbers, move.covers, network.covered)
        add_to_wide(wide, row, features.numbers, move.leaves, network.left)
        add_to_wide(wide, row, features.moves, row, network.move)
        for unit in range(WIDE):
            wide[row, unit] = max(wide[row, unit], _ZERO)
        for unit in range(NARROW):
            narrow[row, unit] = network.narrow_bias[0, unit]
        add_to_narrow(narrow, row, wide, row, network.narrow)
        for unit in range(NARROW):
            ratings[row] += max(narrow[row, unit], _ZERO) * network.rating[unit, 0]
    return ratings


def product_adder(width: int) -> Callable[[np.ndarray, int, np.ndarray, int, np.ndarray], None]:
    """A function that adds a vector-matrix product to a row of `width` sums.

    With the width fixed and checked beforehand, its inner loop compiles to a few vector instructions.
    """

    def add_product(sums: np.ndarray, target: int, inputs: np.ndarray, source: int, weights: np.ndarray) -> None:
        """sums[target] += inputs[source] @ weights"""
        assert sums.shape[1] == width and weights.shape[1] == width
        for block in range(len(weights) >> 3):
            at = block << 3
            assert 0 <= at < 1 << 16 and at + 7 < len(weights) and at + 7 < inputs.shape[1]
            a, b, c, d = inputs[source, at], inputs[source, at + 1], inputs[source, at + 2], inputs[source, at + 3]
            e, f, g, h = inputs[source, at + 4], inputs[source, at + 5], inputs[source, at + 6], inputs[source, at + 7]
            for unit in range(width):
                ab = a * weights[at, unit] + b * weights[at + 1, unit]
                cd = c * weights[at + 2, unit] + d * weights[at + 3, unit]
                ef = e * weights[at + 4, unit] + f * weights[at + 5, unit]
                gh = g * weights[at + 6, unit] + h * weights[at + 7, unit]
                sums[target, unit] = sums[target, unit] + (ab + cd) + (ef + gh)

    return add_product


add_to_wide, add_to_narrow = product_adder(WIDE), product_adder(NARROW)
