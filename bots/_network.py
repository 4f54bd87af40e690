"""The family of networks behind `champion`, `search/master`, the judge and the bots that `train` writes.

A network has two hidden layers that rate a pair of numbers, such as a move, or else the position as a whole. It may
have an encoder before them, which passes messages between the numbers along the tiles that join them.

The bots that users have trained import `load_network` and `best_move`, so those two must go on making the same moves.
"""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from chickensim import InputError, Move, View, dense_layer
from chickensim.bots._dense import load_weights
from chickensim.bots._features import MOVE_FEATURES, NUMBER_FEATURES, TABLE_FEATURES, Features, describe
from chickensim.bots._graph import SEEN_WIDTHS, Graph, seen_graph

FORMAT = 2  # of a file of weights, and so of the features that they read
FORMAT_1_RATINGS_A_UNIT = np.float32(128)  # roughly. To divide by a power of two rounds nothing
NARROW = 32
POOLING = 2.0  # times the mean of the numbers' states

Weights = dict[str, np.ndarray]


class Shape(NamedTuple):
    """The sizes of a network."""

    wide: int  # the first hidden layer
    state: int = 0  # of a number in the encoder, or 0 if there is none
    hops: int = 0
    graph: tuple[int, int] = SEEN_WIDTHS
    pair: int = MOVE_FEATURES  # a pair's own features, or 0 if it rates the position as a whole

    def arrays(self) -> dict[str, tuple[int, ...]]:
        """The shape of each array of weights. A matrix has a row for each input."""
        wide, state, hops, (context, node), pair = self
        table, number = (context + state, state) if state else (TABLE_FEATURES, NUMBER_FEATURES)
        hop = {"own": (state, state), "linked": (2 * state, state), "summary": (table, state)}
        return {
            **({"context": (context, state), "node": (node, state)} if state else {}),
            **{f"{name}_{index}": shape for index in range(hops) for name, shape in hop.items()},
            **({"move": (2 * number + pair, wide)} if pair else {}),
            **{"table": (table, wide), "wide_bias": (wide,)},
            **{"narrow": (wide, NARROW), "narrow_bias": (NARROW,), "rating": (NARROW,)},
        }


class Hop(NamedTuple):
    """One passing of messages. A number's state grows by what it makes of itself, its neighbours and the whole."""

    own: Any
    linked: Any
    summary: Any


class Encoder(NamedTuple):
    context: Any
    node: Any
    hops: tuple[Hop, ...]


class Network(NamedTuple):
    """A network that is ready to run. Its matrices are arrays, or are quantized."""

    table: Any
    move: Any  # for a pair's first number, its second, and its own features
    wide_bias: np.ndarray
    narrow: Any
    narrow_bias: np.ndarray
    rating: np.ndarray
    encoder: Any  # an Encoder, or None


def hops_in(weights: Weights) -> int:
    return sum(name.startswith("own_") for name in weights)


def network_of(weights: Weights, prepare: Callable[[np.ndarray], Any] = np.asarray) -> Network:
    """`prepare` may be `quantize`, which is faster, and may choose otherwise between moves that are rated alike."""
    parts: dict[str, Any] = {name: prepare(array) if array.ndim == 2 else array for name, array in weights.items()}
    hops = tuple(Hop(*(parts[f"{name}_{index}"] for name in Hop._fields)) for index in range(hops_in(weights)))
    parts["encoder"] = Encoder(parts["context"], parts["node"], hops) if hops else None
    return Network._make(map(parts.get, Network._fields))


def weights_under(arrays: Weights, name: str) -> Weights:
    """One of the networks of a file, whose arrays are named like `policy/table`."""
    return {key.removeprefix(f"{name}/"): array for key, array in arrays.items() if key.startswith(f"{name}/")}


def read_policy(path: str | os.PathLike[str]) -> Weights:
    """The weights of the policy in an `.npz` file."""
    arrays = load_weights(path)
    if np.any(arrays.pop("format", FORMAT) > FORMAT):
        raise InputError(f"{path} is from a later chickensim. Upgrade this one to play it.")
    try:
        policy = weights_under(arrays, "policy") or _from_format_1(arrays)
        shape = Shape(len(policy["wide_bias"]), len(policy.get("own_0", ())), hops_in(policy))
        if {name: array.shape for name, array in policy.items()} == shape.arrays():
            return policy
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(f"{path} does not hold the weights of a bot from `chickensim train`.")


def _from_format_1(arrays: Weights) -> Weights:
    """It had no encoder, kept the three parts of `move` apart, and made a matrix of each vector."""
    move = np.vstack([arrays.pop(part) for part in ("covered", "left", "move")])
    vectors = {name: arrays[name].ravel() for name in ("wide_bias", "narrow_bias")}
    return arrays | vectors | {"move": move, "rating": arrays["rating"].ravel() / FORMAT_1_RATINGS_A_UNIT}


def load_network(path: str | os.PathLike[str]) -> Network:
    """The policy in an `.npz` file."""
    return network_of(read_policy(path))


def best_move(network: Network, view: View) -> Move:
    """The move that a policy rates highest."""
    return best_rated(view, ratings_by(network, view))


def best_rated(view: View, ratings: np.ndarray) -> Move:
    """The first of `view.moves` with the highest rating."""
    best, most = view.moves[0], ratings[0]
    for row, move in enumerate(view.moves):
        best, most = move if ratings[row] > most else best, max(most, ratings[row])
    return best


def ratings_by(network: Network, view: View) -> np.ndarray:
    """A policy's rating of each of `view.moves`."""
    return rate_moves(network, view, describe(view, every_number=network.encoder is not None))


def rate_moves(network: Network, view: View, features: Features) -> np.ndarray:
    """`ratings_by`, given the features. A network with an encoder needs those of every number."""
    table, numbers, width = features.table, features.numbers, NUMBER_FEATURES
    if network.encoder is not None:
        table, numbers = encode(network.encoder, seen_graph(view, features))
        width = numbers.shape[1]
    inputs = np.empty((len(view.moves), 2 * width + MOVE_FEATURES), np.float32)
    for row, move in enumerate(view.moves):
        inputs[row, :width] = numbers[move.covers]
        inputs[row, width : 2 * width] = numbers[move.leaves]
        inputs[row, 2 * width :] = features.moves[row]
    return rate_pairs(network, table, inputs)


def rate_pairs(network: Network, table: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The rating of each row of `pairs`, which holds the two numbers' rows and then the pair's own features."""
    shared = dense_layer(table[0], network.table, network.wide_bias)
    return _ratings(network, dense_layer(pairs, network.move, shared, relu=True))


def rate_graph(network: Network, graph: Graph) -> float:
    """The rating of a position as a whole."""
    table, _ = encode(network.encoder, graph)
    return float(_ratings(network, dense_layer(table, network.table, network.wide_bias, relu=True))[0])


def _ratings(network: Network, wide: np.ndarray) -> np.ndarray:
    narrow = dense_layer(wide, network.narrow, network.narrow_bias, relu=True)
    ratings = np.empty(len(narrow), np.float32)
    for row in range(len(narrow)):
        rating = np.float32(0)
        for unit in range(NARROW):
            rating += narrow[row, unit] * network.rating[unit]
        ratings[row] = rating
    return ratings


def encode(encoder: Encoder, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """A row for the table, and one for each number."""
    nothing = np.zeros(encoder.node.shape[1], np.float32)
    states = dense_layer(graph.nodes, encoder.node, dense_layer(graph.context[0], encoder.context, nothing), relu=True)
    for index in range(len(encoder.hops)):
        hop, messages = encoder.hops[index], dense_layer(graph.links, states, nothing).reshape(len(states), -1)
        shared = dense_layer(_summary(graph, states)[0], hop.summary, nothing)
        states = states + dense_layer(messages, hop.linked, dense_layer(states, hop.own, shared), relu=True)
    return _summary(graph, states), states


def _summary(graph: Graph, states: np.ndarray) -> np.ndarray:
    """A single row: the graph's context, and then the numbers' states, pooled."""
    (count, width), known = states.shape, graph.context.shape[1]
    shares, row = np.full(count, POOLING / count, np.float32), np.empty((1, known + width), np.float32)
    row[0, :known], row[0, known:] = graph.context[0], dense_layer(shares, states, np.zeros(width, np.float32))
    return row
