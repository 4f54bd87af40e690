"""Training for the value nets: TD(λ) on each seat's margin, in rounds that the generalist plays against itself."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np

from chickensim.bot.world import World
from chickensim.bots._network import WIDE, Network
from chickensim.bots.search._pooling import WIDEST
from chickensim.bots.search._value_net import (
    CONTEXT_FEATURES,
    ITEM_FEATURES,
    PLACES,
    POINTS_PER_UNIT,
    can_predict,
    describe_world,
    place_of,
)
from chickensim.engine.table import SEATS
from chickensim.learning.descent import State, in_numpy, on_cpu, padded, runs_of, shuffled_batches
from chickensim.rl.describer import Describer, floats, integers
from chickensim.rules import Rules
from experiments.training.pooling import PoolingLearner, new_pooling, outputs_of

_RATE = 0.003
_LAMBDA = 0.65
_ROUNDS_A_STEP = 500
_POSITIONS_AN_UPDATE = 1024
_NO_PLACE = -1


def describe_position(world: World) -> tuple[np.ndarray, ...]:
    """The value net's context and items, and the count of those items."""
    groups = describe_world(world.view(world.seat), world)
    return groups.contexts, groups.items, np.full(1, len(groups.items), np.int32)


class ValueLearner(PoolingLearner):
    def __init__(self, seed: int, generalist: Network, tables: Sequence[Rules]) -> None:
        tables = [*tables] * (_ROUNDS_A_STEP // len(tables))
        weights = new_pooling(seed, ITEM_FEATURES, CONTEXT_FEATURES, WIDE, WIDEST, PLACES)
        super().__init__(generalist, tables, weights, _loss, _RATE)
        self._seed, self._outputs = seed, on_cpu(outputs_of)
        self._places = np.array([places_at(rules.players) for rules in tables])
        lanes, rows = self.rollouts.lanes, [floats(CONTEXT_FEATURES), floats(ITEM_FEATURES), integers()]
        self._describer = Describer(describe_position, lanes.tables, lanes.words, rows)

    def step(self, number: int) -> State:
        rng, waves, described = np.random.default_rng([self._seed, number]), [], []
        for wave in self.rollouts.play(self.policy, rng):
            waves.append((wave.lanes, self._places[wave.lanes, wave.seats]))
            described.append(self._describer.describe(wave.lanes))
        contexts, items, counts = map(np.concatenate, zip(*described, strict=True))

        batches, values = [], np.empty((len(contexts), PLACES), np.float32)
        for rows in shuffled_batches(rng, len(contexts), _POSITIONS_AN_UPDATE):
            own, owners = runs_of(counts, rows)
            groups = contexts[rows], items[padded(own, len(rows))], padded(owners, len(rows), len(rows))
            values[rows] = self._outputs(self.state.weights, *groups)
            batches.append((rows, groups))
        targets = lambda_targets(waves, values, self.rollouts.margins() / POINTS_PER_UNIT, _LAMBDA)
        state = self.state
        for rows, groups in batches:
            state = self.descent.update(state, *groups, targets[rows])
        return in_numpy(state)


def places_at(players: int) -> np.ndarray:
    """By mover and seat, the value net's output for that seat, if it has one."""
    places = np.full((SEATS, SEATS), _NO_PLACE)
    for mover, seat in np.ndindex(players, players):
        if can_predict(seat, mover, players):
            places[mover, seat] = place_of(seat, mover, players)
    return places


def lambda_targets(
    waves: Sequence[tuple[np.ndarray, np.ndarray]], values: np.ndarray, margins: np.ndarray, trace: float
) -> np.ndarray:
    """For each value, a blend of the net's later values for that seat and the real margin. NaN where no seat is.

    A wave is some lanes, and the place of each seat in them. `values` has a row for each of those, wave after wave.
    """
    targets, returns, end = np.full_like(values, np.nan), margins.copy(), len(values)
    for lanes, places in reversed(waves):
        end -= len(lanes)
        rows, seats = np.nonzero(places != _NO_PLACE)
        cells, owners = (end + rows, places[rows, seats]), (lanes[rows], seats)
        targets[cells] = returns[owners]
        returns[owners] = trace * returns[owners] + (1 - trace) * values[cells]
    return targets


def _loss(weights: Any, contexts: Any, items: Any, owners: Any, targets: Any) -> Any:
    errors = outputs_of(weights, contexts, items, owners) - jnp.nan_to_num(targets)
    return jnp.sum(errors**2 * ~jnp.isnan(targets)) / len(contexts) / 2
