"""`heapq`, with the same steps as Python's, since a heap's layout can be seen."""

import heapq
import operator
from typing import Any

from chickensim.compiler.runtime.primitives import assume, hand_back
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sorting import is_plainly_ordered, order_of


def _checked(heap: Any) -> Any:
    assume("heaps")
    if not isinstance(heap, list):
        hand_back("a heap must be a list")
    return heap


def _rise(heap: Any, top: int, index: int) -> None:
    while index > top and heap[index] < heap[(index - 1) >> 1]:
        parent = (index - 1) >> 1
        heap[index], heap[parent] = heap[parent], heap[index]
        index = parent


def _sink(heap: Any, top: int) -> None:
    index = top
    while (child := 2 * index + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[index], heap[child] = heap[child], heap[index]
        index = child
    _rise(heap, top, index)


@implements(heapq.heappush)
def push(heap: Any, item: Any, /) -> None:
    _checked(heap).append(item)
    _rise(heap, 0, len(heap) - 1)


@implements(heapq.heappop)
def pop(heap: Any, /) -> Any:
    last = _checked(heap).pop()
    return replace(heap, last) if heap else last


@implements(heapq.heapreplace)
def replace(heap: Any, item: Any, /) -> Any:
    least, heap[0] = _checked(heap)[0], item
    _sink(heap, 0)
    return least


@implements(heapq.heappushpop)
def push_and_pop(heap: Any, item: Any, /) -> Any:
    return replace(heap, item) if _checked(heap) and heap[0] < item else item


@implements(heapq.heapify)
def heapify(heap: Any, /) -> None:
    for top in range(len(_checked(heap)) // 2 - 1, -1, -1):
        _sink(heap, top)


def _first_few(count: Any, iterable: Any, key: Any, is_reversed: bool) -> Any:
    if operator.index(count) < 1:
        hand_back("asking a heap for no items does not compile")
    items, keys = [], []
    for item in iterable:
        items.append(item)
        keys.append(item if key is None else key(item))
    order = order_of(keys, is_reversed)
    # Python breaks ties with `==`, which an object may answer otherwise than its `<` suggests.
    for rank in range(1, len(order)):
        one, other = keys[order[rank - 1]], keys[order[rank]]
        if not (is_plainly_ordered(one) or one < other or other < one or one == other):
            hand_back("the largest or smallest of these depend on how ties are broken")
    return [items[index] for index in order[:count]]


@implements(heapq.nlargest)
def largest(n: Any, iterable: Any, key: Any = None) -> Any:
    return _first_few(n, iterable, key, True)


@implements(heapq.nsmallest)
def smallest(n: Any, iterable: Any, key: Any = None) -> Any:
    return _first_few(n, iterable, key, False)
