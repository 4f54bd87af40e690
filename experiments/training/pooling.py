"""What the belief net and the value nets share in training: the pooling network in JAX, and the generalist's rounds."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from chickensim.bots._network import Network
from chickensim.bots.search._pooling import POOLING, Pooling
from chickensim.learning.actor_critic import weights_of
from chickensim.learning.descent import descent_on, new_weights
from chickensim.learning.rollouts import Rollouts, Weights
from chickensim.rl.lanes import Lanes
from chickensim.rules import Rules, load_rules

DUELS = (*[load_rules("texas", 2)] * 3, load_rules("trains", 2), load_rules("double-six", 2))
CROWDS = (
    *[load_rules("texas", players) for players in (3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 5, 7)],
    *[load_rules("trains", players) for players in (3, 4, 4, 6)],
    *[load_rules("double-six", players) for players in (3, 4, 4, 5)],
)


class PoolingLearner:
    """A pooling network that learns from self-play. Search asks about second-best moves too, so moves are drawn."""

    def __init__(
        self, generalist: Network, tables: Sequence[Rules], weights: Weights, loss: Callable[..., Any], rate: float
    ) -> None:
        self.policy, self.rollouts, self.descent = (
            weights_of(generalist),
            Rollouts(Lanes(tables)),
            descent_on(loss, rate),
        )
        self.state = self.descent.start(weights)

    @property
    def network(self) -> Pooling:
        return Pooling(**{**self.state.average, "deep_bias": self.state.average["deep_bias"][None]})


def new_pooling(seed: int, item: int, context: int, width: int, pooled: int, outputs: int) -> Weights:
    rng = np.random.default_rng([seed, 0])
    return {
        "item": new_weights(rng, 1, item, width),
        "item_context": new_weights(rng, 0.5, context, width),
        "deep": new_weights(rng, 1, width, width),
        "deep_bias": new_weights(rng, 0, width),
        "pooled": new_weights(rng, 1, width, pooled),
        "pooled_context": new_weights(rng, 0.7, context, pooled),
        "last": new_weights(rng, 1, pooled, width),
        "output": new_weights(rng, 0.1, width, outputs),
    }


def outputs_of(weights: Any, contexts: Any, items: Any, owners: Any) -> Any:
    """`rate_groups`, with every output. An item whose owner is past the last group is padding."""
    shared = jax.numpy.take(contexts @ weights["item_context"], owners, axis=0, mode="clip")
    first = jax.nn.relu(items @ weights["item"] + shared)
    deep = jax.nn.relu(first @ weights["deep"] + weights["deep_bias"])
    sums = POOLING * jax.ops.segment_sum(deep, owners, len(contexts))
    pooled = jax.nn.relu(sums @ weights["pooled"] + contexts @ weights["pooled_context"])
    return jax.nn.relu(pooled @ weights["last"]) @ weights["output"]
