"""What rewritten bots call. The backend picks a compiled form, by type, for the functions that test one."""

from __future__ import annotations

import ctypes
from typing import Annotated, Any

from chickensim.compiler.runtime.keys import exceeds
from chickensim.core.structs import Long, Struct, layout
from chickensim.core.values import Value, build
from chickensim.tiles import NO_MOVE, Move


@layout
class Parameter(Struct):
    whole: Long
    real: Annotated[float, ctypes.c_double]


def answer_code(answer: object) -> int:
    return code_of_move(answer) if isinstance(answer, Move) else NO_MOVE


def code_of_move(move: Move | None) -> int:
    if move is None:
        return NO_MOVE
    return move._key


def code_of_no_move(answer: object) -> int:
    return NO_MOVE


def indexable(items: Any) -> Any:
    """Compiled code cannot index a range."""
    return listed(items) if isinstance(items, range) else unchanged(items)


def listed(items: Any) -> list[Any]:
    return list(items)


def unchanged(item: Any) -> Any:
    return item


def power(base: Any, exponent: Any) -> Any:
    """The compiler uses `whole_power` for two integers."""
    return any_power(base, exponent)


def any_power(base: Any, exponent: Any) -> Any:
    return base**exponent


def whole_power(base: int, exponent: int) -> int:
    """numba would give 0 for `2 ** -1`, and wrap a large power round."""
    if exponent < 0 or abs(float(base)) ** exponent >= 2.0**63:
        raise OverflowError("a power of integers is a fraction, or too large; make the base a float, such as 2.0")
    return base**exponent


def never() -> bool:
    """Guards a statement that is there only to show numba a type."""
    return False


def pairs(items: Any, both_ways: bool) -> list[tuple[Any, Any]]:
    """`itertools.combinations(items, 2)`, or with `both_ways` the permutations."""
    pool = list(items)
    return [(pool[a], pool[b]) for a in range(len(pool)) for b in range(len(pool)) if a < b or (both_ways and a > b)]


def product(firsts: Any, seconds: Any) -> list[tuple[Any, Any]]:
    pool = list(seconds)
    return [(first, second) for first in firsts for second in pool]


def value_or(mapping: Any, key: Any, default: Any) -> Any:
    """numba's own `get` gives an optional even with a default, which a tuple key cannot hold."""
    return mapping[key] if key in mapping else default  # noqa: SIM401


def value_or_add(mapping: Any, key: Any, default: Any) -> Any:
    if key not in mapping:
        mapping[key] = default
    return mapping[key]


def counted(items: Any) -> dict[Any, int]:
    """`Counter(items)`. Of a dictionary, that would copy the counts, which does not compile."""
    return counts_of(items)


def counts_of(items: Any) -> dict[Any, int]:
    counts = {}
    for item in items:
        if item not in counts:
            counts[item] = 0
        counts[item] += 1
    return counts


def most_common(counts: dict[Any, int], how_many: int) -> list[tuple[Any, int]]:
    return sort_by_keys(list(counts.items()), list(counts.values()), True)[: max(how_many, 0)]


def sort_by_keys(items: list[Any], keys: list[Any], reverse: bool) -> list[Any]:
    """A stable sort of both lists, in place. Insertion suits lists as short as a hand, and compiles quickly."""
    for end in range(1, len(items)):
        item, key = items[end], keys[end]
        place = end
        while place > 0 and (exceeds(key, keys[place - 1]) if reverse else exceeds(keys[place - 1], key)):
            items[place], keys[place] = items[place - 1], keys[place - 1]
            place -= 1
        items[place], keys[place] = item, key
    return items


class Closure(Value):
    """An inner function, with the outer variables that it reads, on its way to a function that will call it."""

    __slots__ = ("_captured", "_function")
    _captured: tuple[Any, ...]
    _function: Any

    def _call(self, args: tuple[Any, ...]) -> Any:
        return self._function(*(self._captured + args))


def closure(function: Any, captured: tuple[Any, ...]) -> Closure:
    return build(Closure, captured, function)


class Backwards(Value):
    __slots__ = ("_count", "_items")
    _count: int
    _items: Any

    def __bool__(self) -> bool:
        return self._count > 0

    def _first(self) -> Any:
        return self._items[self._count - 1]

    def _rest(self) -> Backwards:
        return build(Backwards, self._count - 1, self._items)


def backwards(items: Any) -> Backwards:
    return build(Backwards, len(items), indexable(items))


class FrozenDict(Value):
    """A module's constant dictionary."""

    __slots__ = ("_keys", "_skipped", "_values")
    _keys: tuple[Any, ...]
    _skipped: int
    _values: tuple[Any, ...]

    def _place(self, wanted: object) -> int:
        for place, key in enumerate(self._keys):
            if key == wanted:
                return place
        return -1

    def __getitem__(self, key: object) -> Any:
        place = self._place(key)
        if place < 0:
            raise KeyError("no such key")
        return self._values[place]

    def get(self, key: object, default: Any = None) -> Any:
        place = self._place(key)
        if place < 0:
            return default
        return self._values[place]

    def __contains__(self, key: object) -> bool:
        return self._place(key) >= 0

    def __len__(self) -> int:
        return len(self._keys)

    def keys(self) -> tuple[Any, ...]:
        return self._keys

    def values(self) -> tuple[Any, ...]:
        return self._values

    def items(self) -> list[tuple[Any, Any]]:
        return [(self._keys[place], self._values[place]) for place in range(len(self._keys))]

    def __bool__(self) -> bool:
        return self._skipped < len(self._keys)

    def _first(self) -> Any:
        return self._keys[self._skipped]

    def _rest(self) -> FrozenDict:
        return build(FrozenDict, self._keys, self._skipped + 1, self._values)
