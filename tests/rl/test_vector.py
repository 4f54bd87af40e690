import random

import gymnasium
import numpy as np
import pytest

import chickensim
from chickensim import BotError, InputError, rl
from chickensim.bots import heaviest, long_suit

TABLES = [
    {},
    {"rules": "double-six", "players": 2, "episode": "game"},
    {"players": 12, "set": {"highest": 18, "draw": "until-playable", "opening": "highest-held"}},
    {"players": 3, "set": {"highest": 3, "hand": 2, "arms": 1, "opening": "draw-laps"}, "episode": "game"},
]
REMEMBERS = """
    class Bot:
        def __init__(self):
            self.rounds = 0

        def round_over(self, view):
            self.rounds += 1

        def choose(self, view):
            return view.moves[self.rounds % len(view.moves)]
"""


def first_actions(observations):
    return observations["action_mask"].argmax(axis=1)


def steps_of(tables, count, seed=5):
    observations, _ = tables.reset(seed=seed)
    steps = []
    for _ in range(count):
        steps.append(tables.step(first_actions(observations)))
        observations = steps[-1][0]
    return steps


@pytest.mark.long
@pytest.mark.parametrize("table", TABLES)
def test_self_play_is_what_rl_env_gives(table):
    tables, envs = rl.vector(3, opponents=None, **table), [rl.env(**table) for _ in range(3)]
    observations, infos = tables.reset(seed=5)
    for index, env in enumerate(envs):
        env.reset(seed=5 + index)
    ended, endings = np.zeros(3, bool), 0
    for _ in range(150):
        assert observations in tables.observation_space
        for index, env in enumerate(envs):
            own = {name: rows[index] for name, rows in observations.items()}
            np.testing.assert_equal(own, env.observe(f"seat_{infos['seat'][index]}"))
            np.testing.assert_equal(own["observation"], rl.observe(tables.view(index)))
        actions, actors, was_ended = first_actions(observations), infos["seat"], ended
        observations, rewards, ended, truncated, infos = tables.step(actions)
        for index, env in enumerate(envs):
            env.reset() if was_ended[index] else env.step(actions[index])
            assert list(infos["rewards"][index]) == list(env.rewards.values())
            assert rewards[index] == env.rewards[f"seat_{actors[index]}"]
            assert (ended[index], truncated[index]) == (env.terminations["seat_0"], False)
        endings += ended.sum()
    assert endings >= 3


def test_a_game_among_opponents_is_the_one_that_watch_shows():
    opponents = ["long_suit", "random_move"]
    tables, seats = rl.vector(1, opponents=opponents, players=3, episode="game"), []
    for deal, seed in [(1, 9), (1, 9), (2, None)]:
        _, infos = tables.reset(seed=seed)
        seat, earned, ended = infos["seat"][0], 0.0, [False]
        while not ended[0]:
            view = tables.view(0)
            _, rewards, ended, _, _ = tables.step([rl.action_of(view, heaviest.choose(view))])
            earned += rewards[0]
        seated = np.roll(["heaviest", *opponents], seat).tolist()
        records = chickensim.watch(seated, players=3, seed=9, deal=deal, count=10, plain=True, quiet=True)
        totals = np.sum([record.points for record in records], axis=0)
        assert (infos["deal"][0], earned) == (deal, (totals.sum() - 3 * totals[seat]) / 2)
        seats.append(seat)
    assert seats[0] == seats[1] != seats[2]


def test_a_class_gets_an_instance_for_each_seat_and_game(write_bot):
    def counts(view):
        return view.moves[(6 - view.rounds_left) % len(view.moves)]

    table = {"rules": "double-six", "episode": "game"}
    remembering, counting = (rl.vector(2, opponents=bot, **table) for bot in (write_bot("bot", REMEMBERS), counts))
    steps_of(remembering, 9)
    steps = steps_of(remembering, 40)
    assert any(ended.any() for _, _, ended, _, _ in steps[:30])
    np.testing.assert_equal(steps, steps_of(counting, 40))


def test_a_plain_opponent_plays_as_the_compiled_one():
    def uncompiled(view):
        print(end="")
        return eval("choose(view)", {"choose": long_suit.choose, "view": view})

    plain, compiled = (steps_of(rl.vector(4, opponents=bot), 20) for bot in (uncompiled, "long_suit"))
    np.testing.assert_equal(plain, compiled)


def test_the_ways_to_reset_give_the_same_episodes():
    def episodes(mode):
        tables, seen = rl.vector(4, autoreset_mode=mode), [[] for _ in range(4)]
        assert tables.metadata["autoreset_mode"] is gymnasium.vector.AutoresetMode(mode)
        observations, _ = tables.reset(seed=[8, 3, 3, 1])
        for _ in range(40):
            observations, rewards, ended, _, infos = tables.step(first_actions(observations))
            for index in np.flatnonzero(ended):
                last = (
                    infos["final_obs"][index]
                    if mode == "SameStep"
                    else {"observation": observations["observation"][index]}
                )
                seen[index].append((rewards[index], last["observation"].tolist()))
            if mode == "Disabled" and ended.any():
                with pytest.raises(gymnasium.error.ResetNeeded):
                    tables.step(first_actions(observations))
                observations, _ = tables.reset(options={"reset_mask": ended})
        return [each[:5] for each in seen]

    usual = episodes("NextStep")
    assert usual == episodes("SameStep") == episodes("Disabled")
    assert len(usual[0]) == 5
    assert usual[0] != usual[1] == usual[2]


def test_gymnasiums_wrappers_count_its_episodes():
    tables = gymnasium.wrappers.vector.RecordEpisodeStatistics(rl.vector(8))
    endings = [(rewards, ended, infos) for _, rewards, ended, _, infos in steps_of(tables, 12) if ended.any()]
    assert endings
    for rewards, ended, infos in endings:
        assert list(infos["episode"]["r"][ended]) == list(rewards[ended])


@pytest.mark.parametrize("last", [-1, 100, 2**40, "masked", 1.0, None, "missing"])
def test_an_illegal_action_is_refused_and_changes_nothing(last):
    tables = rl.vector(3)
    observations, _ = tables.reset(seed=5)
    actions = first_actions(observations)
    wrong = {"masked": [observations["action_mask"][2].argmin()], "missing": []}.get(last, [last])
    observations["action_mask"][:] = 1
    with pytest.raises(InputError, match=r"table 2 cannot take action|step takes 3 whole numbers"):
        tables.step([*actions[:2], *wrong])
    np.testing.assert_equal(tables.step(actions), steps_of(rl.vector(3), 1)[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_envs": 0}, "num_envs must be from 1"),
        ({"opponents": "heavest"}, "Did you mean 'heaviest'"),
        ({"opponents": []}, "no bot to play"),
        ({"autoreset_mode": "next"}, "one of 'NextStep'"),
        ({"players": 2, "set": {"highest": 3, "hand": 1, "arms": 3, "reserve": 9}}, "never had a choice"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        rl.vector(**{"num_envs": 2, **arguments}).reset(seed=1)


def test_a_broken_opponent_is_named_with_its_line(write_bot):
    tables = rl.vector(8, opponents=write_bot("broken", "def choose(view):\n    return view.moves[9]\n"))
    with pytest.raises(BotError, match=r"broken raised IndexError.*broken\.py:2"):
        steps_of(tables, 5)
    with pytest.raises(gymnasium.error.ResetNeeded):
        tables.step(np.zeros(8, int))


def test_the_learners_random_numbers_are_left_alone():
    random.seed(1)
    np.random.seed(1)
    steps_of(rl.vector(2, opponents="random_move"), 3)
    assert (random.random(), np.random.random()) == (random.Random(1).random(), np.random.RandomState(1).random())
