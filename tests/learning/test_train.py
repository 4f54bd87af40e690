import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from in_process import job_for

pytest.importorskip("jax", reason="an Intel Mac cannot install JAX")

import chickensim
from chickensim import ChickensimError, InputError
from chickensim.analysis.standings import Standings
from chickensim.bot.view import view_of
from chickensim.bots import champion
from chickensim.bots._network import arrays_of, load_network
from chickensim.jobs.batch import play_deals
from chickensim.learning import actor_critic
from chickensim.learning.actor_critic import ActorCritic, Experience, lambda_returns, network_of, weights_of
from chickensim.learning.rollouts import Rollouts, rate
from chickensim.rl.lanes import Lanes
from chickensim.rules import load_rules

FIXTURES = Path(__file__).parents[1] / "fixtures/learning"
TABLE = {"rules": "double-six", "players": 2}
OPTIONS = {**TABLE, "against": "heaviest", "start": "nothing", "seed": 1}


@pytest.fixture
def without_comparing(monkeypatch):
    """Each comparison would compile a new bot."""
    monkeypatch.setattr(sys.modules[chickensim.train.__module__], "compare", lambda *bots, **options: "compared")


@pytest.fixture
def saved(tmp_path):
    for path in FIXTURES.glob("learned.*"):
        shutil.copy(path, tmp_path)
    return tmp_path / "learned.py"


def test_it_learns_and_a_stopped_training_ends_as_an_unbroken_one(tmp_path, monkeypatch, without_comparing):
    monkeypatch.setattr(actor_critic, "_CHOICES_A_STEP", 1200)
    unbroken = chickensim.train(out=tmp_path / "unbroken.py", steps=16, jobs=2, **OPTIONS)
    assert [point["steps"] for point in unbroken.curve] == [0, 8, 12, 16]
    assert unbroken.best_step > 0 and f"weights of step {unbroken.best_step}," in repr(unbroken)
    assert unbroken.curve[-1]["margin"]["low"] > max(unbroken.curve[0]["margin"]["high"], 0)
    assert "margin a round against heaviest" in Path(unbroken.chart).read_text(encoding="utf-8")

    def interrupted(self, number, parallel, step=ActorCritic.step):
        if number == 10:
            raise KeyboardInterrupt
        return step(self, number, parallel)

    with monkeypatch.context() as patch:
        patch.setattr(ActorCritic, "step", interrupted)
        stopped = chickensim.train(out=tmp_path / "mine.py", steps=16, jobs=1, **OPTIONS)
    assert (stopped.complete, stopped.steps, stopped.comparison) == (False, 9, None)
    assert load_network(stopped.weights).rating.any()

    edited = Path(stopped.out).read_text(encoding="utf-8") + "# mine\n"
    Path(stopped.out).write_text(edited, encoding="utf-8")
    finished = chickensim.train(out=tmp_path / "mine.py", steps=16, jobs=1, **(OPTIONS | {"seed": None}))
    assert (finished.complete, finished.rounds, finished.curve) == (True, unbroken.rounds, unbroken.curve)
    np.testing.assert_equal(load_network(finished.weights), load_network(unbroken.weights))
    assert Path(finished.out).read_text(encoding="utf-8") == edited


def test_a_checkpoint_of_format_1_goes_on_and_its_bot_is_compared(saved):
    training = chickensim.train(out=saved, steps=25, jobs=1, **OPTIONS).to_dict()
    assert [point["steps"] for point in training["curve"]] == [0, 8, 12, 16, 24, 25]
    assert training["curve"][-1]["margin"]["low"] > 0
    comparison = training["comparison"]
    assert (comparison["bots"], comparison["against"]) == (["learned", "champion"], "heaviest")
    assert comparison["difference"]["mean"] < 0


def test_a_bot_of_format_1_plays_as_it_did():
    job = job_for([FIXTURES / "learned.py"], against="heaviest", plain=True, trial=False, **TABLE)
    assert Standings(play_deals(job, 0, 1).tally, job.rules, job.schedule.alone).estimate("margin").mean[0] == 166 / 14


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "was begun with seed 1, not 2"),
        ({"players": 3}, "was begun with rules double-six, 2 players, not double-six, 3 players"),
        ({"start": "champion"}, "was begun with start nothing"),
        ({"start": "best"}, "--start must be"),
        ({"minutes": 0}, "--minutes must be a number above 0"),
        ({"minutes": float("nan")}, "--minutes must be a number above 0"),
        ({"steps": "many"}, "--steps must be"),
    ],
)
def test_other_settings_are_refused_and_lose_nothing(saved, change, message):
    before = {path: path.read_bytes() for path in saved.parent.iterdir()}
    with pytest.raises(InputError, match=message):
        chickensim.train(out=saved, **(OPTIONS | change))
    assert {path: path.read_bytes() for path in saved.parent.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "message"),
    [("mine.py", "already exists"), ("mine.npz", "already exists"), ("mine.checkpoint.npz", "is damaged")],
)
def test_no_file_of_the_users_is_overwritten(tmp_path, name, message):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=message):
        chickensim.train(out=tmp_path / "mine.py")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "optax", None)
    with pytest.raises(ChickensimError, match=r"needs optax: pip install 'chickensim\[train\]'"):
        chickensim.train(out=tmp_path / "mine.py")


def test_weights_of_a_later_format_are_refused(tmp_path):
    np.savez(tmp_path / "later.npz", format=2, **arrays_of(champion.NETWORK))
    with pytest.raises(InputError, match="from a later chickensim"):
        load_network(tmp_path / "later.npz")


def test_training_rates_moves_as_the_bot_does():
    lanes, policy = Lanes([load_rules("texas", 4), load_rules("double-six", 3)]), weights_of(champion.NETWORK)
    np.testing.assert_equal(network_of(policy), champion.NETWORK)
    for wave in Rollouts(lanes).play(policy, np.random.default_rng(1), greedy=True):
        own = [champion.ratings_of(view_of(lanes.tables[lane], seat)) for lane, seat in zip(*wave[:2], strict=True)]
        assert rate(policy, wave.moves) == pytest.approx(np.concatenate(own), abs=1e-3)
        assert list(wave.chosen) == [ratings.argmax() for ratings in own]


def test_a_return_follows_its_own_seat():
    margins, following = np.array([1.0, -1, 1, 5]), np.array([2, -1, -1, -1])
    returns = lambda_returns(Experience(None, margins, following, np.array([1, 2, 4])), np.array([9.0, 9, 3, 9]), 0.75)
    assert list(returns) == [0.25 * 3 + 0.75, -1, 1, 5]


def test_weights_that_play_has_not_proved_are_not_handed_over(tmp_path, monkeypatch, without_comparing):
    def harmful_step(self, number, parallel):
        policy = self.state.policy
        return self.state._replace(
            policy=policy._replace(average=policy.weights | {"rating": -policy.weights["rating"]})
        )

    monkeypatch.setattr(ActorCritic, "step", harmful_step)
    training = chickensim.train(out=tmp_path / "mine.py", steps=8, jobs=1, against="heaviest", seed=1, **TABLE)
    assert training.curve[-1]["margin"]["high"] < training.curve[0]["margin"]["low"]
    np.testing.assert_equal(load_network(training.weights), champion.network_for(6, 2))
    assert (training.steps, training.best_step) == (8, 0)
    assert "keeps its starting weights, which are the champion's" in repr(training)


def test_a_checkpoint_from_before_the_trials_keeps_its_bot_even_if_it_is_stopped_at_once(saved, monkeypatch):
    def interrupted(self, number, parallel):
        raise KeyboardInterrupt

    before = load_network(saved.with_suffix(".npz"))
    monkeypatch.setattr(ActorCritic, "step", interrupted)
    assert chickensim.train(out=saved, steps=99, jobs=1, **OPTIONS).best_step == 24
    np.testing.assert_equal(load_network(saved.with_suffix(".npz")), before)


def test_the_advice_on_a_damaged_checkpoint_works(saved, tmp_path, monkeypatch):
    saved.with_suffix(".checkpoint.npz").write_bytes(saved.with_suffix(".checkpoint.npz").read_bytes()[:9999])
    with pytest.raises(InputError, match=r"is damaged.*move all of these away: ") as refusal:
        chickensim.train(out=saved, **OPTIONS)
    for name in str(refusal.value).rpartition(": ")[2].split(", "):
        Path(name).rename(f"{name}.old")
    monkeypatch.setattr("chickensim.learning.session.Session", lambda *arguments: sys.exit("It begins."))
    with pytest.raises(SystemExit, match="It begins"):
        chickensim.train(out=saved, **OPTIONS)
