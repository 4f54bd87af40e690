"""A copy of an environment plays on as the original does, and apart from it."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

from chickensim import rl

COPIERS = [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]

# Each way to remember has a say in the move.
REMEMBERING = """
    import enum
    from random import randrange

    class Mood(enum.Enum):
        CALM = 1

    NOTHING, ASKED, SEEN = object(), 0, []

    note, PICK = SEEN.append, None

    class Ticker:
        ticks = 0
        def __call__(self):
            self.ticks += 1
            return self.ticks

    tick = Ticker()

    def one(): return 1
    def two(): return 2

    def counter():
        count = 0
        def next_count():
            nonlocal count
            count += 1
            return count
        return next_count

    next_count = counter()

    def tally(view, counts=[0]):
        counts[0] += len(view.hand)
        return counts[0]

    class Bot:
        made = 0

        def __init__(self):
            Bot.made += 1
            self.last, self.mood, self.fresh, self.own = None, Mood.CALM, NOTHING, 0

        def choose(self, view):
            global ASKED, PICK
            PICK = two if PICK is one else one
            assert self.mood is Mood.CALM and self.fresh is NOTHING
            ASKED += 1
            note(view.moves[0])
            before, self.last, self.own = self.last, view, self.own + 1
            total = ASKED + 2 * len(SEEN) + 4 * Bot.made + tally(view) + 8 * next_count() + self.own + randrange(2)
            return view.moves[(total + tick() // 2 + PICK() + (before.yard_size if before else 0)) % len(view.moves)]
"""


def steps_of(tables, masks, count=25):
    steps = []
    for _ in range(count):
        observations, rewards, ended, _, infos = tables.step(masks.argmax(axis=1))
        masks = observations["action_mask"]
        steps.append((observations, rewards, ended, infos))
    return steps


def under_way(opponents):
    tables = rl.vector(3, opponents=opponents, rules="double-six", players=3, episode="game")
    return tables, steps_of(tables, tables.reset(seed=5)[0]["action_mask"], 7)[-1][0]["action_mask"]


@pytest.mark.parametrize("copier", COPIERS, ids=["deepcopy", "pickle"])
@pytest.mark.parametrize("opponents", [None, "random_move", "remembering"])
def test_a_copy_of_many_tables(write_bot, copier, opponents):
    tables, masks = under_way(write_bot("mine", REMEMBERING) if opponents == "remembering" else opponents)
    copied = copier(copier(tables))
    np.testing.assert_equal(steps_of(copied, masks), steps_of(tables, masks))


def test_a_pickle_plays_on_in_another_process_without_the_bots_file(write_bot, tmp_path):
    tables, masks = under_way(["heaviest", write_bot("mine", REMEMBERING)])
    (tmp_path / "mine.py").unlink()
    program = """
import pickle, sys
tables, masks = pickle.load(sys.stdin.buffer)
for _ in range(25):
    observations = tables.step(masks.argmax(axis=1))[0]
    masks = observations["action_mask"]
pickle.dump(observations, sys.stdout.buffer)
"""
    done = subprocess.run([sys.executable, "-c", program], input=pickle.dumps((tables, masks)), capture_output=True)
    assert done.returncode == 0, done.stderr
    np.testing.assert_equal(pickle.loads(done.stdout), steps_of(tables, masks)[-1][0])


def turns_of(env, bot, count):
    turns = []
    for agent in env.agent_iter(count):
        observation, reward, ended, _, _ = env.last()
        turns.append((agent, observation, reward, env.view(agent).random()))
        env.step(None if ended else env.ask(bot))
    return turns


@pytest.mark.parametrize("copier", [*COPIERS, copy.copy], ids=["deepcopy", "pickle", "copy"])
def test_a_copy_of_one_table(write_bot, copier):
    env, bot = rl.env(rules="double-six", players=2, episode="game"), write_bot("mine", REMEMBERING)
    unbegun = copier(env)
    for each in (env, unbegun):
        each.reset()
    np.testing.assert_equal(turns_of(unbegun, bot, 9), turns_of(env, bot, 9))
    env.ask(lambda view: view.moves[0])
    env.view(env.agent_selection).random()
    copied = copier(env)
    np.testing.assert_equal(turns_of(copied, bot, 500), turns_of(env, bot, 500))
    assert not env.agents


@pytest.mark.parametrize("copier", COPIERS, ids=["deepcopy", "pickle"])
@pytest.mark.parametrize(
    "source",
    [
        "TURNS = (n // 2 % 2 for n in range(10**9))\ndef choose(view): return view.moves[next(TURNS)]",
        "class Bot:\n    n = 0\n    def choose(self, view): return view.moves[self.n % len(view.moves)]\n"
        "    def round_over(self, view): self.n += len(view.history)",
    ],
    ids=["a generator", "compiled, with round_over"],
)
def test_any_memory_is_copied(write_bot, copier, source):
    tables, masks = under_way(write_bot("mine", source))
    copied = copier(tables)
    np.testing.assert_equal(steps_of(copied, masks), steps_of(tables, masks))
