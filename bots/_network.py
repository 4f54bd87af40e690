"""The policy network of `champion` and of the bots that `train` writes: two hidden layers that rate one move at a time.

The bots that users have trained import `load_network` and `best_move`, so those two must go on making the same moves.
"""

import os
from typing import Any, NamedTuple

import numpy as np

from chickensim import InputError, Move, View, dense_layer, quantize
from chickensim.bots._dense import load_weights
from chickensim.bots._features import MOVE_FEATURES, NUMBER_FEATURES, TABLE_FEATURES, Features, describe

FORMAT = 1  # of a file of weights, and so of the features that they read
WIDE = 64
NARROW = 32


class Network(NamedTuple):
    """The policy network's weights. Each matrix has a row for each input, and the first two feed the wide layer."""

    table: Any  # this, `move` and `narrow` are arrays, unless the network is `quantized`
    move: Any  # for the features of the number covered, of the number left, and of the move
    wide_bias: np.ndarray
    narrow: Any
    narrow_bias: np.ndarray
    rating: np.ndarray


# The arrays in a file, which keeps the three parts of `Network.move` apart.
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
_LEFT, _MOVE, _INPUTS = NUMBER_FEATURES, 2 * NUMBER_FEATURES, 2 * NUMBER_FEATURES + MOVE_FEATURES


def load_network(path: str | os.PathLike[str]) -> Network:
    """The network in an `.npz` file."""
    arrays = load_weights(path)
    if np.any(arrays.pop("format", FORMAT) != FORMAT):
        raise InputError(f"{path} is from a later chickensim. Upgrade this one to play it.")
    if {name: array.shape for name, array in arrays.items()} != SHAPES:
        raise InputError(f"{path} does not hold the weights of a bot from `chickensim train`.")
    move = np.vstack([arrays.pop(part) for part in ("covered", "left", "move")])
    return Network(**arrays, move=move)


def arrays_of(network: Network) -> dict[str, np.ndarray]:
    """What the network's file holds."""
    covered, left, move = np.split(network.move, [_LEFT, _MOVE])
    return network._asdict() | {"covered": covered, "left": left, "move": move}


def quantized(network: Network) -> Network:
    """The same network in 16-bit integers. It is faster, and may choose otherwise between moves that it rates alike."""
    return network._replace(table=quantize(network.table), move=quantize(network.move), narrow=quantize(network.narrow))


def best_move(network: Network, view: View) -> Move:
    """The move that the network rates highest."""
    return view.moves[int(np.argmax(rate_moves(network, view, describe(view))))]


def rate_moves(network: Network, view: View, features: Features) -> np.ndarray:
    """The policy's logit for each of `view.moves`: the logarithm of its probability, up to a constant."""
    inputs = np.empty((len(view.moves), _INPUTS), np.float32)
    for row, move in enumerate(view.moves):
        inputs[row, :_LEFT] = features.numbers[move.covers]
        inputs[row, _LEFT:_MOVE] = features.numbers[move.leaves]
        inputs[row, _MOVE:] = features.moves[row]
    shared = dense_layer(features.table[0], network.table, network.wide_bias[0])
    wide = dense_layer(inputs, network.move, shared, relu=True)
    narrow = dense_layer(wide, network.narrow, network.narrow_bias[0], relu=True)
    ratings = np.empty(len(narrow), np.float32)
    for row in range(len(narrow)):
        rating = np.float32(0)
        for unit in range(NARROW):
            rating += narrow[row, unit] * network.rating[unit, 0]
        ratings[row] = rating
    return ratings
