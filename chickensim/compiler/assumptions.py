"""What the runtime takes for granted about the insides of CPython and NumPy, and a check of each by its behaviour.

Code that relies on one calls `assume("its name")`. The check runs while a bot is compiled, and never on a warm start:
the cache's key holds both versions and the CPU, so a new release is checked afresh. If it fails, that code is not
compiled. Python is asked for the call instead, or the move is handed back.

A check yields pairs of what the runtime works out and what the real library gives. Where it can, it runs the runtime's
own functions as plain Python, so that the two cannot drift apart unnoticed.
"""

import bisect
import copy
import dataclasses
import functools
import heapq
import itertools
import math
import operator
import random
import statistics
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from chickensim.bot.randomness import numpy_draw
from chickensim.compiler import numpy_loops
from chickensim.compiler.frontend.dataclass_methods import dataclass_method
from chickensim.compiler.runtime import (
    arithmetic,
    builtin,
    caching,
    exact_sums,
    hashing,
    heaps,
    mathematics,
    matrix_products,
    random_generators,
    reductions,
    set_table,
    sets,
    shapes,
    sorting,
    ufuncs,
)
from chickensim.compiler.runtime.registry import LIBRARY

Pairs = Iterator[tuple[Any, Any]]
Check = Callable[[random.Random], Pairs]

CHECKS: dict[str, Check] = {}
_FLOAT_CLASSES = (np.float64, np.float32)


@functools.cache
def holds(name: str) -> bool:
    """Whether the two sides of every pair have the same type and the same bits. A check that raises has failed."""
    check = CHECKS[name]
    try:
        return all(_exactly(ours) == _exactly(theirs) for ours, theirs in check(random.Random(name)))
    except Exception:
        return False


def _exactly(value: Any) -> Any:
    return (value.dtype, value.tobytes()) if isinstance(value, np.ndarray) else repr(value)


def _assumption(name: str) -> Callable[[Check], Check]:
    return lambda check: CHECKS.setdefault(name, check)


def _both(function: Any, *arguments: Any) -> tuple[Any, Any]:
    """What the runtime's version of a function gives, and what the function itself gives."""
    return LIBRARY[function](*arguments), function(*arguments)


def _floats(chance: random.Random, count: int) -> list[float]:
    """They differ enough in size that the order of a sum shows in its last bits."""
    return [chance.uniform(-1, 1) * 2 ** chance.randrange(8) for _ in range(count)]


def _array(chance: random.Random, cls: type, *shape: int) -> Any:
    return np.array(_floats(chance, math.prod(shape)), cls).reshape(shape)


# CPython


@_assumption("hashes")
def _hashes(chance: random.Random) -> Pairs:
    integers = [-1, 0, 2**61 - 1, -(2**61), *(chance.randrange(-(2**bits), 2**bits) for bits in range(63))]
    tuples = [tuple(chance.sample(integers, count)) for count in range(9)]
    for value in [*integers, *tuples, tuple(tuples), True, -7.0, 2.0**62, np.int8(-1), np.float64(5), np.True_]:
        yield hashing.hash_of(value), hash(value)
    for members in tuples:
        yield sets.new_frozen_set(members).__hash__(), hash(frozenset(members))


@_assumption("sets")
def _sets(chance: random.Random) -> Pairs:
    """A set's order depends on how it probes, when it grows, and which operand each operation goes through."""

    def in_order(made: Any) -> list[Any]:
        return list(made._members()) if isinstance(made, sets.Set) else list(made)

    def history(new_set: Any, first: list[int], second: list[int]) -> list[Any]:
        one, other = new_set(first), new_set(dict.fromkeys(second))
        seen = [one.pop(), one.discard(first[-1]), one.update(second[::2]), one.pop(), in_order(one)]
        for operation in (operator.or_, operator.and_, operator.sub, operator.xor):
            seen += [in_order(operation(one, other)), in_order(operation(other, one))]
        seen += [in_order(one.intersection(second)), in_order(one.difference(second))]
        for operation in (operator.ior, operator.iand, operator.isub, operator.ixor):
            seen.append(in_order(operation(one.copy(), other)))
        return [*seen, in_order(new_set([1]) & new_set([1.0]))]

    for sizes in ((3, 2), (4, 9), (6, 6), (7, 30), (20, 3), (24, 22), (80, 12), (45, 90)):
        first, second = ([5 * number for number in chance.sample(range(-9, 2 * max(sizes)), size)] for size in sizes)
        yield history(sets.new_set, first, second), history(set, first, second)
    many = chance.sample(range(2**40), set_table.LARGEST_CHECKED_TABLE // 6)
    yield in_order(sets.new_set(many)), list(set(many))
    yield in_order(sets.new_set(list(set(many[:50])))), list(copy.deepcopy(set(many[:50])))
    a, b, c, d, e, f = 64, 8, 32, 0, 96, 16
    yield in_order(sets.displayed((a, b, c, d, e, f), False)), list({a, b, c, d, e, f})
    yield in_order(sets.displayed((9, 2), True)), [number for number in {9, 2}]  # noqa: C416 (it is made beforehand)


@_assumption("heaps")
def _heaps(chance: random.Random) -> Pairs:
    """Equal numbers of different types show which way each tie goes."""
    numbers = [chance.choice((int, float))(chance.randrange(9)) for _ in range(90)]
    ours, theirs = numbers[:30], numbers[:30]
    heaps.heapify(ours)
    heapq.heapify(theirs)
    for number in numbers[30:]:
        function: Any = chance.choice((heapq.heappush, heapq.heappop, heapq.heapreplace, heapq.heappushpop))
        item = () if function is heapq.heappop else (number,)
        yield (LIBRARY[function](ours, *item), ours), (function(theirs, *item), theirs)


@_assumption("bisection")
def _bisection(chance: random.Random) -> Pairs:
    """Nothing keeps a bot from bisecting a list that is not sorted, and then each step shows."""
    for count in range(20):
        numbers = chance.choices(range(9), k=count)
        yield sorting.bisect_left(numbers, 4), bisect.bisect_left(numbers, 4)
        yield sorting.bisect_right(numbers, 4), bisect.bisect_right(numbers, 4)


@_assumption("sums")
def _sums(chance: random.Random) -> Pairs:
    for cls in (float, int, bool, np.float64) * 8:
        numbers = [*_floats(chance, 6), *map(cls, _floats(chance, 3)), *_floats(chance, 6)]
        yield builtin.total(numbers), sum(numbers)
        yield _both(math.prod, numbers)


@_assumption("statistics")
def _statistics(chance: random.Random) -> Pairs:
    for count in range(1, 12):
        for numbers in (_floats(chance, count), chance.choices(range(9), k=count)):
            yield exact_sums.exact_sum(numbers), math.fsum(numbers)
            for function in (statistics.fmean, statistics.mean, statistics.median):
                yield _both(function, numbers)


@_assumption("floats")
def _float_arithmetic(chance: random.Random) -> Pairs:
    for cls, number in itertools.product((float, np.float64), [2.675, 0.125, -0.0, 6.0, *_floats(chance, 20)]):
        left, right = cls(number), chance.choice((-3, 0.1, 1.5))
        yield arithmetic.rounded(left, 2), round(left, 2)
        yield (arithmetic.floor_quotient(left, right), arithmetic.remainder(left, right)), (left // right, left % right)
        yield float(arithmetic.floor_quotient(left, right)), (np.full(9, left) // right).item(0)
        yield arithmetic.power(abs(left) + 1, right), (abs(left) + 1) ** right
        yield mathematics.logarithm(abs(left) + 1, 10), math.log(abs(left) + 1, 10)


@_assumption("caches")
def _caches(chance: random.Random) -> Pairs:
    """Which calls count as the same one, when their arguments are equal but not alike."""
    calls = itertools.product([(1,), (1.0,), (True,), (1, 2), (1.0, 2)], [{}, {"a": 1, "b": 2}, {"b": 2, "a": 1}])
    for first, second in itertools.combinations(calls, 2):
        cached = functools.cache(lambda *arguments, **named: object())
        is_hit = cached(*first[0], **first[1]) is cached(*second[0], **second[1])
        yield caching.key_of(*first) == caching.key_of(*second), is_hit


@_assumption("dataclasses")
def _dataclasses(chance: random.Random) -> Pairs:
    cls = dataclasses.make_dataclass("Sample", ["left", "right"], order=True, frozen=True)
    instances = [cls(1, 2), cls(2, 1), cls(1.0, 2), cls(1, np.int64(2)), cls(np.int64(0), 2)]
    for name, count in {"__hash__": 1, "__eq__": 2, "__lt__": 2, "__le__": 2, "__gt__": 2, "__ge__": 2}.items():
        ours, _ = dataclass_method(cls, name, hash)  # type: ignore[misc]
        for operands in itertools.product(instances, repeat=count):
            yield ours(*operands), getattr(cls, name)(*operands)


# NumPy


@_assumption("dtypes")
def _dtypes(chance: random.Random) -> Pairs:
    """The compiler asks NumPy for the dtype of a result with operands of 1, so it must not depend on their values."""
    numbers: tuple[Any, ...] = (-100, 1e30, np.int64(2**40))
    for cls, number in itertools.product((np.int8, np.int32, np.float32), numbers):
        for operand in (cls(1), np.ones(1, cls)):
            yield (operand * type(number)(1)).dtype, (operand * number).dtype


@_assumption("array powers")
def _array_powers(chance: random.Random) -> Pairs:
    """`**` has short cuts for three exponents, and is otherwise `np.power`."""
    for cls in _FLOAT_CLASSES:
        numbers = abs(_array(chance, cls, 70))
        yield from [(numbers * numbers, numbers**2), (np.sqrt(numbers), numbers**0.5), (1 / numbers, numbers**-1)]
        yield np.power(numbers, 3), numbers**3


@_assumption("array sums")
def _array_sums(chance: random.Random) -> Pairs:
    """NumPy adds by pairs along the axis whose elements lie closest, and one by one along any other."""

    def by_pairs(line: Any) -> Any:
        return reductions.pairwise_sum(line, len(line), line.dtype.type(0))

    for cls in _FLOAT_CLASSES:
        numbers = _array(chance, cls, reductions.LONGEST_SUM)
        for line in [numbers, numbers[::-3], *(numbers[count : 2 * count] for count in range(1, 300, 7))]:
            yield by_pairs(line), line.sum()
        grid = numbers[:600].reshape(20, 30)
        rows, columns = np.array([*map(by_pairs, grid)]), functools.reduce(np.add, grid)
        yield from [(rows, grid.sum(1)), (rows, grid.T.sum(0)), (columns, grid.sum(0)), (columns, grid.T.sum(1))]
        yield from [(by_pairs(grid.ravel()), grid.sum()), (grid.sum(), grid.T.sum()), (rows / cls(30), grid.mean(1))]
        line = grid[0, :19] / 9
        yield from [(math.prod(line), line.prod()), (np.array([*itertools.accumulate(line)]), line.cumsum())]
        yield builtin.sum_from_the_left(line.astype(float)), np.bincount([0] * len(line), line)[0]


@_assumption("array layouts")
def _array_layouts(chance: random.Random) -> Pairs:
    """The strides of a new array decide the order in which it is later added up."""

    def strides(result: Any, *operands: Any) -> tuple[Any, Any]:
        described = (SimpleNamespace(ndim=each.ndim, shape=each.shape, _steps=each.strides) for each in operands)
        axes = shapes.axes_from_inside(result.ndim, [shapes.telling_strides(each, result.ndim) for each in described])
        return shapes.strides_for(result.shape, axes), tuple(stride // result.itemsize for stride in result.strides)

    cubes = [np.ones((3, 3, 3)).transpose(axes) for axes in itertools.permutations(range(3))]
    for one, other in itertools.product(cubes, repeat=2):
        yield from [strides(one + other, one, other), strides(np.where(one > 0, other, 0), one, other)]
        yield from [
            strides(one * other[0], one, other[0]),
            strides(np.concatenate([one[0], other[0]]), one[0], other[0]),
        ]
    for cube in cubes:
        for made in (
            np.exp(cube),
            cube.astype(int),
            np.array(cube),
            np.zeros_like(cube),
            np.sort(cube),
            cube.cumsum(1),
        ):
            yield strides(made, cube)
    # The axes of an index's arrays lie outermost, and a small result never takes over a temporary's memory.
    by_rows, large = cubes[0], np.ones((2, shapes.LEAST_REUSED // 2 - 1))
    yield from [strides(by_rows[:, [2, 0, 1]], by_rows.swapaxes(0, 1)), strides(by_rows.sum(1), by_rows[0])]
    yield strides(np.asfortranarray(large) + large, large)


@_assumption("ufunc loops")
def _ufunc_loops(chance: random.Random) -> Pairs:
    """The loop that compiled code finds is the one that NumPy runs, whatever the strides, and for a single number."""
    for ufunc, cls in itertools.product((*ufuncs.BY_NUMPYS_LOOPS, np.power), _FLOAT_CLASSES):
        symbol, size = ufuncs.numpy_loop(ufunc, cls)
        numbers = abs(_array(chance, cls, 2, 70)) / 9
        for operands in (numbers, numbers[:, ::3], numbers[:, 0], (numbers[0], numbers[1, 0])):
            given = operands[: ufunc.nin]
            dense, made = [np.array(operand, ndmin=1) for operand in given], np.empty(np.size(given[0]), cls)
            steps = [size * np.ndim(operand) for operand in (*given, given[0])]
            numpy_loops.run(symbol, (*dense, made), (made.size,), tuple(steps))
            yield made, np.array(ufunc(*given), ndmin=1)


def _factors(chance: random.Random) -> Iterator[tuple[Any, Any]]:
    for cls, (rows, inner, columns) in itertools.product(_FLOAT_CLASSES, [(5, 37, 6), (1, 20, 9), (9, 20, 1)]):
        left, right = _array(chance, cls, rows, inner), _array(chance, cls, inner, columns)
        yield from itertools.product(
            (left, left[0], np.asfortranarray(left)), (right, right[:, 0].copy(), np.asfortranarray(right))
        )


@_assumption("matrix products")
def _matrix_products(chance: random.Random) -> Pairs:
    for left, right in _factors(chance):
        expected, symbol = np.array(left @ right), ufuncs.numpy_loop(np.matmul, left.dtype.type)[0]
        sizes, steps = matrix_products.loop_layout(left.shape, left.strides, right.shape, right.strides, left.itemsize)
        numpy_loops.run(symbol, (left, right, made := np.empty_like(expected)), sizes, steps)
        yield made, expected


@_assumption("dot products")
def _dot_products(chance: random.Random) -> Pairs:
    for left, right in _factors(chance):
        yield left @ right, np.dot(left, right)


@_assumption("random generators")
def _random_generators(chance: random.Random) -> Pairs:
    """NumPy does not promise that a generator's methods draw alike in its later versions."""
    seed, grid, chances = chance.getrandbits(62), np.arange(60).reshape(6, 10), [0.2, 0.3, 0.5]
    ours: Any = random_generators.Generator(seed)
    theirs = np.random.default_rng(seed)
    for name, given in [("random", ()), ("integers", (3, 50)), ("choice", (7,)), ("normal", ())]:
        yield getattr(ours, name)(*given), getattr(theirs, name)(*given)
        yield np.array([getattr(ours, name)(*given) for _ in range(9)]), getattr(theirs, name)(*given, size=9)
    yield np.array([ours.choice(3, p=chances) for _ in range(9)]), theirs.choice(3, 9, p=chances)
    yield from [(ours.permutation(19), theirs.permutation(19)), (ours.permutation(grid), theirs.permutation(grid))]
    mine, real = list(range(19)), list(range(19))
    yield (ours.shuffle(mine), mine), (theirs.shuffle(real), real)
    ours = random_generators.Generator(seed)
    yield np.array([ours.random() for _ in range(9)]), numpy_draw(seed, "rand", 3, 3)
