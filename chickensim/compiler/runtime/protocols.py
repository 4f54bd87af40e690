"""The methods that `collections.abc` lends to an author's class, and the read-only view of a mapping."""

import collections.abc
import types
from typing import Any

from chickensim.compiler.runtime import sequences
from chickensim.compiler.runtime.primitives import hand_back
from chickensim.compiler.runtime.registry import implements
from chickensim.core.values import Value, build


def by_index(sequence: Any) -> Any:
    index = 0
    while True:
        try:
            item = sequence[index]
        except IndexError:
            return
        yield item
        index += 1


def by_next(iterator: Any) -> Any:
    while True:
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item


class _Iterator:
    def __iter__(self) -> Any:
        return self


class _Sequence:
    def __iter__(self) -> Any:
        return by_index(self)

    def __contains__(self, value: Any) -> bool:
        return sequences.holds(self, value)

    def __reversed__(self: Any) -> Any:
        for index in range(len(self) - 1, -1, -1):
            yield self[index]

    def count(self, value: Any) -> int:
        return sequences.count_in(self, value)

    def index(self, value: Any) -> int:
        for position, item in enumerate(by_index(self)):
            if sequences.same(item, value):
                return position
        raise ValueError


class _Mapping:
    def __contains__(self: Any, key: Any) -> bool:
        try:
            self[key]
        except KeyError:
            return False
        return True

    def get(self: Any, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def keys(self) -> Any:
        return build(_Keys, self)

    def values(self) -> Any:
        return build(_Values, self)

    def items(self) -> Any:
        return build(_Items, self)


class _View(Value):
    __slots__ = ("_mapping",)
    _mapping: Any

    def __len__(self) -> int:
        return len(self._mapping)

    def __eq__(self, other: Any) -> Any:
        hand_back("comparing this view of a mapping does not compile")


class _Keys(_View):
    stands_for = collections.abc.KeysView

    def __iter__(self) -> Any:
        yield from self._mapping

    def __contains__(self, key: Any) -> bool:
        return key in self._mapping


class _Values(_View):
    stands_for = collections.abc.ValuesView

    def __iter__(self) -> Any:
        for key in self._mapping:
            yield self._mapping[key]


class _Items(_View):
    stands_for = collections.abc.ItemsView

    def __iter__(self) -> Any:
        for key in self._mapping:
            yield key, self._mapping[key]

    def __contains__(self, pair: Any) -> bool:
        hand_back("`in` for the items of this mapping does not compile")


class MappingProxy(_View):
    stands_for = types.MappingProxyType

    def __iter__(self) -> Any:
        return iter(self._mapping)

    def __contains__(self, key: Any) -> bool:
        return key in self._mapping

    def __getitem__(self, key: Any) -> Any:
        return self._mapping[key]

    def __or__(self, other: Any) -> Any:
        return self._mapping | (other._mapping if isinstance(other, MappingProxy) else other)

    def __ror__(self, other: Any) -> Any:
        return other | self._mapping

    def get(self, key: Any, default: Any = None, /) -> Any:
        return self._mapping.get(key, default)

    def copy(self) -> Any:
        return self._mapping.copy()

    def keys(self) -> Any:
        return self._mapping.keys()

    def values(self) -> Any:
        return self._mapping.values()

    def items(self) -> Any:
        return self._mapping.items()


@implements(types.MappingProxyType)
def read_only(mapping: Any) -> Any:
    if not isinstance(mapping, dict):
        hand_back("MappingProxyType() compiles for a dict")
    return build(MappingProxy, mapping)


# By each abstract class that an author's may inherit from, the class that holds the methods which it lends.
MIXINS: dict[type, type] = {
    collections.abc.Iterator: _Iterator,
    collections.abc.Sequence: _Sequence,
    collections.abc.Mapping: _Mapping,
    **{
        getattr(collections.abc, name): object
        for name in ("Callable", "Collection", "Container", "Hashable", "Iterable", "Reversible", "Sized")
    },
}
