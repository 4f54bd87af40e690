"""The networks that the bots load, and how each is trained. These settings made the shipped weights."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chickensim.bots import champion
from chickensim.bots._network import Network
from experiments.training.belief_net import BeliefBatch, new_belief_net
from experiments.training.champion import ChampionBatch
from experiments.training.gradients import new_actor_critic
from experiments.training.learner import Batch, Learner, Networks, Recipe
from experiments.training.value_net import CROWDS, DUELS, ValueBatch, new_value_net


class TrainingConfig(NamedTuple):
    """How one network is trained, and where its weights go."""

    file: str  # in bots/
    new_networks: Callable[[np.random.Generator], Networks]
    new_batch: Callable[..., Batch]
    steps: int
    rate: float  # the peak learning rate


# The champion comes first, since the others learn from its play.
CONFIGS = {
    "champion": TrainingConfig("champion.npz", new_actor_critic, ChampionBatch, steps=60_000, rate=0.003),
    "belief_net": TrainingConfig("search/belief_net.npz", new_belief_net, BeliefBatch, steps=25_000, rate=0.004),
    "duel_value_net": TrainingConfig(
        "search/duel_value_net.npz", new_value_net, partial(ValueBatch, settings=DUELS), steps=45_000, rate=0.003
    ),
    "crowd_value_net": TrainingConfig(
        "search/crowd_value_net.npz", new_value_net, partial(ValueBatch, settings=CROWDS), steps=90_000, rate=0.003
    ),
}

# The names in 0.1.0, which scripts may still pass and checkpoints may still bear.
FORMER_NAMES = {"belief_net": "reader", "duel_value_net": "duel_judge", "crowd_value_net": "crowd_judge"}


def new_learner(name: str, seed: int, steps: int | None, out: Path) -> Learner:
    """The named network's learner at step 0. Any champion in `out` plays its rounds, or else the shipped one."""
    config = CONFIGS[name]
    steps = steps or config.steps
    if name == "champion":
        return Learner(config.new_networks, config.new_batch(), Recipe(seed, steps, config.rate))
    player = _latest_champion(out)
    digest = hashlib.sha256(b"".join(matrix.tobytes() for matrix in player)).hexdigest()[:12]
    return Learner(config.new_networks, config.new_batch(player), Recipe(seed, steps, config.rate, digest))


def _latest_champion(out: Path) -> Network:
    path = out / CONFIGS["champion"].file
    if not path.exists():
        return champion.NETWORK
    with np.load(path, allow_pickle=False) as weights:
        return Network(**weights)
