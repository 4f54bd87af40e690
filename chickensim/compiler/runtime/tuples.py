"""`tuple`. One whose length is fixed lives in registers, and the view's are lazy, but all have these methods."""

import operator
from typing import Any

import numpy as np

from chickensim.compiler.runtime import lists, sequences
from chickensim.compiler.runtime.primitives import ABSENT, Static, hand_back, is_fixed, keyword_pairs
from chickensim.compiler.runtime.registry import implements
from chickensim.core.values import Value, build


class TupleMethods(Value):
    __slots__ = ()

    def __bool__(self: Any) -> bool:
        return len(self) > 0

    def __contains__(self, wanted: Any) -> bool:
        return sequences.holds(self, wanted)

    def __eq__(self, other: Any) -> Any:
        return sequences.are_equal(self, other) if isinstance(other, tuple) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return sequences.compared(operator.lt, self, other) if isinstance(other, tuple) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return sequences.compared(operator.le, self, other) if isinstance(other, tuple) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return sequences.compared(operator.gt, self, other) if isinstance(other, tuple) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return sequences.compared(operator.ge, self, other) if isinstance(other, tuple) else NotImplemented

    def __add__(self, other: Any) -> Any:
        return holding(lists.joined(self, other)) if isinstance(other, tuple) else NotImplemented

    def __mul__(self, times: Any) -> Any:
        return NotImplemented if isinstance(times, np.ndarray) else holding(lists.repeated(self, times))

    __rmul__ = __mul__

    def count(self, wanted: Any, /) -> int:
        return sequences.count_in(self, wanted)

    def index(self, wanted: Any, start: Any = 0, stop: Any = ABSENT, /) -> int:
        return sequences.index_in(self, wanted, operator.index(start), None if stop is ABSENT else operator.index(stop))


class Tuple(TupleMethods):
    """One whose length only play will tell."""

    stands_for = tuple
    __slots__ = ("_list",)
    _list: Any

    def __len__(self) -> int:
        return len(self._list)

    def __iter__(self) -> Any:
        return self._list.__iter__()

    def __getitem__(self, index: Any) -> Any:
        return holding(self._list[index]) if isinstance(index, slice) else self._list[index]


class NamedTupleMethods:
    def _replace(self: Any, /, **changes: Any) -> Any:
        fields = self[:]
        for name, value in keyword_pairs(changes):
            fields = _with_field(fields, type(self)._fields, name, value)
        return build(type(self), *fields)

    def _asdict(self: Any) -> Any:
        return dict(zip(type(self)._fields, self))  # noqa: B905


def _with_field(fields: Any, names: Static, name: Static, value: Any) -> Any:
    for index in range(len(names)):
        if names[index] == name:
            return (*fields[:index], value, *fields[index + 1 :])
    hand_back("_replace() is given an unknown field")


def holding(items: Any) -> Any:
    """The tuple of a list that nothing else holds."""
    return build(Tuple, items)


@implements(tuple)
def new_tuple(items: Any = (), /) -> Any:
    if is_fixed(items):
        return items[:]
    return items if isinstance(items, Tuple) else holding(list(items))


def sliced(items: Any, part: Any) -> Any:
    return holding(list(items)[part])


def has_length(items: Any, count: int) -> bool:
    return len(items) == count


def fixed(items: Any, count: Static) -> Any:
    """Some first items, as a tuple of a fixed length."""
    return sequences.each(lambda index: items[index], sequences.indices_below(count))


def parted(items: Any, count: Static) -> Any:
    if len(items) < count:
        hand_back("`*` gives a function too few arguments")
    return (*fixed(items, count), items[count:])


def named_tuple_of(cls: Any, iterable: Any) -> Any:
    """`_make`."""
    items = iterable if is_fixed(iterable) else list(iterable)
    if len(items) != len(cls._fields):
        hand_back("_make() is given the wrong number of values")
    return build(cls, *(items[:] if is_fixed(items) else fixed(items, len(cls._fields))))
