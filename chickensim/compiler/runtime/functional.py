"""`functools` and `operator`."""

import functools
import operator
import typing
from types import SimpleNamespace
from typing import Any

from chickensim.compiler.runtime.primitives import ABSENT, Static, at_compile_time, hand_back, split_unions
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import each
from chickensim.core.values import Value, build

_PLACEHOLDER = getattr(functools, "Placeholder", ABSENT)  # from Python 3.14 on


def _kept(value: Any) -> Any:
    # A generator that is assigned gets a frame of its own, and can then be used more than once.
    kept = value
    return kept


@implements(functools.partial)
def partial(function: Any, /, *arguments: Any, **named: Any) -> Any:
    given = each(_kept, arguments)
    for argument in given:
        if argument is _PLACEHOLDER:
            hand_back("functools.Placeholder does not compile")
    return lambda *more, **also: function(*given, *more, **named, **also)


@implements(functools.reduce)
def reduce(function: Any, iterable: Any, initial: Any = ABSENT, /) -> Any:
    has_value = initial is not ABSENT
    if initial is not ABSENT:
        value = initial
    for item in iterable:
        value, has_value = function(value, item) if has_value else item, True
    if not has_value:
        raise TypeError
    return value


@implements(functools.wraps)
def wraps(wrapped: Any) -> Any:
    return _kept


class _Compared(Value):
    __slots__ = ("_compare", "obj")
    _compare: Any
    obj: Any

    def __lt__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) < 0

    def __gt__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) > 0

    def __eq__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) == 0


@implements(functools.cmp_to_key)
def key_from_comparison(mycmp: Any) -> Any:
    return lambda item: build(_Compared, mycmp, item)


@implements(operator.itemgetter)
def item_getter(*keys: Static) -> Any:
    def get(owner: Any) -> Any:
        items: Any = ()
        for key in keys:
            items = (*items, owner[key])
        return items if len(keys) > 1 else items[0]

    return get


@at_compile_time
def _parsed(*paths: str) -> Any:
    """An object, since known strings are forgotten where two getters meet in one variable."""
    return _shared_paths(paths)


@functools.cache
def _shared_paths(paths: tuple[str, ...]) -> Any:
    steps = tuple(tuple(path.split(".")) for path in paths)
    if any(name.startswith("_") for names in steps for name in names):
        raise ValueError("a getter of a private name does not compile")
    return SimpleNamespace(paths=steps)


@split_unions
def _attributes(wanted: Any, owner: Any) -> Any:
    items: Any = ()
    for names in wanted.paths:
        item = owner
        for name in names:
            item = getattr(item, name)
        items = (*items, item)
    return items if len(items) > 1 else items[0]


@implements(operator.attrgetter)
def attribute_getter(*paths: Static) -> Any:
    wanted = _parsed(*paths)
    return lambda owner: _attributes(wanted, owner)


@implements(typing.cast)
def as_it_is(typ: Any, val: Any) -> Any:
    return val


@implements(operator.is_)
def are_one(left: Any, right: Any, /) -> bool:
    return left is right


@implements(operator.is_not)
def are_two(left: Any, right: Any, /) -> bool:
    return left is not right


@implements(operator.getitem)
def get_item(owner: Any, key: Any, /) -> Any:
    return owner[key]


@implements(operator.contains)
def contains(owner: Any, item: Any, /) -> bool:
    return item in owner
