import random
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

pytest.importorskip("jax", reason="an Intel Mac cannot install JAX")

from chickensim import InputError
from chickensim.bots._dense import load_weights
from chickensim.bots._network import weights_under
from chickensim.coaching.judge import is_familiar
from chickensim.learning.actor_critic import fresh_networks
from chickensim.roster.shipped import shipped_folder
from experiments.training import belief, recipes
from experiments.training.__main__ import command, train_network


def shapes_of(weights):
    return {name: array.shape for name, array in weights.items()}


@pytest.mark.long
def test_a_stopped_training_ends_with_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(belief, "_ROUNDS_A_STEP", 24)
    with pytest.raises(InputError, match="Train duel first"):
        train_network("belief", 1, 2, tmp_path / "fresh", tmp_path)
    for file in ("duel.npz", "crowd.npz"):
        shutil.copy(shipped_folder() / file, tmp_path)
    written = tmp_path / "search/belief.npz"
    train_network("belief", 1, 2, tmp_path / "fresh", tmp_path)
    unbroken = load_weights(written)
    train_network("belief", 1, 1, tmp_path / "stopped", tmp_path)
    assert not np.array_equal(load_weights(written)["belief/move"], unbroken["belief/move"])
    done = CliRunner().invoke(
        command, ["belief", "--steps=2", f"--checkpoints={tmp_path}/stopped", f"--out={tmp_path}"]
    )
    assert "Continuing" in done.output
    np.testing.assert_equal(load_weights(written), unbroken)
    assert shapes_of(unbroken) == shapes_of(load_weights(shipped_folder() / "search/belief.npz"))

    with pytest.raises(InputError, match="was begun with seed 1, not 2"):
        train_network("belief", 2, 3, tmp_path / "stopped", tmp_path)
    shutil.copy(tmp_path / "crowd.npz", tmp_path / "duel.npz")
    with pytest.raises(InputError, match="was begun with duel"):
        train_network("belief", 1, 3, tmp_path / "stopped", tmp_path)


@pytest.mark.parametrize("file", ["duel.npz", "crowd.npz"])
def test_the_shipped_networks_have_the_shapes_of_their_recipes(file):
    shipped = [weights_under(load_weights(shipped_folder() / file), name) for name in ("policy", "value")]
    assert list(map(shapes_of, shipped)) == list(map(shapes_of, fresh_networks(1, file == "duel.npz")))


@pytest.mark.parametrize("highest", [6, 9, 12])
def test_the_judge_trusts_the_value_network_under_every_preset_and_not_under_most_house_rules(highest):
    usual, unusual = (recipes.seatings_of(random.Random(1), highest, (2, 4), share) for share in (0, 1))
    assert all(is_familiar(seating.rules) for seating in usual)
    assert np.mean([is_familiar(seating.rules) for seating in unusual]) < 0.5


@pytest.mark.long
def test_the_shipped_belief_network_picks_the_real_world_from_trainings_line_ups():
    weights = weights_under(load_weights(shipped_folder() / "search/belief.npz"), "belief")
    batch = next(recipes.belief(2, shipped_folder() / "duel.npz", shipped_folder() / "crowd.npz").batches(6))
    assert belief.line_up_loss(weights, *batch) < np.log(32) - 0.5
