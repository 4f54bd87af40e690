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
from chickensim.bot.world import world_of
from chickensim.bots import champion
from chickensim.bots._graph import open_graph, unit_of
from chickensim.bots._network import read_policy
from chickensim.bots.search._value import predict_margin
from chickensim.jobs.batch import play_deals
from chickensim.learning import actor_critic
from chickensim.learning.actor_critic import ActorCritic, Trials, lambda_returns
from chickensim.learning.networks import values_of
from chickensim.learning.rollouts import Rollouts
from chickensim.learning.session import _champions_networks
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


@pytest.mark.long
def test_it_learns_and_a_stopped_training_ends_as_an_unbroken_one(tmp_path, monkeypatch, without_comparing):
    monkeypatch.setattr(actor_critic, "_CHOICES_A_STEP", 1200)
    unbroken = chickensim.train(out=tmp_path / "unbroken.py", steps=16, jobs=2, **OPTIONS)
    assert [point["steps"] for point in unbroken.curve] == [0, 8, 12, 16]
    assert unbroken.best_step > 0 and f"weights of step {unbroken.best_step}," in repr(unbroken)
    assert unbroken.curve[-1]["margin"]["low"] > unbroken.curve[0]["margin"]["high"] + 10
    assert "margin a round against heaviest" in Path(unbroken.chart).read_text(encoding="utf-8")

    def interrupted(self, number, parallel, step=ActorCritic.step):
        if number == 10:
            raise KeyboardInterrupt
        return step(self, number, parallel)

    with monkeypatch.context() as patch:
        patch.setattr(ActorCritic, "step", interrupted)
        stopped = chickensim.train(out=tmp_path / "mine.py", steps=16, jobs=1, **OPTIONS)
    assert (stopped.complete, stopped.steps, stopped.comparison) == (False, 9, None)
    assert read_policy(stopped.weights)["rating"].any()

    edited = Path(stopped.out).read_text(encoding="utf-8") + "# mine\n"
    Path(stopped.out).write_text(edited, encoding="utf-8")
    finished = chickensim.train(out=tmp_path / "mine.py", steps=16, jobs=1, **(OPTIONS | {"seed": None}))
    assert (finished.complete, finished.rounds, finished.curve) == (True, unbroken.rounds, unbroken.curve)
    np.testing.assert_equal(read_policy(finished.weights), read_policy(unbroken.weights))
    assert Path(finished.out).read_text(encoding="utf-8") == edited


@pytest.mark.long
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
    np.savez(tmp_path / "later.npz", format=3)
    with pytest.raises(InputError, match="from a later chickensim"):
        read_policy(tmp_path / "later.npz")


@pytest.mark.parametrize("damage", [{"policy/node": np.zeros((3, 32))}, {"policy/wide_bias": 1}, {"policy/extra": [1]}])
def test_weights_that_do_not_fit_together_are_refused(tmp_path, damage):
    policy = {f"policy/{name}": array for name, array in _champions_networks(True)[0].items()}
    np.savez(tmp_path / "odd.npz", **policy | damage)
    with pytest.raises(InputError, match="does not hold the weights"):
        read_policy(tmp_path / "odd.npz")


@pytest.mark.long
@pytest.mark.parametrize("players", [2, 4])
def test_training_runs_the_networks_as_the_bots_do(players):
    lanes, (policy, critic) = Lanes([load_rules("double-six", players)] * 2), _champions_networks(players == 2)
    for wave in Rollouts(lanes).play(policy, np.random.default_rng(1)):
        views = [view_of(lanes.tables[lane], seat) for lane, seat in zip(*wave[:2], strict=True)]
        assert wave.ratings == pytest.approx(np.concatenate(list(map(champion.ratings_of, views))), abs=0.005)
        world = world_of(lanes.tables[wave.lanes[0]])
        (context, nodes, links), sign = open_graph(world, 1, False)
        value = sign * float(values_of(critic, context, nodes[None], links[None])[0]) * unit_of(views[0])
        assert predict_margin(world, 1) == pytest.approx(value, abs=0.1)


def test_a_return_follows_its_own_seat_or_in_a_duel_either_and_stops_at_an_experiment():
    def wave(seats, favourites, played):
        lanes, nothing = np.arange(3), [None] * 3
        return Trials(lanes, np.array(seats), *nothing, np.array(favourites)[:, None], np.array(played), None, None)

    waves = [wave([0, 0, 0], [9, 9, 9], [0, 0, 0]), wave([1, 1, 0], [4, 4, 4], [0, 0, 1])]
    margins, is_duel = np.array([[-8.0, 8, 0], [2, 8, -10], [8, 0, 0]]), np.array([True, False, False])
    assert list(lambda_returns(waves, margins, is_duel, 0.75)) == [-(4 + 0.75 * 4), 2, 4, 8, 8, 8]


@pytest.mark.long
def test_a_bot_and_a_checkpoint_of_format_2_play_as_they_did_and_go_on(tmp_path, without_comparing):
    """The checkpoint's weights were rounded and its moments cleared, so that it compresses."""
    folder = shutil.copytree(FIXTURES / "format-2", tmp_path / "saved")
    job = job_for([folder / "learned.py"], against="heaviest", plain=True, trial=False, **TABLE)
    assert Standings(play_deals(job, 0, 1).tally, job.rules, job.schedule.alone).estimate("margin").mean[0] == 80 / 14
    training = chickensim.train(out=folder / "learned.py", steps=9, jobs=1, **OPTIONS)
    assert [point["steps"] for point in training.curve] == [0, 8, 9]
    assert training.curve[-1]["margin"]["low"] > training.curve[0]["margin"]["high"]


@pytest.mark.long
def test_weights_that_play_has_not_proved_are_not_handed_over(tmp_path, monkeypatch, without_comparing):
    def harmful_step(self, number, parallel):
        policy = self.state.policy
        return self.state._replace(
            policy=policy._replace(average=policy.weights | {"rating": -policy.weights["rating"]})
        )

    monkeypatch.setattr(ActorCritic, "step", harmful_step)
    training = chickensim.train(out=tmp_path / "mine.py", steps=8, jobs=1, against="heaviest", seed=1, **TABLE)
    assert training.curve[-1]["margin"]["high"] < training.curve[0]["margin"]["low"]
    np.testing.assert_equal(read_policy(training.weights), _champions_networks(True)[0])
    assert (training.steps, training.best_step) == (8, 0)
    assert "keeps its starting weights, which are the champion's" in repr(training)


def test_a_checkpoint_from_before_the_trials_keeps_its_bot_even_if_it_is_stopped_at_once(saved, monkeypatch):
    def interrupted(self, number, parallel):
        raise KeyboardInterrupt

    before = read_policy(saved.with_suffix(".npz"))
    monkeypatch.setattr(ActorCritic, "step", interrupted)
    assert chickensim.train(out=saved, steps=99, jobs=1, **OPTIONS).best_step == 24
    np.testing.assert_equal(read_policy(saved.with_suffix(".npz")), before)


@pytest.mark.parametrize("lost", ["best/step", "best/weights"])
def test_a_checkpoint_that_lacks_its_best_weights_is_damaged(tmp_path, lost):
    saved = shutil.copytree(FIXTURES / "format-2", tmp_path / "saved") / "learned.py"
    with np.load(path := saved.with_suffix(".checkpoint.npz")) as file:
        kept = {name: array for name, array in file.items() if not name.startswith(lost)}
    np.savez(path, **kept)
    with pytest.raises(InputError, match="is damaged"):
        chickensim.train(out=saved, steps=9, jobs=1, **OPTIONS)


def test_the_advice_on_a_damaged_checkpoint_works(saved, tmp_path, monkeypatch):
    saved.with_suffix(".checkpoint.npz").write_bytes(saved.with_suffix(".checkpoint.npz").read_bytes()[:9999])
    with pytest.raises(InputError, match=r"is damaged.*move all of these away: ") as refusal:
        chickensim.train(out=saved, **OPTIONS)
    for name in str(refusal.value).rpartition(": ")[2].split(", "):
        Path(name).rename(f"{name}.old")
    monkeypatch.setattr("chickensim.learning.session.Session", lambda *arguments: sys.exit("It begins."))
    with pytest.raises(SystemExit, match="It begins"):
        chickensim.train(out=saved, **OPTIONS)
