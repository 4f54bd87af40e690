"""`sorted` and `bisect`. Every stable sort gives the same result, as long as the keys have a consistent order."""

import bisect
import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime.primitives import assume, at_compile_time, hand_back, split_unions
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.set_table import SetTable
from chickensim.tiles import Move, Tile

_SHORT_RUN = 8


@split_unions
def is_plainly_ordered(key: Any) -> bool:
    """Whether it is of a kind whose order is sure to be consistent."""
    if isinstance(key, float | np.floating):
        return bool(key == key)
    if not isinstance(key, list | tuple):
        return isinstance(key, int | str | np.integer | np.bool_ | Tile | Move)
    if hasattr(key, "_fields") and _has_own_order(type(key)):
        return False
    for item in key:  # noqa: SIM110
        if not is_plainly_ordered(item):
            return False
    return True


@at_compile_time
def _has_own_order(cls: Any) -> bool:
    return cls.__lt__ is not tuple.__lt__


@implements(sorted)
def sorted_list(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    is_reversed = bool(operator.index(reverse))
    if isinstance(iterable, SetTable) and key is None:
        # No two members are equal, so the order in which they come does not matter.
        items = list(iterable._members())
        if not all(is_plainly_ordered(item) for item in items):
            iterable._check_order()
    else:
        items = list(iterable)
    keys = items if key is None else [key(item) for item in items]
    return [items[index] for index in order_of(keys, is_reversed)]


def order_of(keys: Any, is_reversed: bool) -> list[int]:
    """The indices of the keys, in the order of a stable sort. It makes short runs by insertion, and merges them."""
    count, width = len(keys), _SHORT_RUN
    order = list(range(count))
    for new in range(count):
        index = new
        while index % width and _is_before(keys[new], keys[order[index - 1]], is_reversed):
            order[index], index = order[index - 1], index - 1
        order[index] = new
    merged = order.copy() if count > width else order
    while width < count:
        for start in range(0, count, 2 * width):
            middle, stop = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for index in range(start, stop):
                if left == middle or (right < stop and _is_before(keys[order[right]], keys[order[left]], is_reversed)):
                    merged[index], right = order[right], right + 1
                else:
                    merged[index], left = order[left], left + 1
        order, merged, width = merged, order, 2 * width
    if not all(is_plainly_ordered(key) for key in keys):
        _check_consistent([keys[index] for index in order], is_reversed)
    return order


def _is_before(one: Any, other: Any, is_reversed: bool) -> bool:
    return bool(other < one if is_reversed else one < other)


def _check_consistent(keys: Any, is_reversed: bool) -> None:
    for first in range(len(keys)):
        is_past_ties = False
        for second in range(first + 1, len(keys)):
            is_past_ties = is_past_ties or _is_before(keys[second - 1], keys[second], is_reversed)
            is_before = _is_before(keys[first], keys[second], is_reversed)
            if is_before != is_past_ties or _is_before(keys[second], keys[first], is_reversed):
                hand_back("it sorts by keys that have no consistent order")


def _bisection(items: Any, low: int, high: Any, goes_after: Any, key: Any) -> int:
    assume("bisection")
    if low < 0:
        raise ValueError
    start, stop = operator.index(low), len(items) if high is None else operator.index(high)
    if stop < 0:
        hand_back("bisecting up to a negative place does not compile")
    while start < stop:
        middle = (start + stop) // 2
        if goes_after(items[middle] if key is None else key(items[middle])):
            start = middle + 1
        else:
            stop = middle
    return start


@implements(bisect.bisect_left)
def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisection(a, lo, hi, lambda item: item < x, key)


@implements(bisect.bisect_right)
def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisection(a, lo, hi, lambda item: not x < item, key)


@implements(bisect.insort_right)
def insert_in_order(a: Any, x: Any, *, key: Any = None) -> None:
    a.insert(bisect_right(a, x if key is None else key(x), key=key), x)
