"""The recipes: the networks that the bots load, and how each is trained."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Protocol

from chickensim.bots._network import Network
from experiments.training.belief_net import BeliefLearner
from experiments.training.champion import new_champion
from experiments.training.pooling import CROWDS, DUELS
from experiments.training.value_net import ValueLearner


class Learner(Protocol):
    state: Any

    @property
    def network(self) -> Any:
        """The named tuple of weights that a bot loads."""

    def step(self, number: int) -> Any:
        """The state after one more step, which depends only on this state, the seed and the step's number."""


class TrainingConfig(NamedTuple):
    """How one network is trained, and where its weights go."""

    file: str  # in bots/
    new_learner: Callable[[int, Network], Learner]  # from the seed, and the champion whose play it learns from
    steps: int


# The champion comes first, since the others learn from its play.
CONFIGS = {
    "champion": TrainingConfig("champion.npz", lambda seed, _: new_champion(seed), steps=7500),
    "belief_net": TrainingConfig("search/belief_net.npz", BeliefLearner, steps=3000),
    "duel_value_net": TrainingConfig("search/duel_value_net.npz", partial(ValueLearner, tables=DUELS), steps=4000),
    "crowd_value_net": TrainingConfig("search/crowd_value_net.npz", partial(ValueLearner, tables=CROWDS), steps=12_000),
}

# The names in 0.1.0, which scripts may still pass.
FORMER_NAMES = {"belief_net": "reader", "duel_value_net": "duel_judge", "crowd_value_net": "crowd_judge"}
