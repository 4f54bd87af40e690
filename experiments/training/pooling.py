"""The forward and backward passes of a pooling network, such as the value net or the belief net, over a batch."""

import numba
import numpy as np

from chickensim.bots.search._pooling import POOLING, Groups, Pooling
from experiments.training.optimiser import new_weights


def new_pooling(rng: np.random.Generator, item: int, context: int, width: int, pooled: int, outputs: int) -> Pooling:
    return Pooling(
        item=new_weights(rng, item, width, 1),
        item_context=new_weights(rng, context, width, 0.5),
        deep=new_weights(rng, width, width, 1),
        deep_bias=new_weights(rng, 1, width, 0),
        pooled=new_weights(rng, width, pooled, 1),
        pooled_context=new_weights(rng, context, pooled, 0.7),
        last=new_weights(rng, pooled, width, 1),
        output=new_weights(rng, width, outputs, 0.1),
    )


class PoolingPass:
    """A pooling network's outputs for a batch of groups, with the activations that its gradient needs."""

    def __init__(self, network: Pooling, groups: Groups) -> None:
        self._network, self._groups = network, groups
        contexts, items, owners = groups
        self._first = _add_and_rectify(items @ network.item, contexts @ network.item_context, owners)
        self._deep = _add_and_rectify(self._first @ network.deep, network.deep_bias, np.zeros_like(owners))
        self._sums = POOLING * _sum_by_owner(self._deep, owners, len(contexts))
        self._pooled = np.maximum(self._sums @ network.pooled + contexts @ network.pooled_context, 0)
        self._last = np.maximum(self._pooled @ network.last, 0)
        self.outputs: np.ndarray = self._last @ network.output

    def gradient(self, at_outputs: np.ndarray) -> Pooling:
        """A loss's gradient at the weights, given its gradient at the outputs."""
        network, (contexts, items, owners) = self._network, self._groups
        at_last = at_outputs @ network.output.T * (self._last > 0)
        at_pooled = at_last @ network.last.T * (self._pooled > 0)
        at_deep = _where_active(self._deep, POOLING * (at_pooled @ network.pooled.T), owners)
        at_first = _where_active(self._first, at_deep @ network.deep.T, np.arange(len(owners)))
        return Pooling(
            item=items.T @ at_first,
            item_context=contexts.T @ _sum_by_owner(at_first, owners, len(contexts)),
            deep=self._first.T @ at_deep,
            deep_bias=_sum_by_owner(at_deep, np.zeros_like(owners), 1),
            pooled=self._sums.T @ at_pooled,
            pooled_context=contexts.T @ at_pooled,
            last=self._pooled.T @ at_last,
            output=self._last.T @ at_outputs,
        )


# NumPy would take several passes for each of these, and longer than for the products.


@numba.njit
def _add_and_rectify(values: np.ndarray, added: np.ndarray, owners: np.ndarray) -> np.ndarray:
    for row in range(len(values)):
        target, source = values[row], added[owners[row]]
        for unit in range(len(target)):
            target[unit] = max(target[unit] + source[unit], np.float32(0))
    return values


@numba.njit
def _sum_by_owner(values: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, values.shape[1]), values.dtype)
    for row in range(len(values)):
        target, source = sums[owners[row]], values[row]
        for unit in range(len(target)):
            target[unit] += source[unit]
    return sums


@numba.njit
def _where_active(activations: np.ndarray, gradients: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Each row's owner's gradient, and 0 for the units that were cut off."""
    passed = np.empty_like(activations)
    for row in range(len(passed)):
        target, active, source = passed[row], activations[row], gradients[owners[row]]
        for unit in range(len(target)):
            target[unit] = source[unit] * np.float32(active[unit] > 0)
    return passed
