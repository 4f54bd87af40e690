"""What lists, tuples and the view's sequences have in common."""

import operator
from typing import Any

from chickensim.compiler.runtime.primitives import at_compile_time, hand_back, is_fixed, wrapping
from chickensim.core.bits import pick
from chickensim.core.values import Value, build


class Cursor(Value):
    """A position in anything that has a length and can be indexed."""

    __slots__ = ("_sequence", "_position")  # noqa: RUF023
    _sequence: Any
    _position: int

    def __bool__(self) -> bool:
        return self._position < len(self._sequence)

    def _first(self) -> Any:
        return self._sequence[self._position]

    def _rest(self) -> "Cursor":
        return build(Cursor, self._sequence, wrapping("add nuw nsw", self._position, 1))


def checked_index(index: Any, length: int) -> int:
    """An index as a position from the front, or else IndexError."""
    position = operator.index(index)
    if position < 0:
        position = wrapping("add", position, length)
    if (position < 0) | (position >= length):
        raise IndexError
    return position


def checked_length(length: Any) -> int:
    """What an author's `__len__` has returned."""
    if operator.index(length) < 0:
        hand_back("__len__ is negative")
    return operator.index(length)


@at_compile_time
def indices_below(count: int) -> tuple[int, ...]:
    """A loop over these is unrolled, so each iteration has its own types."""
    return tuple(range(count))


def each(function: Any, items: tuple[Any, ...]) -> Any:
    """`tuple(map(function, items))`, which keeps a fixed tuple fixed."""
    results: Any = ()
    for item in items:
        results = (*results, function(item))
    return results


def same(one: Any, other: Any) -> bool:
    """Equality as containers test it: an object is taken to equal itself, without being asked."""
    if one == other:
        return True
    if type(one) is type(other) and not isinstance(one, int | str | tuple | Value) and one != one:
        hand_back("it looks for something that does not equal itself, such as NaN")
    return False


def holds(items: Any, wanted: Any) -> bool:
    for item in items:  # noqa: SIM110
        if same(item, wanted):
            return True
    return False


def count_in(items: Any, wanted: Any) -> int:
    count = 0
    for item in items:
        count += same(item, wanted)
    return count


def index_in(items: Any, wanted: Any, start: Any, stop: Any) -> int:
    for index in range(len(items))[start:stop]:
        if same(items[index], wanted):
            return index
    raise ValueError


def are_equal(left: Any, right: Any) -> bool:
    if len(left) != len(right):
        return False
    for index in range(len(right) if is_fixed(right) else len(left)):  # noqa: SIM110
        if not same(left[index], right[index]):
            return False
    return True


def compared(operation: Any, left: Any, right: Any) -> Any:
    """By the first items that differ, or else by length."""
    if _holds_only_numbers(left) and _holds_only_numbers(right) and len(left) == len(right):
        # With no branch, since such keys decide most choices.
        result = operation(0, 0)
        for index in range(len(left) - 1, -1, -1):
            result = pick(same(left[index], right[index]), result, operation(left[index], right[index]))
        return result
    for index in range(len(left) if len(left) < len(right) else len(right)):
        if not same(left[index], right[index]):
            return operation(left[index], right[index])
    return operation(len(left), len(right))


def _holds_only_numbers(items: Any) -> bool:
    if not is_fixed(items):
        return False
    for item in items:  # noqa: SIM110
        if not isinstance(item, int | float):
            return False
    return True


def by_index(sequence: Any) -> Any:
    """The items of an author's class that has `__getitem__` and no `__iter__`."""
    index = 0
    while True:
        try:
            item = sequence[index]
        except IndexError:
            return
        yield item
        index += 1


def by_next(iterator: Any) -> Any:
    """The items of an author's class that has `__next__`."""
    while True:
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item
