"""Training for the belief network: a contrastive loss for picking the real hands from a line-up of sampled ones.

A world is rated by a sum over the tiles that the others hold. The sum that best picks out the real world is the
logarithm of how much likelier than a sampled one it is.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from chickensim.bot.world import World
from chickensim.bots._features import describe
from chickensim.bots._graph import SEEN_WIDTHS, seen_graph
from chickensim.bots._network import Shape, Weights
from chickensim.bots.search._belief import HOLDING_FEATURES, describe_holdings, halves_of_holdings, holdings_in
from chickensim.learning.descent import State, descent_on, in_numpy, padded, runs_of, shuffled_batches
from chickensim.learning.networks import embed, new_weights, rate_pairs
from chickensim.learning.rollouts import Rollouts, graph_rows
from chickensim.players.describer import Describer, floats, integers
from chickensim.rl.lanes import Lanes
from chickensim.rules import Rules

_SHAPE = Shape(wide=64, state=32, hops=1, pair=HOLDING_FEATURES)
_RATE = 0.004
_ROUNDS_A_STEP = 600
_LINE_UP = 32  # worlds, the real one first
_LINE_UPS_AN_UPDATE = 128
_KEPT_SHARE = 0.25  # of a round's positions, which are much alike
_ROWS_A_SHAPE = 2048


def describe_line_up(world: World) -> tuple[np.ndarray, ...]:
    """The count of the network's pairs, their numbers and features, which worlds bear each out, and the graph."""
    view = world.view(world.seat)
    features, halves = describe(view, every_number=True), halves_of_holdings(view)
    holds = np.empty((len(halves), _LINE_UP), np.float32)
    for suspect in range(_LINE_UP):
        holds[:, suspect] = holdings_in(view, view.sample() if suspect else world)
    context, nodes, links = seen_graph(view, features)
    return np.full(1, len(halves), np.int32), halves, describe_holdings(view, features), holds, context, nodes, links


class BeliefLearner:
    """The steps take the courses in turn. Each is a policy, and tables of one set at which it plays itself."""

    def __init__(self, courses: Sequence[tuple[Weights, Sequence[Rules]]], seed: int) -> None:
        self._seed, self._descent, self._courses = seed, descent_on(line_up_loss, _RATE), []
        for policy, tables in courses:
            lanes = Lanes([*tables] * (_ROUNDS_A_STEP // len(tables)))
            rows = [
                integers(),
                integers(2),
                floats(HOLDING_FEATURES),
                floats(_LINE_UP),
                *graph_rows(lanes, SEEN_WIDTHS),
            ]
            self._courses.append(
                (policy, Rollouts(lanes), Describer(describe_line_up, lanes.tables, lanes.words, rows))
            )
        self.state = self._descent.start(new_weights(np.random.default_rng([seed, 0]), _SHAPE))

    @property
    def networks(self) -> dict[str, Weights]:
        return {"belief": self.state.average}

    def step(self, number: int) -> State:
        state = self.state
        for batch in self.batches(number):
            state = self._descent.update(state, *batch)
        return in_numpy(state)

    def batches(self, number: int) -> Iterator[tuple[Any, ...]]:
        """A step's line-ups, as `line_up_loss` takes them. Padding bears out no world, and so counts for nothing."""
        policy, rollouts, describer = self._courses[number % len(self._courses)]
        rng = np.random.default_rng([self._seed, number])
        waves = (wave.lanes[rng.random(len(wave.lanes)) < _KEPT_SHARE] for wave in rollouts.play(policy, rng))
        counts, halves, features, holds, *graphs = map(
            np.concatenate, zip(*map(describer.describe, waves), strict=True)
        )
        for chosen in shuffled_batches(rng, len(counts), _LINE_UPS_AN_UPDATE):
            rows, owners = runs_of(counts, chosen)
            pairs = (padded(each, _ROWS_A_SHAPE) for each in (owners, halves[rows], features[rows], holds[rows]))
            yield [part[chosen] for part in graphs], *pairs


def line_up_loss(weights: Any, graphs: Any, owners: Any, halves: Any, features: Any, holds: Any) -> Any:
    """The mean cross-entropy of picking the real world."""
    beliefs = rate_pairs(weights, *embed(weights, *graphs), owners, halves, features)
    ratings = jax.ops.segment_sum(beliefs[:, None] * holds, owners, _LINE_UPS_AN_UPDATE)
    return -jnp.mean(jax.nn.log_softmax(ratings)[:, 0])
