"""The forward and backward passes of the champion's policy network and of its critic, over a batch of decisions."""

import numpy as np

from chickensim.bots._features import MOVE_FEATURES, NUMBER_FEATURES, TABLE_FEATURES
from chickensim.bots._network import NARROW, WIDE, Network
from experiments.training.critic import HIDDEN_FEATURES, POINTS_PER_UNIT, POOLING, Critic
from experiments.training.optimiser import new_weights
from experiments.training.rounds import MOST_NUMBERS
from experiments.training.selfplay import Decisions

_POOLED = NARROW
_POOLING = np.full(MOST_NUMBERS, POOLING, np.float32)


def new_actor_critic(rng: np.random.Generator) -> tuple[Network, Critic]:
    """A policy network and a critic with random weights."""
    network = Network(
        table=new_weights(rng, TABLE_FEATURES, WIDE, 0.5),
        covered=new_weights(rng, NUMBER_FEATURES, WIDE, 0.6),
        left=new_weights(rng, NUMBER_FEATURES, WIDE, 0.6),
        move=new_weights(rng, MOVE_FEATURES, WIDE, 0.5),
        wide_bias=new_weights(rng, 1, WIDE, 0),
        narrow=new_weights(rng, WIDE, NARROW, 1),
        narrow_bias=new_weights(rng, 1, NARROW, 0),
        rating=new_weights(rng, NARROW, 1, 0.1),
    )
    context = TABLE_FEATURES + HIDDEN_FEATURES + 1
    critic = Critic(
        number=new_weights(rng, NUMBER_FEATURES + HIDDEN_FEATURES, _POOLED, 1),
        number_context=new_weights(rng, context, _POOLED, 0.5),
        wide=new_weights(rng, _POOLED + context, WIDE, 1),
        narrow=new_weights(rng, WIDE, NARROW, 1),
        value=new_weights(rng, NARROW, 1, 0.1),
    )
    return network, critic


def lambda_returns(decisions: Decisions, values: np.ndarray, trace: float) -> np.ndarray:
    """For each decision, a blend of the critic's later values for that seat and the round's real margin."""
    returns = (decisions.margin / POINTS_PER_UNIT).tolist()
    following, predicted = decisions.following.tolist(), values.tolist()
    for row in reversed(range(len(returns))):
        if (later := following[row]) >= 0:
            returns[row] = (1 - trace) * predicted[later] + trace * returns[later]
    return np.array(returns, values.dtype)


class CriticPass:
    """The critic's values for a batch of decisions, with the activations that its gradient needs."""

    def __init__(self, critic: Critic, decisions: Decisions) -> None:
        count = len(decisions.table)
        self._critic = critic
        self._numbers = decisions.numbers.reshape(-1, NUMBER_FEATURES)
        self._hidden = decisions.hidden_numbers.reshape(-1, HIDDEN_FEATURES)
        self._context = np.hstack([decisions.table, decisions.hidden_table, np.ones((count, 1), np.float32)])
        by_number = self._numbers @ critic.number[:NUMBER_FEATURES]
        by_number += self._hidden @ critic.number[NUMBER_FEATURES:]
        self._by_number = by_number.reshape(count, MOST_NUMBERS, _POOLED)
        self._by_number += (self._context @ critic.number_context)[:, None]
        self._pooled = np.hstack([_POOLING @ _relu(self._by_number), self._context])
        self._wide = _relu(self._pooled @ critic.wide)
        self._narrow = _relu(self._wide @ critic.narrow)
        self.values: np.ndarray = (self._narrow @ critic.value).ravel()

    def gradient(self, targets: np.ndarray) -> Critic:
        """The gradient of half the mean squared error."""
        critic = self._critic
        at_value = ((self.values - targets) / len(targets))[:, None]
        at_narrow = at_value * critic.value.T * (self._narrow > 0)
        at_wide = at_narrow @ critic.narrow.T * (self._wide > 0)
        at_numbers = (at_wide @ critic.wide[:_POOLED].T * _POOLING[0])[:, None] * (self._by_number > 0)
        flat = at_numbers.reshape(-1, _POOLED)
        return Critic(
            number=np.vstack([self._numbers.T @ flat, self._hidden.T @ flat]),
            number_context=self._context.T @ (np.ones(MOST_NUMBERS, np.float32) @ at_numbers),
            wide=self._pooled.T @ at_wide,
            narrow=self._wide.T @ at_narrow,
            value=self._narrow.T @ at_value,
        )


class PolicyPass:
    """`rate_moves` for a whole batch, and then a softmax over each decision's moves."""

    def __init__(self, network: Network, decisions: Decisions) -> None:
        self._network, self._chosen = network, decisions.chosen
        starts = np.cumsum(decisions.move_count) - decisions.move_count
        self._owner = owner = np.repeat(np.arange(len(starts)), decisions.move_count)
        number_rows = owner[:, None] * MOST_NUMBERS + decisions.move_numbers
        numbers = decisions.numbers.reshape(-1, NUMBER_FEATURES).take(number_rows, axis=0).reshape(len(owner), -1)
        ones = np.ones((len(owner), 1), np.float32)
        self._inputs = np.hstack([decisions.table.take(owner, axis=0), numbers, decisions.moves, ones])
        self._first_layer = (network.table, network.covered, network.left, network.move, network.wide_bias)
        self._wide = _relu(self._inputs @ np.vstack(self._first_layer))
        self._narrow = _relu(self._wide @ network.narrow + network.narrow_bias)
        ratings = (self._narrow @ network.rating).ravel()
        ratings -= np.maximum.reduceat(ratings, starts)[owner]
        self.log_chances: np.ndarray = ratings - np.log(np.add.reduceat(np.exp(ratings), starts))[owner]
        self._chances = np.exp(self.log_chances)
        self.entropies: np.ndarray = -np.add.reduceat(self._chances * self.log_chances, starts)

    def gradient(self, advantages: np.ndarray, entropy_bonus: float) -> Network:
        """The gradient of minus the mean of `advantage * log chance of the move + entropy_bonus * entropy`."""
        network, owner = self._network, self._owner
        at_rating = self._chances * (advantages[owner] + entropy_bonus * (self.log_chances + self.entropies[owner]))
        at_rating[self._chosen] -= advantages
        # Most moves are all but ruled out, or all but certain, and would cost time to add next to nothing.
        rows = np.flatnonzero(np.abs(at_rating) > 1e-4)
        at_rating = (at_rating[rows] / len(advantages))[:, None]
        inputs, wide, narrow = (layer.take(rows, axis=0) for layer in (self._inputs, self._wide, self._narrow))
        at_narrow = at_rating * network.rating.T * (narrow > 0)
        at_wide = at_narrow @ network.narrow.T * (wide > 0)
        first_layer = np.split(inputs.T @ at_wide, np.cumsum([len(part) for part in self._first_layer[:-1]]))
        return Network._make(
            [*first_layer, wide.T @ at_narrow, at_narrow.sum(axis=0, keepdims=True), narrow.T @ at_rating]
        )


def _relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0, out=values)
