import dataclasses

import numpy as np
import pytest

from chickensim import InputError
from experiments.training.__main__ import train
from experiments.training.gradients import CriticPass, PolicyPass
from experiments.training.learner import Learner, Recipe

RECIPE = Recipe(steps=4, batch=64)


def weights_in(folder):
    return {
        (path.name, name): array.tolist() for path in folder.rglob("*.npz") for name, array in np.load(path).items()
    }


def test_a_stopped_training_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    train(RECIPE, tmp_path / "unbroken.npz", tmp_path / "unbroken")
    stopped = Learner(RECIPE)
    stopped.step()
    stopped.save_checkpoint(tmp_path / "stopped.npz")
    train(RECIPE, tmp_path / "stopped.npz", tmp_path / "continued")
    assert weights_in(tmp_path / "continued") == weights_in(tmp_path / "unbroken")
    assert weights_in(tmp_path / "unbroken")["champion.npz", "rating"] != stopped.network.rating.tolist()
    with pytest.raises(InputError, match="was begun with seed 1, not 2"):
        train(dataclasses.replace(RECIPE, seed=2), tmp_path / "stopped.npz", tmp_path / "other")


def test_the_gradients_are_those_of_the_losses():
    learner, chance = Learner(RECIPE), np.random.default_rng(0)
    decisions = learner._self_play.play(learner.network, 1)
    targets = chance.standard_normal(len(decisions.table))

    def policy_loss(network):
        policy = PolicyPass(network, decisions)
        return -np.mean(targets * policy.log_chances[decisions.chosen] + 0.1 * policy.entropies)

    def critic_loss(critic):
        return np.mean((CriticPass(critic, decisions).values - targets) ** 2) / 2

    network, critic = (each._make(part.astype(float) for part in each) for each in (learner.network, learner.critic))
    for weights, loss, gradient in (
        (network, policy_loss, PolicyPass(network, decisions).gradient(targets, 0.1)),
        (critic, critic_loss, CriticPass(critic, decisions).gradient(targets)),
    ):
        for name, part in weights._asdict().items():
            step = 1e-7 * chance.standard_normal(part.shape)
            change = loss(weights._replace(**{name: part + step})) - loss(weights)
            assert change == pytest.approx((getattr(gradient, name) * step).sum(), rel=0.02, abs=1e-12), name
