"""Small immutable objects. Compiled, a value is its fields in registers, with no allocation."""

from collections.abc import Callable
from typing import Any, TypeVar

V = TypeVar("V", bound="Value")
F = TypeVar("F", bound=Callable[..., Any])


class Value:
    """A subclass lists its fields in `__slots__`, and its methods compile along with whatever calls them.

    One with a `_key` property is compared and hashed by it. One with `_first`, `_rest` and `__bool__` can be iterated.
    """

    __slots__: tuple[str, ...] = ()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is read-only")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a {type(self).__name__} is read-only")

    def __reduce__(self) -> tuple[Any, ...]:
        return build, (type(self), *(getattr(self, name) for name in self.__slots__))


class Keyed(Value):
    __slots__ = ()

    @property
    def _key(self) -> int:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return self._key == other._key if isinstance(other, type(self)) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key)

    def __copy__(self: V) -> V:
        return self

    def __deepcopy__(self: V, memo: dict[int, object]) -> V:
        return self


class Ordered(Keyed):
    __slots__ = ()

    def __lt__(self, other: "Ordered") -> bool:
        return self._key < other._key if isinstance(other, type(self)) else NotImplemented

    def __le__(self, other: "Ordered") -> bool:
        return self._key <= other._key if isinstance(other, type(self)) else NotImplemented


def build(cls: type[V], *fields: object) -> V:
    """A value from its fields, in the order of its `__slots__`."""
    value = object.__new__(cls)
    for name, field in zip(cls.__slots__, fields, strict=True):
        object.__setattr__(value, name, field)
    return value


def compiled_as(twin: Callable[..., Any]) -> Callable[[F], F]:
    """Give a function that only plain Python can run a twin, which compiled code calls in its place."""

    def mark(function: F) -> F:
        function.__dict__["compiled_twin"] = twin
        return function

    return mark


def inlined(function: F) -> F:
    """Compile a function into its callers although it has a loop, as every function without one is."""
    function.__dict__["inlined"] = True
    return function
