import numpy as np
import pytest
from click.testing import CliRunner

from chickensim import InputError
from chickensim.bots import champion
from chickensim.bots.search._pooling import WIDEST, Groups, rate_groups
from chickensim.bots.search._value_net import POINTS_PER_UNIT
from experiments.training.__main__ import command, train
from experiments.training.belief_net import LineUps, line_up_loss
from experiments.training.champion import ChampionBatch
from experiments.training.configs import CONFIGS, new_learner
from experiments.training.gradients import CriticPass, PolicyPass, new_actor_critic
from experiments.training.learner import save_arrays
from experiments.training.pooling import PoolingPass, new_pooling
from experiments.training.value_net import Positions, errors_by_place

STEPS = 4


def weights_in(path):
    return {name: array.tolist() for name, array in np.load(path).items()}


@pytest.mark.parametrize("name", CONFIGS)
def test_a_stopped_training_ends_with_the_weights_of_an_unbroken_one(tmp_path, name):
    train(name, 1, STEPS, tmp_path / "fresh", tmp_path / "unbroken")
    stopped = new_learner(name, 1, STEPS, tmp_path / "continued")
    stopped.step()
    stopped.save_checkpoint(tmp_path / "stopped" / f"{name}.npz")
    train(name, 1, STEPS, tmp_path / "stopped", tmp_path / "continued")
    unbroken = weights_in(tmp_path / "unbroken" / CONFIGS[name].file)
    assert weights_in(tmp_path / "continued" / CONFIGS[name].file) == unbroken
    assert all(unbroken[part] != early.tolist() for part, early in stopped.networks[0]._asdict().items())
    with pytest.raises(InputError, match="was begun with seed 1, not 2"):
        train(name, 2, STEPS, tmp_path / "stopped", tmp_path / "other")


def test_a_training_is_not_continued_on_the_play_of_another_champion(tmp_path):
    new_learner("belief_net", 1, STEPS, tmp_path).save_checkpoint(tmp_path / "progress" / "belief_net.npz")
    save_arrays(tmp_path / "champion.npz", champion.NETWORK._replace(rating=-champion.NETWORK.rating)._asdict())
    with pytest.raises(InputError, match="was begun with champion"):
        train("belief_net", 1, STEPS, tmp_path / "progress", tmp_path)


@pytest.mark.parametrize(
    ("former", "name"), [("reader", "belief_net"), ("duel_judge", "duel_value_net"), ("crowd_judge", "crowd_value_net")]
)
def test_a_former_name_continues_its_checkpoint(tmp_path, former, name):
    new_learner(name, 1, 1, tmp_path).save_checkpoint(tmp_path / f"{former}.npz")
    done = CliRunner().invoke(command, [former, "--steps=1", f"--checkpoints={tmp_path}", f"--out={tmp_path}"])
    assert f"Continuing {tmp_path / former}.npz" in done.output
    assert [path.name for path in (tmp_path / "search").iterdir()] == [f"{name}.npz"]


def in_double_precision(network):
    return network._make(part.astype(float) for part in network)


def assert_is_the_gradient(gradient, loss, weights, chance):
    for name, part in weights._asdict().items():
        step = 1e-7 * chance.standard_normal(part.shape)
        change = loss(weights._replace(**{name: part + step})) - loss(weights)
        assert change == pytest.approx((getattr(gradient, name) * step).sum(), rel=0.02, abs=1e-12), name


def test_the_champions_gradients_are_those_of_the_losses():
    chance = np.random.default_rng(0)
    network, critic = new_actor_critic(chance)
    decisions = ChampionBatch().self_play.play(network, 1)
    targets = chance.standard_normal(len(decisions.table))

    def policy_loss(network):
        policy = PolicyPass(network, decisions)
        return -np.mean(targets * policy.log_chances[decisions.chosen] + 0.1 * policy.entropies)

    def critic_loss(critic):
        return np.mean((CriticPass(critic, decisions).values - targets) ** 2) / 2

    network, critic = in_double_precision(network), in_double_precision(critic)
    assert_is_the_gradient(PolicyPass(network, decisions).gradient(targets, 0.1), policy_loss, network, chance)
    assert_is_the_gradient(CriticPass(critic, decisions).gradient(targets), critic_loss, critic, chance)


def random_groups(chance):
    """Five groups, of which the last has no items."""
    contexts, items = chance.standard_normal((5, 8), np.float32), chance.standard_normal((20, 16), np.float32)
    return Groups(contexts, items, chance.integers(4, size=20))


@pytest.mark.parametrize(("width", "pooled"), [(32, 32), (64, WIDEST)])
def test_a_bot_rates_groups_as_training_does(width, pooled):
    chance = np.random.default_rng(0)
    network, groups = new_pooling(chance, 16, 8, width, pooled, 2), random_groups(chance)
    network.deep_bias[:] = chance.standard_normal(width)
    assert rate_groups(network, groups, 1) == pytest.approx(PoolingPass(network, groups).outputs[:, 1], abs=1e-5)


def test_the_belief_nets_gradient_is_that_of_its_loss():
    chance = np.random.default_rng(0)
    network, groups = in_double_precision(new_pooling(chance, 16, 8, 32, 32, 1)), random_groups(chance)
    line_ups = LineUps(chance.integers(5, size=(3, 6, 4)), np.array([2, 4, 3]))

    def loss(weights):
        return line_up_loss(line_ups, PoolingPass(weights, groups).outputs)[0]

    forward = PoolingPass(network, groups)
    assert_is_the_gradient(forward.gradient(line_up_loss(line_ups, forward.outputs)[1]), loss, network, chance)


def test_the_value_nets_target_follows_a_seat_from_place_to_place():
    margins = POINTS_PER_UNIT * np.array([[0, 0], [1.0, -1], [3, -3]])
    positions = Positions(np.array([0, 1, 0]), np.array([2, 2, 2]), np.array([0, 1, 1]), margins)
    values = np.array([[0.0, 0, 9, 9], [-2, 4, 9, 9], [0, 0, 9, 9]])
    targets = values - errors_by_place(positions, values, 0.75)
    assert targets.tolist() == [[0.75 + 0.25 * 4, -0.75 - 0.25 * 2, 9, 9], [-1, 1, 9, 9], [3, -3, 9, 9]]
