"""Learning a policy: proximal policy optimisation on a round's margin, with a critic that sees every hand.

The critic takes much of the luck out of the returns. The policy sees only its view.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from chickensim.bots._network import NARROW, SHAPES, WIDE, Network
from chickensim.engine.table import SEATS
from chickensim.learning.descent import (
    State,
    descent_on,
    in_numpy,
    new_weights,
    on_cpu,
    padded,
    runs_of,
    shuffled_batches,
)
from chickensim.learning.features import CONTEXT_INPUTS, MOVE_INPUTS, NUMBER_INPUTS
from chickensim.learning.rollouts import Choices, Rollouts, Weights, rate
from chickensim.rl.lanes import Lanes
from chickensim.rl.opponents import Opponent
from chickensim.rules import Rules

_CHOICES_A_STEP = 8192  # roughly
_CHOICES_AN_UPDATE = 1024
_MOVES_A_SHAPE = 1024

_POLICY_RATE = 0.003
_CRITIC_RATE = 0.003
_CRITIC_ONLY_STEPS = 8  # until it is good enough to guide a policy that is good already
_LAMBDA = 0.65
_CLIP = 0.2
_POOLING = 0.25

_ENTROPY_BONUS = 0.01
_FRESH_ENTROPY_BONUS = 0.05  # on top of that, for a policy that starts from nothing
_STEPS_TO_HALVE_IT = 500


class Seating(NamedTuple):
    """A kind of table to learn at. The learner has one seat if it is `alone` among the opponents, and else all."""

    rules: Rules
    alone: bool


class Learned(NamedTuple):
    """All that one step hands to the next."""

    policy: State
    critic: State
    # The policy of a step earlier. It plays while the later one learns, and does so on one core too.
    player: Weights


class Experience(NamedTuple):
    """One step's choices, with the round's margin for each in units of about two tiles' points."""

    choices: Choices
    margins: np.ndarray
    following: np.ndarray  # the same seat's next choice in the round, or -1
    ends: np.ndarray  # where each wave of choices ends. No choice follows one of its own wave


class ActorCritic:
    """A policy and its critic in training. A step depends only on them, the seed and the step's number."""

    def __init__(
        self, seatings: Sequence[Seating], opponents: Sequence[Opponent], seed: int, start: Network | None
    ) -> None:
        # Having freed one large block, glibc keeps smaller ones for reuse. Otherwise much of a step is page faults.
        np.empty(30 << 20, np.uint8)
        each = max(1, round(_CHOICES_A_STEP / sum(map(_usual_choices, seatings))))
        lanes = Lanes([seating.rules for seating in seatings] * each, opponents)
        lanes.rows["alone"] = [seating.alone for seating in seatings] * each
        self._rollouts, self._seed, self._is_fresh = Rollouts(lanes, for_critic=True), seed, start is None
        self.rounds_a_step = len(lanes.tables)
        self._units = np.array([unit_of(seating.rules) for seating in seatings] * each)
        self._policy, self._critic = descent_on(_policy_loss, _POLICY_RATE), descent_on(_critic_loss, _CRITIC_RATE)
        self._values = on_cpu(_values)
        self._next: tuple[int, Experience] | None = None

        rng = np.random.default_rng([seed, 0])
        policy = _new_policy(rng) if start is None else weights_of(start)
        self.state = Learned(self._policy.start(policy), self._critic.start(_new_critic(rng)), policy)

    @property
    def network(self) -> Network:
        """What has been learned, as a bot loads it."""
        return network_of(self.state.policy.average)

    def step(self, number: int, parallel: bool = False) -> Learned:
        """The state after the step with this number, from 1.

        With `parallel`, the next step's rounds are played meanwhile.
        """
        ready, self._next = self._next, None
        experience = ready[1] if ready and ready[0] == number else self._play(self.state.player, number)
        if parallel:
            with ThreadPoolExecutor(1) as thread:
                learning = thread.submit(self._learn, experience, number)
                self._next = number + 1, self._play(self.state.policy.weights, number + 1)
                learned = learning.result()
        else:
            learned = self._learn(experience, number)
        return learned

    def _play(self, policy: Weights, number: int) -> Experience:
        waves = list(self._rollouts.play(policy, np.random.default_rng([self._seed, number, 0])))
        choices = Choices._make(map(np.concatenate, zip(*waves, strict=True)))
        following, latest = np.empty(len(choices.lanes), np.int64), np.full((len(self._units), SEATS), -1)
        ends = np.cumsum([len(wave.lanes) for wave in waves])
        for wave, end in zip(reversed(waves), reversed(ends), strict=True):
            rows = np.arange(end - len(wave.lanes), end)
            following[rows], latest[wave.lanes, wave.seats] = latest[wave.lanes, wave.seats], rows
        margins = self._rollouts.margins() / self._units[:, None]
        return Experience(choices, margins[choices.lanes, choices.seats].astype(np.float32), following, ends)

    def _learn(self, experience: Experience, number: int) -> Learned:
        choices, count = experience.choices, len(experience.margins)
        policy, critic = self.state.policy, self.state.critic
        batches = shuffled_batches(np.random.default_rng([self._seed, number, 1]), count, _CHOICES_AN_UPDATE)
        seen = [(choices.contexts[rows], choices.numbers[rows]) for rows in batches]
        values = np.empty(count, np.float32)
        for rows, inputs in zip(batches, seen, strict=True):
            values[rows] = self._values(critic.weights, *inputs)
        returns = lambda_returns(experience, values, _LAMBDA)

        bonus = _ENTROPY_BONUS + self._is_fresh * _FRESH_ENTROPY_BONUS / (1 + number / _STEPS_TO_HALVE_IT)
        # The last batch is left out if it is mostly made of repeats.
        for rows, inputs in zip(batches[: max(1, round(count / _CHOICES_AN_UPDATE))], seen, strict=False):
            critic = self._critic.update(critic, *inputs, returns[rows])
            if self._is_fresh or number > _CRITIC_ONLY_STEPS:
                moves = _moves_of(choices, rows)
                advantages = returns[rows] - values[rows]
                policy = self._policy.update(policy, *moves, choices.log_chances[rows], advantages, np.float32(bonus))
        return in_numpy(Learned(policy, critic, self.state.policy.weights))


def lambda_returns(experience: Experience, values: np.ndarray, trace: float) -> np.ndarray:
    """For each choice, a blend of the critic's later values for that seat and the round's real margin."""
    returns = experience.margins.copy()
    for rows in reversed(np.split(np.arange(len(returns)), experience.ends[:-1])):
        rows = rows[experience.following[rows] >= 0]
        later = experience.following[rows]
        returns[rows] = (1 - trace) * values[later] + trace * returns[later]
    return returns


def weights_of(network: Network) -> Weights:
    """A bot's network as `rate` takes it."""
    return {
        "wide": np.vstack([network.table, network.move]),
        "wide_bias": network.wide_bias[0],
        "narrow": network.narrow,
        "narrow_bias": network.narrow_bias[0],
        "rating": network.rating[:, 0],
    }


def network_of(policy: Weights) -> Network:
    table, move = np.split(policy["wide"], SHAPES["table"][:1])
    others = {name: weights.reshape(SHAPES[name]) for name, weights in policy.items() if name != "wide"}
    return Network(table, move, **others)


def _usual_choices(seating: Seating) -> float:
    """Roughly how many choices the learner has in a round."""
    rules = seating.rules
    a_seat = max(rules.hand / 2, rules.tile_count / rules.players / 4, 1)
    return a_seat * (1 if seating.alone else rules.players)


def unit_of(rules: Rules) -> float:
    """The points of two average tiles, in which margins are learned."""
    tiles = [rules.points(high, low) for high in range(rules.highest + 1) for low in range(high + 1)]
    return 2 * sum(tiles) / len(tiles)


def _moves_of(choices: Choices, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For some of the choices: their moves' inputs, each move's choice, and each choice's chosen move."""
    (moves, owners), counts = runs_of(choices.move_counts, rows), choices.move_counts[rows]
    chosen = np.cumsum(counts) - counts + choices.chosen[rows]
    return choices.moves[padded(moves, _MOVES_A_SHAPE)], padded(owners, _MOVES_A_SHAPE, len(rows)), chosen


def _policy_loss(policy: Any, moves: Any, owners: Any, chosen: Any, played: Any, advantages: Any, bonus: Any) -> Any:
    """`played` is the logarithm of each chosen move's chance when it was played. Padding has an owner of its own."""
    runs = {"segment_ids": owners, "num_segments": len(chosen) + 1, "indices_are_sorted": True}
    ratings = rate(policy, moves, jax.nn.relu)
    ratings -= jax.ops.segment_max(jax.lax.stop_gradient(ratings), **runs)[owners]
    log_chances = ratings - jnp.log(jax.ops.segment_sum(jnp.exp(ratings), **runs)[owners])
    entropy = -jnp.sum(jnp.exp(log_chances) * log_chances * (owners < len(chosen))) / len(chosen)
    ratios = jnp.exp(log_chances[chosen] - played)
    gains = jnp.minimum(ratios * advantages, jnp.clip(ratios, 1 - _CLIP, 1 + _CLIP) * advantages)
    return -jnp.mean(gains) - bonus * entropy


def _values(critic: Any, contexts: Any, numbers: Any) -> Any:
    """One layer for each number, summed, and then two more."""
    by_number = (numbers.reshape(-1, NUMBER_INPUTS) @ critic["number"]).reshape(*numbers.shape[:2], NARROW)
    by_number += (contexts @ critic["number_context"] + critic["number_bias"])[:, None]
    pooled = _POOLING * sum(jax.nn.relu(by_number[:, number]) for number in range(numbers.shape[1]))
    wide = jax.nn.relu(pooled @ critic["pooled"] + contexts @ critic["context"] + critic["wide_bias"])
    return jax.nn.relu(wide @ critic["narrow"]) @ critic["value"]


def _critic_loss(critic: Any, contexts: Any, numbers: Any, returns: Any) -> Any:
    return jnp.mean((_values(critic, contexts, numbers) - returns) ** 2) / 2


def _new_policy(rng: np.random.Generator) -> Weights:
    return {
        "wide": new_weights(rng, 1, MOVE_INPUTS, WIDE),
        "wide_bias": new_weights(rng, 0, WIDE),
        "narrow": new_weights(rng, 1, WIDE, NARROW),
        "narrow_bias": new_weights(rng, 0, NARROW),
        "rating": new_weights(rng, 0.1, NARROW),
    }


def _new_critic(rng: np.random.Generator) -> Weights:
    return {
        "number": new_weights(rng, 1, NUMBER_INPUTS, NARROW),
        "number_context": new_weights(rng, 0.5, CONTEXT_INPUTS, NARROW),
        "number_bias": new_weights(rng, 0, NARROW),
        "pooled": new_weights(rng, 0.7, NARROW, WIDE),
        "context": new_weights(rng, 0.7, CONTEXT_INPUTS, WIDE),
        "wide_bias": new_weights(rng, 0, WIDE),
        "narrow": new_weights(rng, 1, WIDE, NARROW),
        "value": new_weights(rng, 0.1, NARROW),
    }
