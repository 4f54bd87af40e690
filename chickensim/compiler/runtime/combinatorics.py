"""`product`, `combinations` and `permutations`. Their tuples are fixed when their length is a constant."""

import itertools
import operator
from typing import Any

from chickensim.compiler.runtime.primitives import Static, is_fixed, is_known
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import each, indices_below


def _picked(pool: Any, indices: list[int], count: Static) -> Any:
    if not is_known(count):
        return tuple([pool[indices[index]] for index in range(count)])
    items: Any = ()
    for index in indices_below(count):
        items = (*items, pool[indices[index]])
    return items


@implements(itertools.product)
def product(*iterables: Any, repeat: Static = 1) -> Any:
    if repeat < 0:
        raise ValueError
    if not (is_fixed(iterables) and is_known(repeat)):
        return _any_product([list(iterable) for iterable in iterables] * repeat)
    pools, repeated = each(list, iterables), ()
    for _ in indices_below(repeat):
        repeated = (*repeated, *pools)
    return _fixed_product(repeated)


def _fixed_product(pools: Any) -> Any:
    if not len(pools):
        yield ()
    else:
        for first in pools[0]:
            for rest in _fixed_product(pools[1:]):
                yield (first, *rest)


def _any_product(pools: Any) -> Any:
    indices = [0] * len(pools)
    turning = 0 if all(pools) else -1
    while turning >= 0:
        yield tuple([pools[at][indices[at]] for at in range(len(pools))])
        turning = len(pools) - 1
        while turning >= 0 and indices[turning] + 1 == len(pools[turning]):
            indices[turning] = 0
            turning -= 1
        if turning >= 0:
            indices[turning] += 1


@implements(itertools.combinations)
def combinations(iterable: Any, r: Static) -> Any:
    if operator.index(r) < 0:
        raise ValueError
    return _rising(list(iterable), r, 1)


@implements(itertools.combinations_with_replacement)
def combinations_with_replacement(iterable: Any, r: Static) -> Any:
    if operator.index(r) < 0:
        raise ValueError
    return _rising(list(iterable), r, 0)


def _rising(pool: Any, count: Static, gap: int) -> Any:
    """Each choice of indices in which one is at least `gap` beyond the last."""
    indices = [gap * rank for rank in range(count)]
    turning = -1 if indices and indices[-1] >= len(pool) else 0
    while turning >= 0:
        yield _picked(pool, indices, count)
        turning = len(indices) - 1
        while turning >= 0 and indices[turning] == len(pool) - 1 - gap * (len(indices) - 1 - turning):
            turning -= 1
        if turning >= 0:
            indices[turning] += 1
            for rank in range(turning + 1, len(indices)):
                indices[rank] = indices[rank - 1] + gap


@implements(itertools.permutations)
def permutations(iterable: Any, r: Static = None) -> Any:
    pool = list(iterable)
    if r is not None and operator.index(r) < 0:
        raise ValueError
    return _arranged(pool, len(pool) if r is None else r)


def _arranged(pool: Any, count: Static) -> Any:
    indices, untried = list(range(len(pool))), list(range(len(pool), len(pool) - count, -1))
    turning = 0 if count <= len(pool) else -1
    while turning >= 0:
        yield _picked(pool, indices, count)
        turning = count - 1
        while turning >= 0 and untried[turning] == 1:
            indices.append(indices.pop(turning))
            untried[turning] = len(pool) - turning
            turning -= 1
        if turning >= 0:
            untried[turning] -= 1
            indices[turning], indices[-untried[turning]] = indices[-untried[turning]], indices[turning]
