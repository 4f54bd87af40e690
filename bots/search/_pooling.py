"""A sum-pooling network, which rates a group of any number of items. The value net and the belief net are both one.

Each item goes through two layers beside its group's context, and their sum through two more beside the same.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from chickensim import dense_layer
from chickensim.bots._dense import load_weights

WIDEST = 128
POOLING = 0.25


class Pooling(NamedTuple):
    """A pooling network's weights. Each matrix has a row for each input; a constant in the context serves as a bias."""

    item: np.ndarray
    item_context: np.ndarray
    deep: np.ndarray
    deep_bias: np.ndarray
    pooled: np.ndarray
    pooled_context: np.ndarray
    last: np.ndarray
    output: np.ndarray


class Groups(NamedTuple):
    """A pooling network's inputs: groups that each have a context and any number of items."""

    contexts: np.ndarray  # a row for each group
    items: np.ndarray
    owners: np.ndarray  # each item's group


def load_pooling(name: str) -> Pooling:
    """The network whose weights are in `<name>.npz`, beside this file."""
    return Pooling(**load_weights(Path(__file__).with_name(f"{name}.npz")))


def rate_groups(network: Pooling, groups: Groups, output: int) -> np.ndarray:
    """One of the network's outputs, for each group."""
    count, width = len(groups.contexts), len(network.deep)
    shared = dense_layer(groups.contexts, network.item_context, np.zeros(width, np.float32))
    first = dense_layer(groups.items, network.item, shared[groups.owners], relu=True)
    deep = dense_layer(first, network.deep, network.deep_bias[0], relu=True)

    sums = np.zeros((count, width), np.float32)
    for item in range(len(groups.items)):
        owner = groups.owners[item]
        for unit in range(width):
            sums[owner, unit] += np.float32(POOLING) * deep[item, unit]

    context = dense_layer(groups.contexts, network.pooled_context, np.zeros(len(network.last), np.float32))
    pooled = dense_layer(sums, network.pooled, context, relu=True)
    last = dense_layer(pooled, network.last, np.zeros(width, np.float32), relu=True)
    ratings = np.zeros(count, np.float32)
    for group in range(count):
        for unit in range(width):
            ratings[group] += last[group, unit] * network.output[unit, output]
    return ratings
