import numpy as np
import pytest
from click.testing import CliRunner

pytest.importorskip("jax", reason="an Intel Mac cannot install JAX")

from chickensim import InputError
from chickensim.bots import _generalist
from chickensim.bots._network import arrays_of
from chickensim.bots.search import master
from chickensim.bots.search._pooling import Groups, load_pooling, rate_groups
from chickensim.learning.actor_critic import weights_of
from chickensim.learning.checkpoint import npz_bytes
from chickensim.learning.rollouts import Rollouts, rate
from chickensim.rl.lanes import Lanes
from experiments.training import belief_net, pairs, value_net
from experiments.training.__main__ import command, train_network
from experiments.training.champion import seatings_at
from experiments.training.configs import CONFIGS
from experiments.training.pooling import DUELS, outputs_of


def weights_in(path):
    return {name: array.tolist() for name, array in np.load(path).items()}


def for_jax(network):
    return network._asdict() | {"deep_bias": network.deep_bias[0]}


@pytest.mark.long
def test_a_stopped_training_ends_with_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(value_net, "_ROUNDS_A_STEP", 5)
    name, file = "duel_value_net", CONFIGS["duel_value_net"].file
    train_network(name, 1, 2, tmp_path / "fresh", tmp_path / "unbroken")
    train_network(name, 1, 1, tmp_path / "stopped", tmp_path)
    early = weights_in(tmp_path / file)
    done = CliRunner().invoke(command, [name, "--steps=2", f"--checkpoints={tmp_path}/stopped", f"--out={tmp_path}"])
    assert "Continuing" in done.output
    assert weights_in(tmp_path / file) == weights_in(tmp_path / "unbroken" / file) != early
    assert {part: np.shape(rows) for part, rows in early.items()} == {
        part: rows.shape for part, rows in load_pooling(name)._asdict().items()
    }

    with pytest.raises(InputError, match="was begun with seed 1, not 2"):
        train_network(name, 2, 3, tmp_path / "stopped", tmp_path)
    (tmp_path / "generalist.npz").write_bytes(
        npz_bytes(arrays_of(_generalist.NETWORK._replace(rating=-_generalist.NETWORK.rating)))
    )
    with pytest.raises(InputError, match="was begun with generalist"):
        train_network(name, 1, 3, tmp_path / "stopped", tmp_path)


def test_a_bot_rates_groups_as_training_does():
    chance, network = np.random.default_rng(0), master.DUEL_VALUE_NET
    # Five groups, of which the last has no items.
    contexts, items = chance.random((5, 80), np.float32), chance.random((20, 72), np.float32)
    owners = chance.integers(4, size=20)
    with_padding = outputs_of(for_jax(network), contexts, np.vstack([items, items[:1]]), np.append(owners, 5))
    assert rate_groups(network, Groups(contexts, items, owners), 1) == pytest.approx(
        np.array(with_padding)[:, 1], abs=1e-4
    )


@pytest.mark.long
def test_the_shipped_belief_net_picks_the_real_world_from_trainings_line_ups():
    batch = next(belief_net.BeliefLearner(1, _generalist.NETWORK).batches(1))
    assert belief_net.line_up_loss(for_jax(master.BELIEF_NET), *batch) < np.log(32) - 0.5


def test_the_value_nets_target_follows_a_seat_from_place_to_place():
    places = value_net.places_at(2)
    waves = [(np.array([0]), places[[0]]), (np.array([0, 1]), places[[1, 0]])]
    values = np.array([[0.0, 0, 9, 9], [-2, 4, 9, 9], [0, 0, 9, 9]])
    targets = value_net.lambda_targets(waves, values, np.array([[1.0, -1], [3, -3]]), 0.75)
    assert targets[:, :2].tolist() == [[0.75 + 0.25 * 4, -0.75 - 0.25 * 2], [-1, 1], [3, -3]]
    assert np.isnan(targets[:, 2:]).all()


@pytest.mark.long
def test_pairs_teach_a_policy_that_is_backwards_to_turn_round(monkeypatch):
    monkeypatch.setattr(pairs, "_ROUNDS_A_STEP", 200)
    monkeypatch.setattr(pairs, "_PAIRS_AN_UPDATE", 64)
    right = _generalist.NETWORK
    learner = pairs.PairLearner(1, right._replace(rating=-right.rating / 100), seatings_at(DUELS))
    for number in (1, 2, 3):
        learner.state = learner.step(number)
    moves = next(Rollouts(Lanes(DUELS * 40)).play(weights_of(right), np.random.default_rng(0)))
    gaps = [
        np.diff(rate(policy, moves.moves))[np.cumsum(moves.move_counts) - 2]
        for policy in (learner.state.weights, weights_of(right))
    ]
    assert np.corrcoef(gaps)[0, 1] > 0.2
