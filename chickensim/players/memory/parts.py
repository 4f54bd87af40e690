"""The things that a bot can change, each with a way to read its content and to put that back."""

import abc
import copy
import itertools
import operator
import pickle
import warnings
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

_ABSENT = object()


class Part(abc.ABC):
    """One object. Its content is shallow, since each object within it is a part of its own."""

    name = ""  # of the variable through which it was found

    def __init__(self, target: Any) -> None:
        self.target = target
        self.original = self.read()

    @abc.abstractmethod
    def read(self) -> Any: ...

    def write(self, content: Any) -> None:
        raise NotImplementedError

    def holds(self, content: Any) -> bool:
        return bool(self.read() == content)

    def views(self) -> tuple[Iterable[Any], ...]:
        """Iterables that always show its content, if it has such. Many can be compared at the speed of C."""
        return ()

    @property
    def size(self) -> int:
        """About how many items take as long to compare."""
        return len(self.original)


class Items(Part):
    """A list."""

    def read(self) -> list[Any]:
        return list.copy(self.target)

    def write(self, content: list[Any]) -> None:
        list.__setitem__(self.target, slice(None), content)

    def holds(self, content: list[Any]) -> bool:
        return _are_identical(self.read(), content)

    def views(self) -> tuple[Iterable[Any], ...]:
        return (self.target,) * (type(self.target) is list)


class Entries(Part):
    """A dict, which may be the namespace of a module or an instance."""

    def read(self) -> dict[Any, Any]:
        return dict(dict.items(self.target)) if type(self.target) is not dict else self.target.copy()

    def write(self, content: dict[Any, Any]) -> None:
        if not _are_identical(dict.keys(self.target), content):
            dict.clear(self.target)
        dict.update(self.target, content)

    def holds(self, content: dict[Any, Any]) -> bool:
        now = self.read()
        return _are_identical(now, content) and _are_identical(now.values(), content.values())

    def views(self) -> tuple[Iterable[Any], ...]:
        return dict.keys(self.target), dict.values(self.target)

    def keys_changed_in(self, content: dict[Any, Any]) -> set[Any]:
        keys = content.keys() | self.original.keys()
        return {key for key in keys if content.get(key, _ABSENT) is not self.original.get(key, _ABSENT)}


class Growth(Part):
    """The entries that have been added to a large dict, as a `defaultdict` gains them by being read.

    These are taken out before the dict's own part is looked at, so that no seat needs a copy of the whole.
    """

    def __init__(self, target: dict[Any, Any]) -> None:
        self._length = len(target)
        super().__init__(target)

    def read(self) -> list[tuple[Any, Any]]:
        added = max(len(self.target) - self._length, 0)
        return [*itertools.islice(reversed(dict.items(self.target)), added)]

    def write(self, content: list[tuple[Any, Any]]) -> None:
        for _ in range(len(self.target) - self._length):
            dict.popitem(self.target)
        dict.update(self.target, reversed(content))

    def holds(self, content: list[tuple[Any, Any]]) -> bool:
        return _are_identical([*itertools.chain(*self.read())], [*itertools.chain(*content)])


class Attributes(Entries):
    """Those of a class, a module, a cell or an instance with slots. With no `names`, all that it has."""

    def __init__(self, target: Any, names: Collection[str] | None = None) -> None:
        self._names = names
        super().__init__(target)

    def read(self) -> dict[str, Any]:
        own = getattr(self.target, "__dict__", {})
        if self._names is None:
            return dict(own)
        found = ((name, own[name] if name in own else self._slot(name)) for name in self._names)
        return {name: value for name, value in found if value is not _ABSENT}

    def _slot(self, name: str) -> Any:
        # A method of its class, such as `__hash__`, is bound anew each time, and so would seem to change.
        if isinstance(self.target, type) or callable(getattr(type(self.target), name, None)):
            return _ABSENT
        try:
            return object.__getattribute__(self.target, name)
        except (AttributeError, ValueError):
            return _ABSENT

    def write(self, content: dict[str, Any]) -> None:
        # Past any `__setattr__` of the author's, which has had its say already.
        base: Any = type if isinstance(self.target, type) else object
        now = self.read()
        for name in now.keys() - content.keys():
            base.__delattr__(self.target, name)
        for name, value in content.items():
            if now.get(name, _ABSENT) is not value:
                base.__setattr__(self.target, name, value)

    def holds(self, content: dict[str, Any]) -> bool:
        now = self.read()
        return len(now) == len(content) and all(now.get(name, _ABSENT) is value for name, value in content.items())

    def views(self) -> tuple[Iterable[Any], ...]:
        return (vars(self.target).keys(), vars(self.target).values()) if self._names is None else ()


class Elements(Part):
    """A NumPy array that has no gaps. Its views need no parts of their own."""

    _BYTES_AN_ITEM = 256

    def __init__(self, array: np.ndarray) -> None:
        self._bytes = array.reshape(-1, order="A").view(np.uint8).data
        super().__init__(array)

    def read(self) -> bytearray:
        return bytearray(self._bytes)

    def write(self, content: bytearray) -> None:
        self._bytes[:] = content

    def holds(self, content: bytearray) -> bool:
        return content == self._bytes

    @property
    def size(self) -> int:
        return len(self.original) // self._BYTES_AN_ITEM


class Sealed(Part):
    """An object whose content cannot be put back, such as a set, whose order depends on its past, or a DataFrame.

    A change shows in its pickle. From then on, each seat is given a copy in its place.
    """

    _BYTES_AN_ITEM = 4

    def __init__(self, target: Any) -> None:
        super().__init__(target)
        self.holders: list[Part | None] = []  # None stands for one that cannot be given a copy, such as a tuple

    def read(self) -> bytes:
        """Empty if it cannot be pickled."""
        try:
            return pickle.dumps(self.target)
        except Exception:
            return b""

    @property
    def size(self) -> int:
        return len(self.original) // self._BYTES_AN_ITEM

    def copy(self, memo: Any) -> Any:
        """Raises if no copy would behave as this does. `memo` is that of `copy.deepcopy`."""
        with warnings.catch_warnings(action="ignore"):
            made = copy.deepcopy(self.target, memo)
        if isinstance(made, set) and list(made) != list(self.target):
            raise ValueError("the copy of a set has another order")
        return made


class Unwatchable(Sealed):
    """One whose changes would not show, such as an iterator. Each seat has a copy from the start."""

    def read(self) -> bytes:
        return b""

    def holds(self, content: bytes) -> bool:
        return False


def with_substitutes(content: Any, by_id: Mapping[int, Any]) -> Any:
    """The content of a list or a dict, with some of its values replaced."""
    if isinstance(content, dict):
        return {key: by_id.get(id(value), value) for key, value in content.items()}
    return [by_id.get(id(value), value) for value in content]


def _are_identical(these: Collection[Any], those: Collection[Any]) -> bool:
    return len(these) == len(those) and all(map(operator.is_, these, those))
