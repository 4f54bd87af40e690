"""Training for the champion's policy network: actor-critic policy gradient on a round's margin."""

import numpy as np

from experiments.training.gradients import CriticPass, PolicyPass, lambda_returns
from experiments.training.learner import Networks
from experiments.training.selfplay import SelfPlay

_BATCH_SIZE = 1024  # decisions a step
_HEAVIEST_SHARE = 0.25  # of the rounds, in which one seat learns and `heaviest` holds the others
_LAMBDA = 0.65
_FIRST_ENTROPY_BONUS = 0.06
_LAST_ENTROPY_BONUS = 0.01


class ChampionBatch:
    """Decisions from self-play, and the gradients that they give the policy and the critic."""

    def __init__(self) -> None:
        self.self_play = SelfPlay(_BATCH_SIZE, _HEAVIEST_SHARE)

    def gradients(self, networks: Networks, seed: int, progress: float) -> tuple[np.ndarray, ...]:
        policy, critic_weights = networks
        decisions = self.self_play.play(policy, seed)
        critic = CriticPass(critic_weights, decisions)
        returns = lambda_returns(decisions, critic.values, _LAMBDA)
        bonus = _FIRST_ENTROPY_BONUS + progress * (_LAST_ENTROPY_BONUS - _FIRST_ENTROPY_BONUS)
        policy_gradient = PolicyPass(policy, decisions).gradient(returns - critic.values, bonus)
        return (*policy_gradient, *critic.gradient(returns))
