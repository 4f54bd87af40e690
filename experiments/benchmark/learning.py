"""The benchmark's part for learners: the steps that the environments give against `heaviest`, on one core."""

import sys
from collections.abc import Iterator

from experiments.benchmark.commands import Workshop
from experiments.benchmark.rows import Row, ratios

_YARDSTICK_ROUNDS = 1_000_000

# Only a choice counts as a step, and not the step that resets a table.
_VECTOR = """
import time, numpy as np
from chickensim import rl
tables = rl.vector(1024, opponents="heaviest")
observations, _ = tables.reset(seed=1)
ended, steps, began = np.zeros(1024, bool), 0, time.perf_counter()
for _ in range(1000):
    steps += 1024 - ended.sum()
    observations, _, ended, _, _ = tables.step(observations["action_mask"].argmax(axis=1))
print(steps / (time.perf_counter() - began))
"""
_ONE_TABLE = """
import time
from chickensim import rl
env = rl.env()
env.reset(seed=1)
env.unwrapped.ask("heaviest")
env.action_space("seat_0").seed(1)
steps, began = 0, time.perf_counter()
for _ in range(1000):
    env.reset()
    for agent in env.agent_iter():
        observation, _, ended, _, _ = env.last()
        if ended:
            env.step(None)
        elif agent == "seat_0":
            steps += 1
            env.step(env.action_space(agent).sample(observation["action_mask"]))
        else:
            env.step(env.unwrapped.ask("heaviest"))
print(steps / (time.perf_counter() - began))
"""


def learning(shop: Workshop, repeats: int) -> Iterator[Row]:
    rates = []

    def rate(script: str) -> float:
        return float(shop.run([sys.executable, "-c", script], cores=1).output)

    def vector() -> float:
        rates.append(rate(_VECTOR))
        return rates[-1]

    against_c = ratios(repeats, vector, lambda: shop.yardstick_rate(_YARDSTICK_ROUNDS))
    yield Row("rl.vector, learner steps for each round of C", against_c, "", 0.4, 1.0)
    yield Row("  its steps a second", [each / 1e6 for each in rates], "M")
    yield Row("rl.env, learner steps a second", [rate(_ONE_TABLE) / 1e3 for _ in range(repeats)], "k")
