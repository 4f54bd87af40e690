"""The champion's lesson: actor-critic policy gradient on a round's margin."""

import numpy as np

from experiments.training.gradients import CriticPass, PolicyPass, lambda_returns, new_networks
from experiments.training.selfplay import SelfPlay

_BATCH = 1024  # decisions a step
_HEAVIEST_SHARE = 0.25  # of the rounds, in which one seat learns and `heaviest` holds the others
_TRACE = 0.65
_FIRST_ENTROPY_BONUS = 0.06
_LAST_ENTROPY_BONUS = 0.01


class ChampionLesson:
    def __init__(self, rng: np.random.Generator) -> None:
        self.network, self.critic = new_networks(rng)
        self.weights = (*self.network, *self.critic)
        self.self_play = SelfPlay(_BATCH, _HEAVIEST_SHARE)

    def gradients(self, seed: int, progress: float) -> tuple[np.ndarray, ...]:
        decisions = self.self_play.play(self.network, seed)
        critic = CriticPass(self.critic, decisions)
        returns = lambda_returns(decisions, critic.values, _TRACE)
        bonus = _FIRST_ENTROPY_BONUS + progress * (_LAST_ENTROPY_BONUS - _FIRST_ENTROPY_BONUS)
        policy_gradient = PolicyPass(self.network, decisions).gradient(returns - critic.values, bonus)
        return (*policy_gradient, *critic.gradient(returns))
