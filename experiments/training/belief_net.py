"""Training for the belief net: a contrastive loss for picking the real hands from a line-up of sampled ones.

The net rates a world by a sum over the tiles that the others hold. The sum that best picks out the real world is the
logarithm of how much likelier than a sampled one it is.
"""

from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from chickensim.bot.world import World
from chickensim.bots._network import NARROW, Network
from chickensim.bots.search._belief_net import CONTEXT_FEATURES, ITEM_FEATURES, describe_plays, held_groups
from chickensim.learning.descent import State, in_numpy, padded, runs_of, shuffled_batches
from chickensim.rl.describer import Describer, floats, integers
from experiments.training.pooling import CROWDS, DUELS, PoolingLearner, new_pooling, outputs_of

_RATE = 0.004
_LINE_UP = 32  # worlds, the real one first
_LINE_UPS_AN_UPDATE = 64
_KEPT_SHARE = 0.15  # of a round's positions, which are much alike
_TABLES = (*DUELS, *CROWDS) * 10
_GROUPS_A_SHAPE, _ITEMS_A_SHAPE, _HELD_A_SHAPE = 4096, 8192, 1024


def describe_line_up(world: World) -> tuple[np.ndarray, ...]:
    """The belief net's inputs, each held tile's group in each world, and the counts of groups, items and held tiles."""
    view = world.view(world.seat)
    groups, real = describe_plays(view), held_groups(view, world)
    held = np.empty((len(real), _LINE_UP), np.int32)
    held[:, 0] = real
    for suspect in range(1, _LINE_UP):
        held[:, suspect] = held_groups(view, view.sample())
    counts = np.array([len(groups.contexts), len(groups.items), len(real)], np.int32)
    return groups.contexts, groups.items, groups.owners.astype(np.int32), held, counts


class BeliefLearner(PoolingLearner):
    def __init__(self, seed: int, generalist: Network) -> None:
        weights = new_pooling(seed, ITEM_FEATURES, CONTEXT_FEATURES, NARROW, NARROW, 1)
        super().__init__(generalist, _TABLES, weights, line_up_loss, _RATE)
        lanes = self.rollouts.lanes
        rows = [floats(CONTEXT_FEATURES), floats(ITEM_FEATURES), integers(), integers(_LINE_UP), integers(3)]
        self._seed, self._describer = seed, Describer(describe_line_up, lanes.tables, lanes.words, rows)

    def step(self, number: int) -> State:
        state = self.state
        for batch in self.batches(number):
            state = self.descent.update(state, *batch)
        return in_numpy(state)

    def batches(self, number: int) -> Iterator[tuple[np.ndarray, ...]]:
        """A step's line-ups, as `line_up_loss` takes them."""
        rng = np.random.default_rng([self._seed, number])
        described = [
            self._describer.describe(wave.lanes[rng.random(len(wave.lanes)) < _KEPT_SHARE])
            for wave in self.rollouts.play(self.policy, rng)
        ]
        contexts, items, owners, held, counts = map(np.concatenate, zip(*described, strict=True))
        group_counts, item_counts, held_counts = counts.T
        for chosen in shuffled_batches(rng, len(group_counts), _LINE_UPS_AN_UPDATE):
            firsts = np.cumsum(group_counts[chosen]) - group_counts[chosen]
            own_contexts = contexts[padded(runs_of(group_counts, chosen)[0], _GROUPS_A_SHAPE)]
            (own_items, of_items), (own_held, of_held) = runs_of(item_counts, chosen), runs_of(held_counts, chosen)
            yield (
                own_contexts,
                items[padded(own_items, _ITEMS_A_SHAPE)],
                padded(owners[own_items] + firsts[of_items], _ITEMS_A_SHAPE, len(own_contexts)),
                padded(held[own_held] + firsts[of_held, None], _HELD_A_SHAPE),
                padded(of_held, _HELD_A_SHAPE, len(chosen)),
            )


def line_up_loss(weights: Any, contexts: Any, items: Any, owners: Any, held: Any, line_ups: Any) -> Any:
    """The mean cross-entropy of picking the real world. A row of `held` has a held tile's group for each world."""
    beliefs = outputs_of(weights, contexts, items, owners)[:, 0]
    ratings = jax.ops.segment_sum(beliefs[held], line_ups, _LINE_UPS_AN_UPDATE)
    return -jnp.mean(jax.nn.log_softmax(ratings)[:, 0])
