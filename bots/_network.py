"""The policy network of `champion` and of the bots that `train` writes: two hidden layers that rate one move at a time.

The bots that users have trained import `load_network` and `best_move`, so those two must go on making the same moves.
"""

import os
from typing import NamedTuple

import numpy as np

from chickensim import InputError, Move, View
from chickensim.bots._dense import add_product, load_weights, rectify
from chickensim.bots._features import MOVE_FEATURES, NUMBER_FEATURES, TABLE_FEATURES, Features, describe

FORMAT = 1  # of a file of weights, and so of the features that they read
WIDE = 64
NARROW = 32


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
    shared = network.wide_bias[0].copy()
    add_product(shared, features.table[0], network.table)
    # Moves that cover the same number share that much of their sums too.
    by_cover, covered = np.empty((len(features.numbers), WIDE), np.float32), 0
    ratings = np.zeros(len(view.moves), np.float32)
    for row, move in enumerate(view.moves):
        if not covered >> move.covers & 1:
            covered |= 1 << move.covers
            by_cover[move.covers] = shared
            add_product(by_cover[move.covers], features.numbers[move.covers], network.covered)
        wide, narrow = by_cover[move.covers].copy(), network.narrow_bias[0].copy()
        add_product(wide, features.numbers[move.leaves], network.left)
        add_product(wide, features.moves[row], network.move)
        rectify(wide)
        add_product(narrow, wide, network.narrow)
        rectify(narrow)
        for unit in range(NARROW):
            ratings[row] += narrow[unit] * network.rating[unit, 0]
    return ratings
