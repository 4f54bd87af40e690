"""The functions of `random` and `np.random` that compile, drawing from the stream of the seat that is being asked."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from chickensim.bot.view import pick_item, uniform_float
from chickensim.engine.stream import Stream, below
from chickensim.engine.table import Table

T = TypeVar("T")

asked = [Table()]


def set_asked_table(table: Table) -> None:
    asked[0] = table


def asked_table() -> Table:
    """Compiled, it is the table that the bot was called with."""
    return asked[0]


def seat_stream() -> Stream:
    table = asked_table()
    return table.streams[table.seat]


def random() -> float:
    return uniform_float(seat_stream())


def uniform(a: float, b: float) -> float:
    return a + (b - a) * random()


def randrange(start: int, stop: int | None = None, step: int = 1) -> int:
    if stop is None:
        return _from_range(0, start, step)
    return _from_range(start, stop, step)


def _from_range(start: int, stop: int, step: int) -> int:
    count = len(range(start, stop, step))
    if count == 0:
        raise ValueError("cannot choose from an empty range")
    return start + step * below(seat_stream(), count)


def randint(a: int, b: int) -> int:
    return _from_range(a, b + 1, 1)


def choice(seq: Sequence[T]) -> T:
    return pick_item(seat_stream(), seq)


def shuffle(x: Any) -> None:
    for last in range(len(x) - 1, 0, -1):
        other = below(seat_stream(), last + 1)
        x[last], x[other] = x[other], x[last]


def sample(population: Sequence[T], k: int) -> list[T]:
    if not 0 <= k <= len(population):
        raise ValueError("the sample is larger than the population, or negative")
    items = list(population)
    shuffle(items)
    return items[:k]


def choices(population: Sequence[T], weights: Sequence[float] | None = None, k: int = 1) -> list[T]:
    if weights is None:
        return [choice(population) for _ in range(k)]
    return [population[_weighted_index(weights, len(population))] for _ in range(k)]


def _weighted_index(weights: Sequence[float], count: int) -> int:
    total = 0.0
    for weight in weights:
        total += weight
    if len(weights) != count or not 0 < total < math.inf:
        raise ValueError("there must be one weight for each item, with a finite total above zero")
    target = random() * total
    reached = 0.0
    for index in range(count - 1):
        reached += weights[index]
        if target < reached:
            return index
    return count - 1


def gauss(mu: float = 0.0, sigma: float = 1.0) -> float:
    radius = math.sqrt(-2.0 * math.log(1.0 - random()))
    return mu + sigma * radius * math.cos(2.0 * math.pi * random())


def expovariate(lambd: float = 1.0) -> float:
    return -math.log(1.0 - random()) / lambd


def np_uniform(low: float = 0.0, high: float = 1.0, size: int | None = None) -> Any:
    if size is None:
        return uniform(float(low), float(high))
    return np.array([uniform(float(low), float(high)) for _ in range(size)])


def np_random(size: int | None = None) -> Any:
    return np_uniform(0.0, 1.0, size)


def np_normal(loc: float = 0.0, scale: float = 1.0, size: int | None = None) -> Any:
    if size is None:
        return gauss(float(loc), float(scale))
    return np.array([gauss(float(loc), float(scale)) for _ in range(size)])


def np_randn(size: int | None = None) -> Any:
    return np_normal(0.0, 1.0, size)


def np_randint(low: int, high: int | None = None) -> int:
    return randrange(low, high)


def choices_among(items: Any) -> Any:
    """To NumPy, a number stands for the numbers below it."""
    return np.arange(items) if isinstance(items, int | np.integer) else items


def np_choice(a: Any, p: Sequence[float] | None = None) -> Any:
    items = choices_among(a)
    if p is None:
        return choice(items)
    return items[_weighted_index(p, len(items))]


def np_shuffle(x: Any) -> None:
    # Through a copy, since swapping two rows of an array in place would lose one.
    order = np.arange(len(x))
    shuffle(order)
    before = x.copy()
    for place in range(len(x)):
        x[place] = before[order[place]]


def np_permutation(x: Any) -> Any:
    items = np.asarray(choices_among(x)).copy()
    np_shuffle(items)
    return items


# For each module, which of its functions each of these stands in for.
STAND_INS: dict[str, dict[str, Callable[..., Any]]] = {
    "random": {
        "random": random,
        "uniform": uniform,
        "randrange": randrange,
        "randint": randint,
        "choice": choice,
        "shuffle": shuffle,
        "sample": sample,
        "choices": choices,
        "gauss": gauss,
        "normalvariate": gauss,
        "expovariate": expovariate,
    },
    "numpy.random": {
        "random": np_random,
        "random_sample": np_random,
        "rand": np_random,
        "uniform": np_uniform,
        "normal": np_normal,
        "randn": np_randn,
        "standard_normal": np_randn,
        "randint": np_randint,
        "choice": np_choice,
        "shuffle": np_shuffle,
        "permutation": np_permutation,
    },
}
