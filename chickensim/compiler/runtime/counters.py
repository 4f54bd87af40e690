"""`defaultdict`, `Counter`, and the modes that it finds."""

import collections
import operator
import statistics
from collections.abc import Mapping
from typing import Any

from chickensim.compiler.runtime.dicts import Dict
from chickensim.compiler.runtime.primitives import hand_back
from chickensim.compiler.runtime.registry import implements


class DefaultDict(Dict):
    stands_for = collections.defaultdict

    def __init__(self, factory: Any) -> None:
        Dict.__init__(self)
        self.default_factory = factory

    def _missing(self, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError
        self[key] = value = self.default_factory()
        return value

    def _blank(self) -> Any:
        return DefaultDict(self.default_factory)


@implements(collections.defaultdict)
def new_default_dict(factory: Any = None, items: Any = (), /, **named: Any) -> Any:
    if factory is not None and not callable(factory):
        hand_back("defaultdict() is given something that cannot be called")
    made = DefaultDict(factory)
    made.update(items, **named)
    return made


class Counter(Dict):
    stands_for = collections.Counter

    def _missing(self, key: Any) -> Any:
        return 0

    def _blank(self) -> Any:
        return Counter()

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def __add__(self, other: Any) -> Any:
        return self._combined(operator.add, other)

    def __sub__(self, other: Any) -> Any:
        return self._combined(operator.sub, other)

    def __iadd__(self, other: Any) -> Any:
        self._count(operator.add, other.copy())
        return self._keep_positive()

    def __isub__(self, other: Any) -> Any:
        self._count(operator.sub, other.copy())
        return self._keep_positive()

    def __ior__(self, other: Any) -> Any:
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return self._keep_positive()

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, Counter):
            hand_back("`|` of a Counter and something else does not compile")
        return self.copy().__ior__(other)

    def __pos__(self) -> Any:
        return self.copy()._keep_positive()

    def __and__(self, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        made = Counter()
        for key, count in self.items():
            made[key] = count if count < other[key] else other[key]
        return made._keep_positive()

    def _combined(self, operation: Any, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        made = self.copy()
        made._count(operation, other)
        return made._keep_positive()

    def _keep_positive(self) -> Any:
        for key in [key for key, count in self.items() if not count > 0]:
            self.pop(key)
        return self

    def _count(self, operation: Any, counts: Any) -> None:
        for key, count in counts.items():
            self[key] = operation(self[key], count)

    def update(self, items: Any = None, /) -> None:  # type: ignore[override]
        if isinstance(items, Mapping):
            if self:
                self._count(operator.add, items)
            else:
                Dict.update(self, items)
        elif items is not None:
            for item in items:
                self[item] += 1

    def subtract(self, items: Any, /) -> None:
        if isinstance(items, Mapping):
            self._count(operator.sub, items)
        else:
            for item in items:
                self[item] -= 1

    def total(self) -> Any:
        return sum(self.values())

    def elements(self) -> Any:
        return (key for key, count in self.items() for _ in range(count))

    def most_common(self, n: Any = None) -> Any:
        ordered = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ordered if n is None else ordered[: max(n, 0)]


@implements(collections.Counter)
def new_counter(items: Any = None, /) -> Any:
    made = Counter()
    made.update(items)
    return made


@implements(statistics.multimode)
def modes(data: Any) -> Any:
    counts = new_counter(iter(data))
    most = max(counts.values(), default=0)
    return [item for item, count in counts.items() if count == most]


@implements(statistics.mode)
def mode(data: Any) -> Any:
    for item in modes(data):
        return item
    raise statistics.StatisticsError
