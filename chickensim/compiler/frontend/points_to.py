"""The objects that a bot's variables, fields and containers may refer to, for finding its state.

An abstract object is `Persistent` if it is there before the first move, and `Allocated` if it is made in play. Only a
change to the first kind is state. Numbers and strings cannot change, so they are left out.
"""

import ast
import collections
import functools
from collections.abc import Hashable, Iterator
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from chickensim.compiler.frontend import effects
from chickensim.compiler.frontend.capture import Capture, parts_of, unwrapped
from chickensim.compiler.frontend.dataclass_methods import is_generated
from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.frontend.source import MISSING, class_member, fields_of
from chickensim.compiler.frontend.wrappers import is_cached_function

Objects = set[Any]
Keywords = dict[str | None, Objects]  # a call's keywords. Those under None may go to any parameter

_IMMUTABLE = (int, float, complex, str, bytes, range, np.generic, type(None))
_CALLED_BY_NAME = ("__init__", "__new__", "__post_init__", "__call__", "__init_subclass__", "__class_getitem__")
_GIVING_ITEMS = ("__getitem__", "__iter__", "__next__")


class Persistent:
    """An object that is there before the bot's first move."""

    def __init__(self, value: Any) -> None:
        self.value = value


class Allocated(NamedTuple):
    """All the objects that are made in play at one site, or all the new instances of one of the author's classes."""

    site: Any


class Code(NamedTuple):
    """A function's code, with the live function that it is or lies within."""

    scope: Any
    function: FunctionType


class Method(NamedTuple):
    """A function with its first argument. For a method of a library's class, `function` is its name."""

    function: Any
    receiver: Any


class PointsTo:
    """Sets of abstract objects, which only grow.

    There is one for each variable, one for the items of each Allocated, and one for each name of a field, whichever
    object has that field.
    """

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._sets: collections.defaultdict[Hashable, Objects] = collections.defaultdict(set)
        self._persistent: dict[int, Persistent] = {}
        self._containers = {
            cls
            for cls in capture.classes
            if any(isinstance(class_member(cls, name), FunctionType) for name in _GIVING_ITEMS)
        }
        self._items: dict[Persistent, Objects] = {}

    def size(self) -> int:
        return sum(map(len, self._sets.values()))

    def get(self, key: Hashable) -> Objects:
        return set(self._sets.get(key, ()))

    def add(self, key: Hashable, objects: Objects) -> None:
        self._sets[key] |= objects

    def allocate(self, site: Hashable, contents: Objects) -> Objects:
        self.add(Allocated(site), contents)
        return {Allocated(site)}

    def persistent(self, value: Any) -> Objects:
        """The abstract objects for a real one. There are none for a value that cannot change."""
        value = unwrapped(value)
        if value is MISSING or type(value) in _IMMUTABLE or isinstance(value, np.generic):
            return set()
        if isinstance(value, MethodType) and is_authored(value.__func__):
            return {
                Method(function, owner)
                for function in self.persistent(value.__func__)
                for owner in self.persistent(value.__self__)
            }
        if isinstance(value, BuiltinMethodType) and isinstance(value.__self__, effects.CONTAINERS):
            return {Method(value.__name__, owner) for owner in self.persistent(value.__self__)}
        # A bound method is made anew at each reading, so its id would not do.
        key = hash(value) if isinstance(value, BuiltinMethodType | MethodType) else id(value)
        return {self._persistent.setdefault(key, Persistent(value))}

    def items(self, objects: Objects, index: int | None = None) -> Objects:
        """What a loop over them, or a subscript, may give. `index` narrows that down for a tuple."""
        found: Objects = set()
        for each in objects:
            if isinstance(each, Allocated):
                found |= self._sets[each, index] if (each, index) in self._sets else self.get(each)
            elif isinstance(each, Persistent) and isinstance(each.value, tuple) and index is not None:
                found = found.union(*map(self.persistent, each.value[index : index + 1]))
            elif isinstance(each, Persistent):
                found |= self._items_of(each)
            if self._is_instance(each):
                results = set().union(*(self.get(("special", name)) for name in _GIVING_ITEMS))
                found |= results | self.items({result for result in results if not self._is_instance(result)})
        return found

    def _is_instance(self, target: Any) -> bool:
        cls = target.site if isinstance(target, Allocated) else type(getattr(target, "value", None))
        return cls in self._containers

    def _items_of(self, target: Persistent) -> Objects:
        if target not in self._items:
            value = target.value
            if isinstance(value, np.ndarray):
                # One row stands for them all.
                parts = (
                    list(value.flat)
                    if value.dtype.hasobject
                    else [np.empty((1,) * (value.ndim - 1))] * (value.ndim > 1)
                )
            else:
                parts = list(getattr(value, "__members__", {}).values()) if isinstance(value, type) else parts_of(value)
            self._items[target] = set().union(*map(self.persistent, parts))
        return self._items[target]

    def reachable_from(self, objects: Objects) -> Objects:
        """The objects, with all the items and fields that they hold at any depth."""
        found: Objects = set()
        while objects := objects - found:
            found |= objects
            instances = [
                each.value for each in objects if isinstance(each, Persistent) and effects.holds_data(each.value)
            ]
            fields = (self.persistent(value) for each in instances for value in fields_of(each).values())
            has_fields = any(isinstance(each, Allocated) and isinstance(each.site, type) for each in objects)
            objects = self.items(objects).union(*fields, self.all_fields() if has_fields else ())
        return found

    def subscripted(self, owners: Objects, index: ast.expr, site: Hashable) -> Objects:
        """What `owner[index]` may give. A slice of a list is a new list, but that of an array is the array itself."""
        parts = index.elts if isinstance(index, ast.Tuple) else [index]
        arrays = {each for each in owners if self.is_array(each)}
        if any(isinstance(part, ast.Slice) or getattr(part, "value", 0) in (None, ...) for part in parts):
            self.add(Allocated(site), self.items(owners - arrays))
            return {Allocated(site), *arrays}
        for _ in parts:
            arrays = self.items(arrays)
        position = index.value if isinstance(index, ast.Constant) and type(index.value) is int else None
        return arrays | self.items({each for each in owners if not self.is_array(each)}, position)

    def rows(self, site: Hashable, name: str, given: list[Objects]) -> Objects:
        """The tuples that `zip`, `enumerate` or a dict's `items` gives."""
        row, columns = Allocated((site, "row")), [self.items(each) for each in given]
        self.add(row, set().union(*columns))
        is_starred = any(isinstance(argument, ast.Starred) for argument in getattr(site, "args", ()))
        if name != "items" and not is_starred:
            for index, column in enumerate([set(), *columns[:1]] if name == "enumerate" else columns):
                self.add((row, index), column)
        return {row}

    def attribute(self, owners: Objects, name: str) -> tuple[Objects, Objects]:
        """What an attribute may be, and the getters of the properties that it may be."""
        found: Objects = set()
        getters: Objects = set()
        for owner in owners:
            value = getattr(owner, "value", None)
            if isinstance(owner, Allocated):
                found |= self.get(("field", name)) | self.get(("field", None)) | {Method(name, owner)}
                members = [
                    vars(cls)[name]
                    for cls in getattr(owner.site, "__mro__", ())
                    if name in vars(cls) and is_authored(cls)
                ]
                found |= self.get(owner) if name in ("T", "flat", "__dict__") else set()
            elif not isinstance(owner, Persistent):
                continue
            elif isinstance(value, ModuleType) or (isinstance(value, type) and not is_authored(value)):
                found, members = found | self.persistent(getattr(value, name, MISSING)), []
            else:
                found |= self._own_attribute(owner, name)
                # Those of its bases too, since `super()` is taken for the instance itself.
                bases = value.__mro__ if isinstance(value, type) else type(value).__mro__
                members = [vars(cls)[name] for cls in bases if name in vars(cls) and is_authored(cls)]
            for member in members:
                self._bind(member, owner, found, getters)
        if name == "__class__":
            found |= self.all_classes()
        return found, getters

    def _own_attribute(self, owner: Persistent, name: str) -> Objects:
        value = owner.value
        if name == "__dict__" or (self.is_array(owner) and name in ("T", "flat", "real", "base")):
            return {owner}
        if name in getattr(value, "_fields", ()) or name in ("value", "func", "__wrapped__"):
            return self.persistent(getattr(value, name, MISSING))
        if not isinstance(value, type) and name in fields_of(value):
            return self.persistent(fields_of(value)[name])
        member = class_member(type(value), name)
        if callable(member) and not is_authored(member) and not isinstance(value, type):
            return {Method(name, owner)}
        return set()

    def _bind(self, member: Any, owner: Any, found: Objects, getters: Objects) -> None:
        if isinstance(member, property | functools.cached_property):
            getters |= {Method(function, owner) for function in self.persistent(parts_of(member)[0])}
        elif isinstance(member, classmethod):
            found |= {
                Method(function, cls) for function in self.persistent(member.__func__) for cls in self.all_classes()
            }
        elif isinstance(member, staticmethod) or isinstance(getattr(owner, "value", None), type):
            found |= self.persistent(getattr(member, "__func__", member))
        elif isinstance(member, FunctionType) or is_cached_function(member):
            found |= (
                set() if is_generated(member) else {Method(function, owner) for function in self.persistent(member)}
            )
        else:
            found |= self.persistent(member)

    def methods_named(self, name: str, owner: Allocated) -> Objects:
        found, _ = self.attribute({owner}, name) if isinstance(owner.site, type) else (set(), None)
        return {each for each in found if isinstance(each, Method) and not isinstance(each.function, str)}

    def setters(self, name: str) -> list[Objects]:
        members = [vars(cls).get(name) for cls in self._capture.classes]
        return [self.persistent(member.fset) for member in members if isinstance(member, property)]

    def special_methods(self) -> Iterator[tuple[FunctionType, Objects]]:
        """The methods that operators and builtins call, each with the instances that it may be given."""
        for cls in self._capture.classes:
            persistent = (self.persistent(each) for each in self._capture.instances if cls in type(each).__mro__)
            instances = {Allocated(each) for each in self._capture.classes if cls in each.__mro__}.union(*persistent)
            for name, member in vars(cls).items():
                is_special = name.startswith("__") and name.endswith("__") and name not in _CALLED_BY_NAME
                if is_special and member in self._capture.functions:
                    yield member, instances

    def operator_results(self) -> Objects:
        keys = [
            key for key in self._sets if isinstance(key, tuple) and key[0] == "special" and key[1] not in _GIVING_ITEMS
        ]
        return set().union(*map(self.get, keys))

    def all_fields(self) -> Objects:
        return set().union(
            *(objects for key, objects in self._sets.items() if isinstance(key, tuple) and key[0] == "field")
        )

    def all_classes(self) -> Objects:
        return set().union(*map(self.persistent, self._capture.classes))

    def all_methods(self, owners: Objects) -> Objects:
        names = {name for cls in self._capture.classes for name in vars(cls) if not name.startswith("__")}
        members = set().union(*(set().union(*self.attribute(owners, name)) for name in names))
        return {each for each in members if not isinstance(getattr(each, "function", None), str)}

    def copied(self, originals: Objects, site: Hashable, is_deep: bool) -> Objects:
        """What `copy` or `deepcopy` makes of some objects."""
        reached = self.reachable_from(originals) if is_deep else originals
        made = {Allocated(site)} | {
            each for each in reached if isinstance(each, Allocated) and isinstance(each.site, type)
        }
        values = [each.value for each in reached if isinstance(each, Persistent) and effects.holds_data(each.value)]
        made |= {Allocated(type(value)) for value in values if is_authored(type(value))}
        for name, field in (pair for value in values for pair in fields_of(value).items()):
            self.add(("field", name), made if is_deep and effects.holds_data(field) else self.persistent(field))
        if is_deep:
            code = {
                each
                for each in reached
                if not isinstance(each, Allocated) and not effects.holds_data(getattr(each, "value", None))
            }
            self.add(
                Allocated(site), made | {each for each in code if not isinstance(getattr(each, "value", None), tuple)}
            )
        else:
            self.add(Allocated(site), self.items({each for each in originals if not self.is_array(each)}))
        return made

    def is_array(self, target: Any) -> bool:
        return (
            isinstance(target, Persistent) and isinstance(target.value, np.ndarray) and not target.value.dtype.hasobject
        )

    def changes_in_place(self, target: Any) -> bool:
        """Whether `+=` and the like would change it, rather than make another."""
        if not isinstance(target, Persistent):
            return True
        names = (name for cls in type(target.value).__mro__ for name in vars(cls))
        return any(
            name in ("__iadd__", "__isub__", "__imul__", "__ior__", "__iand__", "__itruediv__") for name in names
        )

    def fills_in_when_read(self, target: Any) -> bool:
        """Whether merely reading a key may change it."""
        return isinstance(getattr(target, "value", None), collections.defaultdict)
