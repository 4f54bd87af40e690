"""The recipes: the networks that the bots load, and how each is trained."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Protocol

from chickensim.bots._network import Network
from experiments.training.belief_net import BeliefLearner
from experiments.training.champion import CROWD_TABLES, EVERY_TABLE, LARGE_SET_TABLES, actor_critic, seatings_at
from experiments.training.pairs import PairLearner, best_response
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

    file: str  # in the folder of `--out`
    new_learner: Callable[[int, Network], Learner]  # from the seed, and the generalist
    steps: int
    is_by_default: bool = True  # whether it is trained when no network is named


# The generalist comes first, since the others start from it or learn from its play. The master's constants
# were fitted to the shipped one, so it is trained only when it is named.
CONFIGS = {
    "generalist": TrainingConfig(
        "generalist.npz", lambda seed, _: actor_critic(seed, None, EVERY_TABLE), steps=7500, is_by_default=False
    ),
    "belief_net": TrainingConfig("search/belief_net.npz", BeliefLearner, steps=3000),
    "duel_value_net": TrainingConfig("search/duel_value_net.npz", partial(ValueLearner, tables=DUELS), steps=4000),
    "crowd_value_net": TrainingConfig("search/crowd_value_net.npz", partial(ValueLearner, tables=CROWDS), steps=12_000),
    "duel_champion": TrainingConfig("duel_champion.npz", partial(PairLearner, seatings=seatings_at(DUELS)), steps=300),
    "crowd_champion": TrainingConfig(
        "crowd_champion.npz", partial(PairLearner, seatings=seatings_at(CROWD_TABLES)), steps=2000
    ),
    "large_set_champion": TrainingConfig(
        "large_set_champion.npz", partial(actor_critic, tables=LARGE_SET_TABLES), steps=1200
    ),
    "best_response": TrainingConfig("best_response.npz", best_response, steps=400, is_by_default=False),
}
