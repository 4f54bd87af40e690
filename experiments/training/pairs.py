"""Training for the champion's duel and crowd networks: learn how many points one move is better than another.

Two likely moves are tried in the same real deal, so that most of its luck falls on both. The generalist plays each on
for a few choices, and a value net predicts the rest. Asked sooner, that would teach the policy its own errors.
"""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from chickensim.bot.world import World
from chickensim.bots import _generalist, champion, heaviest
from chickensim.bots._network import Network
from chickensim.bots.search.master import margin_after_choices
from chickensim.learning.actor_critic import Seating, network_of, unit_of, weights_of
from chickensim.learning.descent import Descent, State, in_numpy, shuffled_batches
from chickensim.learning.rollouts import Choices, Rollouts, highest_of_each, rate
from chickensim.rl.describer import Describer, floats
from chickensim.rl.lanes import Lanes
from chickensim.rules import load_rules
from experiments.training.champion import field_of

# Who has the other seats.
ITSELF, HEAVIEST, CHAMPION = range(3)

_RATE = 0.002
_AVERAGED_SHARE = 1 / 2
_ROUNDS_A_STEP = 1600
_PAIRS_AN_UPDATE = 4096

_UNITS_PER_RATING = 0.01  # as the generalist's entropy bonus makes it
_WIDEST_GAP = 3.0  # between the ratings of a pair. A clearer choice has little to teach
_DEPTH = 4  # choices before the value net is asked
_WEIGHT_AMONG_HEAVIEST = 0.5  # since such a pair is played to the end, which is noisier


def try_pair(world: World, others: int, first: int, second: int) -> tuple[np.ndarray]:
    """The mover's margin after each of two moves, which are given by their places in `world.moves`."""
    me, margins = world.seat, np.empty(2, np.float32)
    for trial, place in enumerate((first, second)):
        future = world.copy()
        future.play(world.moves[place])
        if others == HEAVIEST:
            future.play_out(lambda view: _generalist.choose(view) if view.seat == me else heaviest.choose(view))
            margins[trial] = future.margin(me)
        else:
            choose = champion.choose if others == CHAMPION else _generalist.choose
            margins[trial] = margin_after_choices(future, me, choose, _DEPTH)
    return (margins,)


class PairLearner:
    """The learner of a `Seating` that is `alone` plays the `rival`: HEAVIEST, or in a duel the CHAMPION."""

    def __init__(self, seed: int, start: Network, seatings: Sequence[Seating], rival: int = HEAVIEST) -> None:
        seatings = [*seatings] * (_ROUNDS_A_STEP // len(seatings))
        tables = [seating.rules for seating in seatings]
        lanes = Lanes(tables, [field_of("heaviest" if rival == HEAVIEST else "champion", tables)])
        lanes.rows["alone"] = [seating.alone for seating in seatings]
        self._others = np.where(lanes.rows["alone"], rival, ITSELF)
        self._units = np.array([unit_of(seating.rules) for seating in seatings])
        self._seed, self._rollouts = seed, Rollouts(lanes)
        self._describer = Describer(try_pair, lanes.tables, lanes.words, [floats(2)])
        self._descent = Descent(pair_loss, _RATE, _AVERAGED_SHARE)
        self.state = self._descent.start(weights_of(start))

    @property
    def network(self) -> Network:
        return network_of(self.state.average)

    def step(self, number: int) -> State:
        rng, state = np.random.default_rng([self._seed, number]), self.state
        waves = [self._pairs(wave, rng) for wave in self._rollouts.play(state.weights, rng)]
        inputs, leads, weights = map(np.concatenate, zip(*waves, strict=True))
        batches = shuffled_batches(rng, len(leads), _PAIRS_AN_UPDATE)
        for rows in batches[: max(1, round(len(leads) / _PAIRS_AN_UPDATE))]:
            state = self._descent.update(state, inputs[rows], leads[rows], weights[rows])
        return in_numpy(state)

    def _pairs(self, wave: Choices, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """For each close choice: two moves' inputs, the first one's lead as a rating, and the pair's weight."""
        counts, ratings = wave.move_counts, wave.ratings
        starts = np.cumsum(counts) - counts
        played, others = starts + wave.chosen, ratings + rng.gumbel(size=len(ratings))
        others[played] = -np.inf
        pairs = np.column_stack([played, highest_of_each(others, starts, counts)])
        is_close = np.ptp(ratings[pairs], axis=1) < _WIDEST_GAP
        lanes, pairs = wave.lanes[is_close], pairs[is_close]
        first, second = (pairs - starts[is_close, None]).T
        (margins,) = self._describer.describe(lanes, others=self._others[lanes], first=first, second=second)
        leads = (margins[:, 0] - margins[:, 1]) / self._units[lanes] / _UNITS_PER_RATING
        weights = np.where(self._others[lanes] == HEAVIEST, _WEIGHT_AMONG_HEAVIEST, 1)
        return wave.moves[pairs], leads.astype(np.float32), weights.astype(np.float32)


def best_response(seed: int, generalist: Network) -> PairLearner:
    """It starts as the champion, and learns to beat it with two players under `texas`."""
    return PairLearner(seed, champion.DUEL_NETWORK, [Seating(load_rules("texas", 2), True)], CHAMPION)


def pair_loss(policy: Any, inputs: Any, leads: Any, weights: Any) -> Any:
    ratings = rate(policy, inputs.reshape(2 * len(leads), -1), jax.nn.relu).reshape(-1, 2)
    return jnp.mean(weights * (ratings[:, 0] - ratings[:, 1] - leads) ** 2) * _UNITS_PER_RATING / 2
