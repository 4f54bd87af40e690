import random

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import chickensim
from chickensim import InputError, rl
from chickensim.bots import heaviest, random_move
from chickensim.core.numbering import ONLY

TABLES = [
    {},
    {"rules": "double-six", "players": 2, "episode": "game"},
    {"rules": "trains", "players": 8, "set": {"highest": 18, "draw": "until-playable", "opening": "highest-held"}},
    {"players": 3, "set": {"highest": 3, "hand": 2, "arms": 1, "opening": "draw-laps"}, "episode": "game"},
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("table", TABLES)
def test_pettingzoos_own_tests(table):
    api_test(rl.env(**table), num_cycles=100)
    seed_test(lambda: rl.env(**table), num_cycles=100)


def test_a_game_is_the_one_that_watch_shows_and_pays_its_margins():
    env = rl.env(players=3, episode="game")
    env.reset(seed=9)
    env.reset()
    earned = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        observation, reward, over, _, _ = env.last()
        earned[agent] += reward
        view = env.unwrapped.view(agent)
        legal = [] if over else sorted(10 * move.covers + move.leaves for move in view.moves)
        assert list(np.flatnonzero(observation["action_mask"])) == legal
        env.step(None if over else env.unwrapped.action_of(heaviest.choose(view)))
    records = chickensim.watch("heaviest", players=3, seed=9, deal=2, count=10, plain=True, quiet=True)
    totals = np.sum([record.points for record in records], axis=0)
    assert list(earned.values()) == [(totals.sum() - total) / 2 - total for total in totals]


def redeal_unseen(table, viewer, chance):
    hands = {seat: table.hands[seat] for seat in range(table.rules.players) if seat != viewer}
    tiles = [tile for hand in hands.values() for tile in range(55) if hand >> tile & 1] + table.yard[: table.yard_size]
    chance.shuffle(tiles)
    for seat, hand in hands.items():
        table.hands[seat] = sum(ONLY[tiles.pop()] for _ in range(hand.bit_count()))
    table.yard[: table.yard_size] = tiles
    return any(table.hands[seat] != hand for seat, hand in hands.items())


def test_observations_hold_nothing_hidden():
    env, chance, redeals = rl.env(), random.Random(1), 0
    table = env.unwrapped._table
    for seed in range(4):
        env.reset(seed=seed)
        while not any(env.terminations.values()):
            for seat, agent in enumerate(env.agents):
                before, saved = env.observe(agent), bytes(table)
                redeals += redeal_unseen(table, seat, chance)
                env.observe(env.agents[seat - 1])  # so that the next is made afresh
                np.testing.assert_equal(env.observe(agent), before)
                memoryview(table).cast("B")[:] = saved
            env.step(chance.choice(np.flatnonzero(env.last()[0]["action_mask"])))
    assert redeals > 100


def test_the_parts_of_an_observation():
    env = rl.env()
    env.reset(seed=3)
    for _ in range(6):
        env.step(env.last()[0]["action_mask"].argmax())
    view, observation = env.unwrapped.view("seat_1"), env.observe("seat_1")["observation"]
    part = {name: observation[cells] for name, cells in env.unwrapped.parts.items()}
    assert list(np.flatnonzero(part["hand"])) == [tile.high * (tile.high + 1) // 2 + tile.low for tile in view.hand]
    assert list(part["hand_sizes"]) == [view.hand_size(seat) for seat in (1, 2, 3, 0)]
    assert list(part["ends"]) == [view.ends(number) for number in range(10)]
    assert part["played_by"].sum() == part["played"].sum() - 1 == len(view.played) - 1
    for place, seat in enumerate((1, 2, 3, 0)):
        lacked = [(), *(turn.wanted for turn in view.history if turn.seat == seat and (turn.drew or turn.passed))]
        assert tuple(np.flatnonzero(part["lacked"].reshape(4, 10)[place])) == lacked[-1]


@pytest.mark.parametrize("action", [None, -1, 1000, 1.5, "9-4"])
def test_an_illegal_action_is_refused_and_changes_nothing(action):
    env = rl.env(render_mode="ansi")
    env.reset(seed=1)
    before = env.render()
    with pytest.raises(InputError, match="Its mask allows"):
        env.step(action)
    assert env.render() == before
    assert "to move" in before


def test_rules_that_never_give_a_choice_are_refused():
    with pytest.raises(InputError, match="no seat had a choice"):
        rl.env(players=2, set={"highest": 3, "hand": 1, "arms": 3, "reserve": 9}).reset(seed=1)


def test_a_view_stays_as_it_was():
    env, views = rl.env(), []
    env.reset(seed=3)
    while not env.terminations["seat_0"]:
        view = env.unwrapped.view(env.agent_selection)
        views.append((view, view.moves, len(view.history), env.last()[0]["observation"]))
        env.step(env.unwrapped.ask("heaviest"))
    env.reset()
    assert len(views) > 3
    for view, moves, turns, observation in views:
        assert (view.moves, len(view.history)) == (moves, turns)
        np.testing.assert_equal(rl.observe(view), observation)


@pytest.mark.parametrize("asked", [True, False])
def test_a_bot_that_draws_at_random_plays_as_it_does_in_watch(asked):
    env, moves = rl.env(players=2, episode="game"), []
    env.reset(seed=9)
    while not env.terminations["seat_0"]:
        view = env.unwrapped.view(env.agent_selection)
        moves.append(env.unwrapped.ask("random_move") if asked else rl.action_of(view, random_move.choose(view)))
        env.step(moves[-1])
    records = chickensim.watch("random_move", players=2, seed=9, count=10, plain=True, quiet=True)
    assert moves == [rl.action_of(view, move) for record in records for view, move in record.views()]


def test_the_action_space_draws_as_gymnasiums_does():
    ours, theirs = rl.env().action_space("seat_0"), gymnasium.spaces.Discrete(100, seed=4)
    ours.seed(4)
    masks = (np.random.default_rng(0).random((50, 100)) < 0.02).astype(np.int8)
    assert [ours.sample(mask) for mask in masks] == [theirs.sample(mask) for mask in masks]
    with pytest.raises(AssertionError):
        ours.sample(np.full(100, 2, np.int8))


def test_calls_out_of_order_are_refused():
    env = rl.env()
    for call in (lambda: env.step(0), lambda: env.observe("seat_0"), env.render, env.agent_iter):
        with pytest.raises(AssertionError, match="reset"):
            call()
    env.reset(seed=1)
    with pytest.raises(AssertionError, match="need to call step"):
        list(env.agent_iter())
