"""What a bot needs to play a learned policy, and the views of saved rounds."""

import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from in_process import job_for, records_of

from chickensim import InputError, rl
from chickensim.bots import long_suit

POLICY = """
    from pathlib import Path

    from chickensim import rl

    NETWORK = rl.load_dense(Path(__file__).with_name("policy.npz"), "{activation}", {quantized})

    def choose(view):
        logits = rl.run_dense(NETWORK, rl.observe(view))
        # By the last bits of each logit, so that any difference in rounding changes moves.
        return max(view.moves, key=lambda move: float(logits[rl.action_of(view, move)]) * 2.0**30 % 1009.0)
"""


def write_layers(path, sizes):
    rng, arrays = np.random.default_rng(0), {}
    for index in range(len(sizes) - 1):
        arrays[f"weights_{index}"] = rng.standard_normal(sizes[index : index + 2]) / sizes[index] ** 0.5
        arrays[f"bias_{index}"] = rng.standard_normal(sizes[index + 1])
    np.savez(path, **arrays)
    return arrays


@pytest.mark.parametrize(("activation", "function"), [("relu", lambda x: np.maximum(x, 0)), ("tanh", np.tanh)])
def test_dense_layers_are_the_matrix_products(tmp_path, activation, function):
    arrays, inputs = write_layers(tmp_path / "policy.npz", (11, 7, 3)), np.arange(11) - 4
    hidden = function(inputs @ arrays["weights_0"] + arrays["bias_0"])
    network = rl.load_dense(tmp_path / "policy.npz", activation)
    assert rl.run_dense(network, inputs) == pytest.approx(hidden @ arrays["weights_1"] + arrays["bias_1"], abs=1e-5)
    assert (rl.run_dense(network, np.stack([-inputs, inputs]))[1] == rl.run_dense(network, inputs)).all()
    rounded = rl.run_dense(rl.load_dense(tmp_path / "policy.npz", activation, quantized=True), inputs)
    assert 0 < abs(rounded - rl.run_dense(network, inputs)).max() < 0.01
    with pytest.raises(ValueError, match="takes 11 inputs, not 10"):
        rl.run_dense(network, inputs[1:])


@pytest.mark.parametrize(("activation", "quantized"), [("relu", False), ("tanh", False), ("relu", True)])
def test_a_policy_compiles_and_plays_as_it_does_plain(tmp_path, write_bot, activation, quantized):
    write_layers(tmp_path / "policy.npz", (154, 5, 49))
    bot = write_bot("policy", POLICY.format(activation=activation, quantized=quantized))
    table = {"rules": "double-six", "players": 2}
    assert job_for([bot], trial=False, **table).entrants[0].why_plain == ""
    assert records_of([bot], trial=False, **table) == records_of([bot], plain=True, trial=False, **table)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        (None, "cannot be read"),
        ({}, "not nothing"),
        ({"w": np.ones((2, 3)), "b": np.ones(3)}, "must hold weights_0 and bias_0"),
        ({"weights_0": np.ones((3, 2)), "bias_0": np.ones(3)}, "need transposing"),
        ({"weights_0": np.ones((2, 3)), "bias_0": np.full(3, np.nan)}, "not finite"),
        ({"weights_0": np.array(["a"]), "bias_0": np.ones(3)}, "not an .npz file of numbers"),
    ],
)
def test_unusable_weights_are_refused(tmp_path, arrays, message):
    if arrays is not None:
        np.savez(tmp_path / "policy.npz", **arrays)
    with pytest.raises(InputError, match=message):
        rl.load_dense(tmp_path / "policy.npz")


def test_a_bot_needs_no_extra():
    code = "import sys; sys.modules.update(gymnasium=None, pettingzoo=None); from chickensim import rl; rl.vector"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.endswith("rl.vector needs the extra `rl`: pip install 'chickensim[rl]'\n")


def test_a_records_views_are_those_that_the_bots_had():
    for index, record in enumerate(records_of(["long_suit"], rules="trains", players=3)):
        choices = list(record.views())
        assert len(choices) > 3
        for view, move in choices:
            turn = record.turns[len(view.history)]
            assert (view.seat, (move.covers, move.leaves), view.rounds_left) == (turn.seat, turn.played, 9 - index)
            assert len(view.moves) > 1
            assert move == long_suit.choose(view)


def test_an_illegal_record_gives_no_false_views():
    record = records_of(["long_suit"])[0]
    passes = tuple(dataclasses.replace(turn, played=None) for turn in record.turns)
    with pytest.raises(InputError, match="breaks the rules"):
        list(dataclasses.replace(record, turns=passes).views())
