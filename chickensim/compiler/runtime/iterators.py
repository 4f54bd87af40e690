"""The builtins that make iterators, and `itertools`.

Arguments are checked, and `iter` is applied to them, when the call is made, as in Python. Only the rest is lazy.
"""

import itertools
import operator
from typing import Any

import numpy as np

from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.runtime.primitives import ABSENT, at_compile_time, hand_back, is_fixed, is_iterator, is_known
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import by_next, each, same


@implements(iter)
def new_iterator(items: Any, /) -> Any:
    if is_iterator(items) or not hasattr(items, "__next__"):
        return iterate(items)
    return items.__iter__()


def iterate(items: Any, /) -> Any:
    return items if is_iterator(items) else (item for item in items)


@at_compile_time
def _is_authors(cls: type) -> bool:
    return is_authored(cls)


@implements(next)
def following(iterator: Any, default: Any = ABSENT, /) -> Any:
    if is_known(iterator) and not _is_authors(type(iterator)):
        hand_back("an iterator that was made before the game does not compile")
    for item in iterator if is_iterator(iterator) else by_next(iterator):
        return item
    if default is ABSENT:
        raise StopIteration
    return default


@implements(enumerate)
def numbered(iterable: Any, start: Any = 0) -> Any:
    return _numbered(iterate(iterable), operator.index(start))


def _numbered(items: Any, number: int) -> Any:
    for item in items:
        yield number, item
        number += 1


@implements(zip)
def zipped(*iterables: Any, strict: Any = False) -> Any:
    if not is_fixed(iterables):
        return _zipped_rows([iterate(row) for row in iterables], bool(strict))
    return _zipped(iterate(iterables[0]), each(_kept, iterables[1:]), bool(strict))


def _kept(items: Any) -> Any:
    # An iterator that is assigned gets a frame of its own, so that it can be stepped from anywhere.
    iterator = iterate(items)
    return iterator


def _next_of_each(iterators: Any) -> Any:
    items: Any = ()
    for iterator in iterators:
        item = following(iterator, _END)
        if isinstance(item, _End):
            return None
        items = (*items, item)
    return items


class _End:
    """What an iterator that has run out gives."""


_END = _End()


def _zipped(firsts: Any, others: Any, strict: bool) -> Any:
    for first in firsts:
        rest = _next_of_each(others)
        if rest is None:
            if strict:
                hand_back("zip() is given iterables of different lengths")
            return
        yield (first, *rest)
    if strict:
        for other in others:
            for _ in other:
                hand_back("zip() is given iterables of different lengths")


def _zipped_rows(rows: Any, strict: bool) -> Any:
    while rows:
        column: list[Any] = []
        for row in rows:
            item = following(row, _END)
            if isinstance(item, _End):
                if strict and (column or not all(isinstance(following(other, _END), _End) for other in rows[1:])):
                    hand_back("zip() is given iterables of different lengths")
                return
            column.append(item)
        yield tuple(column)


@implements(map)
def mapped(function: Any, first: Any, /, *others: Any) -> Any:
    if len(others):
        return star_mapped(function, zipped(first, *others))
    return (function(item) for item in first)


@implements(itertools.starmap)
def star_mapped(function: Any, iterable: Any, /) -> Any:
    return (function(*arguments) for arguments in iterable)


@implements(filter)
def filtered(test: Any, iterable: Any, /) -> Any:
    return (item for item in iterable if (item if test is None else test(item)))


@implements(itertools.filterfalse)
def filtered_out(test: Any, iterable: Any, /) -> Any:
    return (item for item in iterable if not (item if test is None else test(item)))


@implements(itertools.compress)
def compressed(data: Any, selectors: Any) -> Any:
    return (item for item, is_chosen in zipped(data, selectors) if is_chosen)


@implements(reversed)
def backwards(items: Any, /) -> Any:
    if isinstance(items, list | tuple | range | np.ndarray) or not hasattr(items, "__reversed__"):
        return _backwards(items, len(items) - 1)
    return items.__reversed__()


def _backwards(items: Any, index: int) -> Any:
    while 0 <= index < len(items):
        yield items[index]
        index -= 1


@implements(itertools.chain)
def chained(*iterables: Any) -> Any:
    for iterable in iterables:
        yield from iterable


@implements(itertools.chain.from_iterable)
def flattened(iterables: Any, /) -> Any:
    return (item for iterable in iterables for item in iterable)


@implements(itertools.count)
def counting(start: Any = 0, step: Any = 1) -> Any:
    if type(start) not in (int, float) or type(step) not in (int, float):
        hand_back("count() compiles for integers and floats")
    while True:
        yield start
        start = start + step


@implements(itertools.repeat)
def repeating(object: Any, times: Any = ABSENT) -> Any:
    item = object
    return (item for _ in (counting() if times is ABSENT else range(times)))


@implements(itertools.cycle)
def cycling(iterable: Any, /) -> Any:
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


@implements(itertools.islice)
def sliced(iterable: Any, first: Any, stop: Any = ABSENT, step: Any = None, /) -> Any:
    start, end = (None, first) if stop is ABSENT else (first, stop)
    start, stride = 0 if start is None else operator.index(start), 1 if step is None else operator.index(step)
    if start < 0 or stride < 1 or (end is not None and operator.index(end) < 0):
        raise ValueError
    return _sliced(iterate(iterable), start, None if end is None else max(operator.index(end), start), stride)


def _sliced(items: Any, start: int, stop: Any, step: int) -> Any:
    if stop == 0:
        return
    for index, item in _numbered(items, 0):
        if index >= start and (index - start) % step == 0:
            yield item
        if index + 1 == stop:
            return


@implements(itertools.takewhile)
def taken_while(test: Any, iterable: Any, /) -> Any:
    for item in iterable:
        if not test(item):
            return
        yield item


@implements(itertools.dropwhile)
def dropped_while(test: Any, iterable: Any, /) -> Any:
    has_begun = False
    for item in iterable:
        has_begun = has_begun or not test(item)
        if has_begun:
            yield item


@implements(itertools.accumulate)
def accumulated(iterable: Any, func: Any = None, *, initial: Any = None) -> Any:
    has_total = initial is not None
    if initial is not None:
        total = initial
        yield total
    for item in iterable:
        total = item if not has_total else total + item if func is None else func(total, item)
        has_total = True
        yield total


@implements(itertools.pairwise)
def paired(iterable: Any, /) -> Any:
    has_last = False
    for item in iterable:
        if has_last:
            yield last, item  # type: ignore[has-type]  # noqa: F821
        last, has_last = item, True  # noqa: F841


class _Grouping:
    """What `groupby` and the group that it last gave share."""

    def __init__(self, items: Any, key: Any) -> None:
        self.items, self.key = items, key
        self.number, self.has_item = 0, False

    def fetch(self) -> bool:
        if not self.has_item:
            for item in self.items:
                self.item, self.item_key, self.has_item = item, item if self.key is None else self.key(item), True
                break
        return self.has_item


@implements(itertools.groupby)
def grouped(iterable: Any, key: Any = None) -> Any:
    state = _Grouping(iterate(iterable), key)
    while state.fetch():
        current = state.item_key
        yield current, _group(state, state.number, current)
        state.number += 1
        while state.fetch() and same(current, state.item_key):
            state.has_item = False
        if not state.has_item:
            return


def _group(state: Any, number: int, key: Any) -> Any:
    while state.number == number and state.fetch() and same(key, state.item_key):
        state.has_item = False
        yield state.item
