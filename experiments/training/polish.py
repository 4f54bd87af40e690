"""Polishing a policy: it learns from pairs of close moves that are played on for a lap before the critic values them.

A policy that learns straight from a critic learns that critic's errors too. With more than two players the moves differ
by so little that those errors set the limit. A lap of play leaves few of them, and adds noise that many pairs outweigh.
"""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from chickensim import Move, View, World, quantize
from chickensim.bots import heaviest
from chickensim.bots._graph import open_graph, unit_of
from chickensim.bots._network import Network, Weights, best_move, network_of, rate_graph
from chickensim.bots.search._value import play_on
from chickensim.learning.actor_critic import policy_loss
from chickensim.learning.descent import Descent, State, in_numpy, shuffled_batches
from chickensim.learning.networks import without_graph
from chickensim.learning.rollouts import Choices, Rollouts, highest_of_each
from chickensim.players.describer import Describer, floats
from chickensim.rl.lanes import Lanes

_RATE = 0.001
_AVERAGED_SHARE = 1 / 2
_PAIRS_AN_UPDATE = 4096
_TEMPERATURE = 0.01  # of the noise with which the second move is drawn
_WIDEST_GAP = 0.04  # between the ratings of a pair. A clearer choice has little to teach


def _trial_by(policy: Network, critic: Network) -> Callable[..., tuple[np.ndarray]]:
    def try_pair(world: World, first: int, second: int, faces_field: int) -> tuple[np.ndarray]:
        """The mover's margin, in units, after each of two moves, which are given by their places."""
        me, margins = world.seat, np.empty(2, np.float32)

        def choose(view: View) -> Move:
            return heaviest.choose(view) if faces_field and view.seat != me else best_move(policy, view)

        for trial in range(2):
            future = world.copy()
            future.play(world.moves[second if trial else first])
            play_on(future, me, choose, 1)
            if future.over:
                margins[trial] = future.margin(me) / unit_of(world.view(me))
            else:
                graph, sign = open_graph(future, me, faces_field > 0)
                margins[trial] = sign * rate_graph(critic, graph)
        return (margins,)

    return try_pair


class Polisher:
    """The steps take the courses in turn. The starting policy plays the laps, and the critic stays as it is."""

    def __init__(self, courses: Sequence[Lanes], seed: int, policy: Weights, critic: Weights) -> None:
        trial = _trial_by(network_of(policy, quantize), network_of(critic, quantize))
        self._courses = [(Rollouts(each), Describer(trial, each.tables, each.words, [floats(2)])) for each in courses]
        self._seed, self._critic, self._descent = seed, critic, Descent(policy_loss, _RATE, _AVERAGED_SHARE)
        self.state = self._descent.start(policy)

    @property
    def networks(self) -> dict[str, Weights]:
        return {"policy": self.state.average, "value": self._critic}

    def step(self, number: int) -> State:
        rollouts, describer = self._courses[number % len(self._courses)]
        rng, state, alone = np.random.default_rng([self._seed, number]), self.state, rollouts.lanes.rows["alone"]
        waves = [_pairs(choices, describer, alone, rng) for choices in rollouts.play(state.weights, rng)]
        seen, halves, features, margins = jax.tree.map(lambda *parts: np.concatenate(parts), *waves)
        batches = shuffled_batches(rng, len(margins), _PAIRS_AN_UPDATE)
        for rows in batches[: max(1, round(len(margins) / _PAIRS_AN_UPDATE))]:
            state = self._descent.update(
                state, [part[rows] for part in seen], halves[rows], features[rows], margins[rows]
            )
        return in_numpy(state)


def _pairs(choices: Choices, describer: Describer, alone: np.ndarray, rng: np.random.Generator) -> tuple[Any, ...]:
    """For each close choice, what `policy_loss` takes."""
    others = choices.ratings + _TEMPERATURE * rng.gumbel(size=len(choices.ratings))
    others[choices.played] = -np.inf
    pairs = np.column_stack([choices.played, highest_of_each(others, choices.starts)])
    close = np.flatnonzero(np.ptp(choices.ratings[pairs], axis=1) < _WIDEST_GAP)
    lanes, pairs = choices.lanes[close], pairs[close]
    first, second = (pairs - choices.starts[close, None]).T
    (margins,) = describer.describe(lanes, first=first, second=second, faces_field=alone[lanes])
    # With no encoder, the policy reads just the rows of the pair's numbers. So those are made a position of their own.
    table, numbers = without_graph(*choices.graphs[:2])
    own = numbers[close[:, None], choices.halves[pairs].reshape(-1, 4)]
    return (
        (table[close], own, table[close, :0]),
        np.tile([[0, 1], [2, 3]], (len(close), 1, 1)),
        choices.features[pairs],
        margins,
    )
