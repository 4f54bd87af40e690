"""A sum-pooling network, which rates a group of any number of items. The value net and the belief net are both one.

Each item goes through two layers beside its group's context, and their sum through two more beside the same.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from chickensim.bots._dense import add_product, load_weights, rectify

WIDEST = 128
POOLING = 0.25

_ZERO = np.float32(0)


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
    shared = _add_product(np.zeros((count, width), np.float32), groups.contexts, network.item_context)
    first, deep = np.empty((len(groups.items), width), np.float32), np.empty((len(groups.items), width), np.float32)
    for item in range(len(groups.items)):
        owner = groups.owners[item]
        for unit in range(width):
            first[item, unit] = shared[owner, unit]
            deep[item, unit] = network.deep_bias[0, unit]
    _add_product(deep, _rectify(_add_product(first, groups.items, network.item)), network.deep)

    sums = np.zeros((count, width), np.float32)
    for item in range(len(groups.items)):
        owner = groups.owners[item]
        for unit in range(width):
            sums[owner, unit] += np.float32(POOLING) * max(deep[item, unit], _ZERO)

    pooled = _add_product(np.zeros((count, len(network.last)), np.float32), groups.contexts, network.pooled_context)
    _rectify(_add_product(pooled, sums, network.pooled))
    last = _rectify(_add_product(np.zeros((count, width), np.float32), pooled, network.last))
    ratings = np.zeros(count, np.float32)
    for group in range(count):
        for unit in range(width):
            ratings[group] += last[group, unit] * network.output[unit, output]
    return ratings


def _add_product(sums: np.ndarray, inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    for row in range(len(sums)):
        add_product(sums[row], inputs[row], weights)
    return sums


def _rectify(values: np.ndarray) -> np.ndarray:
    for row in range(len(values)):
        rectify(values[row])
    return values
