"""Learning a policy from a critic that sees every hand, and that critic from the policy's play.

At each choice, three moves are tried in the real deal, and the critic values the table after each. The policy, which
sees only its view, learns how much better one move is than another. The luck of the deal falls on all three alike.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from chickensim.bots._graph import OPEN_WIDTHS, Graph
from chickensim.bots._network import Shape, Weights
from chickensim.learning.descent import State, descent_on, in_numpy, shuffled_batches
from chickensim.learning.features import describe_outcome
from chickensim.learning.networks import embed, in_chunks, new_weights, rate_pairs, values_of
from chickensim.learning.rollouts import Choices, Rollouts, graph_rows, highest_of_each
from chickensim.players.describer import Describer, floats
from chickensim.rl.lanes import Lanes
from chickensim.rl.opponents import Opponent
from chickensim.rules import Rules

_CHOICES_A_STEP = 12_000  # roughly
_CHOICES_AN_UPDATE = 512

# The learning rates that suit networks that know nothing, and ones that are good already.
FRESH_RATE, FINE_RATE = 0.003, 0.001
_LAMBDA = 0.8

# The moves that are tried are the policy's favourite, and two that are drawn with this much noise on their ratings.
_TEMPERATURES = (0, 0.04, 0.25)
_CHANCES_TO_PLAY = (0.8, 0.15, 0.05)
_CLOSE = 0.2  # two moves whose ratings are this far apart count half as much as a tie

# With more than two players an encoder gains a policy little, and would make it four times as slow.
_DUEL_POLICY, _CROWD_POLICY = Shape(wide=64, state=32, hops=2), Shape(wide=64)
_CRITIC = Shape(wide=128, state=48, hops=2, graph=OPEN_WIDTHS, pair=0)

_values = in_chunks(values_of)


class Seating(NamedTuple):
    """A kind of table to learn at. The learner has one seat if it is `alone` among the opponents, and else all."""

    rules: Rules
    alone: bool


class Learned(NamedTuple):
    """All that one step hands to the next."""

    policy: State
    critic: State
    # The two of a step earlier. They play while the later ones learn, and do so on one core too.
    players: tuple[Weights, Weights]


class Trials(NamedTuple):
    """Choices, with the moves that were tried at each. Margins are in units of two average tiles' points."""

    lanes: np.ndarray
    seats: np.ndarray
    seen: Graph
    halves: np.ndarray  # by choice and tried move, as are the next two
    features: np.ndarray
    values: np.ndarray  # the critic's
    played: np.ndarray  # which of the tried moves
    signs: np.ndarray  # of the critic's output after that move, or 0 if it ended the round
    outcomes: Graph  # the critic's inputs then


class Course:
    """Tables that share a set of tiles, with enough of them for one step."""

    def __init__(self, seatings: Sequence[Seating], opponents: Sequence[Opponent]) -> None:
        lanes = lanes_for(seatings, opponents, _CHOICES_A_STEP)
        tables = [seating.rules for seating in seatings] * (len(lanes.tables) // len(seatings))
        self.rounds, self._rollouts = len(tables), Rollouts(lanes)
        self._units = np.array(list(map(unit_of, tables)))
        self._is_duel = np.array([rules.players == 2 for rules in tables])
        rows = [floats(), floats(), *graph_rows(lanes, OPEN_WIDTHS)]
        self._describer = Describer(describe_outcome, lanes.tables, lanes.words, rows)

    def play(self, policy: Weights, critic: Weights, rng: np.random.Generator) -> tuple[Trials, np.ndarray]:
        """A round at each table, and the return of each move that was played."""
        policy, critic = in_numpy(policy), jax.device_put(critic)
        waves = [self._try_moves(choices, critic, rng) for choices in self._rollouts.play(policy, rng)]
        returns = lambda_returns(waves, self._rollouts.margins() / self._units[:, None], self._is_duel, _LAMBDA)
        return jax.tree.map(lambda *parts: np.concatenate(parts), *waves), returns

    def _try_moves(self, choices: Choices, critic: Weights, rng: np.random.Generator) -> Trials:
        ratings, tried = choices.ratings.astype(np.float64), []
        for temperature in _TEMPERATURES:
            tried.append(highest_of_each(ratings + temperature * rng.gumbel(size=len(ratings)), choices.starts))
            ratings[tried[-1]] -= 1000  # so that it is tried again only if there is no other
        rows, played = np.column_stack(tried), rng.choice(len(tried), len(choices.lanes), p=_CHANCES_TO_PLAY)
        choices.played[:] = np.choose(played, tried)

        alone, values = self._rollouts.lanes.rows["alone"][choices.lanes], []
        kept: list[np.ndarray] = []  # the outcome of the move that is played
        for column, moves in enumerate(tried):
            terms, *outcome = self._describer.describe(choices.lanes, place=moves - choices.starts, faces_field=alone)
            signs, *graphs = outcome
            values.append(signs * _values(critic, *graphs) + terms)
            for ours, theirs in zip(kept, outcome, strict=False):
                ours[played == column] = theirs[played == column]
            kept = kept or outcome
        at_choice = choices.lanes, choices.seats, choices.graphs, choices.halves[rows], choices.features[rows]
        return Trials(*at_choice, np.column_stack(values), played, kept[0], Graph(*kept[1:]))


def lambda_returns(waves: Sequence[Trials], margins: np.ndarray, is_duel: np.ndarray, trace: float) -> np.ndarray:
    """For each move that was played, a blend of the critic's later values and the round's real margin.

    They are those of play by the policy's favourite moves, so the blend stops at any other.
    """
    later, returns = margins.copy(), []
    for wave in reversed(waves):
        returns.append(later[wave.lanes, wave.seats])
        favourite = wave.values[:, 0]
        value = favourite + trace * (wave.played == 0) * (returns[-1] - favourite)
        later[wave.lanes, wave.seats] = value
        duels = is_duel[wave.lanes]
        later[wave.lanes[duels], 1 - wave.seats[duels]] = -value[duels]
    return np.concatenate(returns[::-1]).astype(np.float32)


class ActorCritic:
    """A policy and its critic in training. A step depends only on them, the seed and the step's number.

    The steps take the courses in turn.
    """

    def __init__(
        self, courses: Sequence[Course], seed: int, policy: Weights, critic: Weights, rate: float = FRESH_RATE
    ) -> None:
        # Having freed one large block, glibc keeps smaller ones for reuse. Otherwise much of a step is page faults.
        np.empty(30 << 20, np.uint8)
        self._courses, self._seed = courses, seed
        self._policy, self._critic = descent_on(policy_loss, rate), descent_on(_critic_loss, rate)
        self._next: tuple[int, tuple[Trials, np.ndarray]] | None = None
        self.state = Learned(self._policy.start(policy), self._critic.start(critic), (policy, critic))

    @property
    def networks(self) -> dict[str, Weights]:
        """What has been learned, by the names that the bots load."""
        return {"policy": self.state.policy.average, "value": self.state.critic.average}

    def step(self, number: int, parallel: bool = False) -> Learned:
        """The state after the step with this number, from 1.

        With `parallel`, the next step's rounds are played meanwhile.
        """
        ready, self._next = self._next, None
        played = ready[1] if ready and ready[0] == number else self._play(self.state.players, number)
        if not parallel:
            return self._learn(*played, number)
        with ThreadPoolExecutor(1) as thread:
            learning = thread.submit(self._learn, *played, number)
            self._next = number + 1, self._play((self.state.policy.weights, self.state.critic.weights), number + 1)
            return learning.result()

    def _play(self, players: tuple[Weights, Weights], number: int) -> tuple[Trials, np.ndarray]:
        return self._courses[number % len(self._courses)].play(*players, np.random.default_rng([self._seed, number, 0]))

    def _learn(self, trials: Trials, returns: np.ndarray, number: int) -> Learned:
        policy, critic, count = self.state.policy, self.state.critic, len(returns)
        batches = shuffled_batches(np.random.default_rng([self._seed, number, 1]), count, _CHOICES_AN_UPDATE)
        # The last batch is left out if it is mostly made of repeats.
        for rows in batches[: max(1, round(count / _CHOICES_AN_UPDATE))]:
            outcomes, seen = ([part[rows] for part in graph] for graph in (trials.outcomes, trials.seen))
            critic = self._critic.update(critic, outcomes, trials.signs[rows], returns[rows])
            policy = self._policy.update(policy, seen, trials.halves[rows], trials.features[rows], trials.values[rows])
        return in_numpy(Learned(policy, critic, (self.state.policy.weights, self.state.critic.weights)))


def fresh_networks(seed: int, is_duel: bool) -> tuple[Weights, Weights]:
    """A policy and a critic that know nothing."""
    rng = np.random.default_rng([seed, 0])
    return new_weights(rng, _DUEL_POLICY if is_duel else _CROWD_POLICY), new_weights(rng, _CRITIC)


def lanes_for(seatings: Sequence[Seating], opponents: Sequence[Opponent], choices: int) -> Lanes:
    """The seatings, repeated until a round at each gives the learner about so many choices."""
    seatings = [*seatings] * max(1, round(choices / sum(map(_usual_choices, seatings))))
    lanes = Lanes([seating.rules for seating in seatings], opponents)
    lanes.rows["alone"] = [seating.alone for seating in seatings]
    return lanes


def _usual_choices(seating: Seating) -> float:
    """Roughly how many choices the learner has in a round."""
    rules = seating.rules
    a_seat = max(rules.hand / 2, rules.tile_count / rules.players / 2.5, 1)
    return a_seat * (1 if seating.alone else rules.players)


def unit_of(rules: Rules) -> float:
    """The points of two average tiles, in which margins are learned."""
    tiles = [rules.points(high, low) for high in range(rules.highest + 1) for low in range(high + 1)]
    return 2 * sum(tiles) / len(tiles)


def policy_loss(policy: Any, seen: Any, halves: Any, features: Any, targets: Any) -> Any:
    """The squared errors of the gaps between tried moves. Those that the policy rates alike matter most."""
    count, tried = targets.shape
    moves = halves.reshape(count * tried, 2), features.reshape(count * tried, -1)
    ratings = rate_pairs(policy, *embed(policy, *seen), jnp.arange(count * tried) // tried, *moves).reshape(
        count, tried
    )
    gaps, leads = (each - jnp.roll(each, 1, axis=1) for each in (ratings, targets))
    return jnp.mean((gaps - leads) ** 2 / (1 + (jax.lax.stop_gradient(gaps) / _CLOSE) ** 2))


def _critic_loss(critic: Any, outcomes: Any, signs: Any, returns: Any) -> Any:
    return jnp.mean((signs * values_of(critic, *outcomes) - returns) ** 2) / 2
