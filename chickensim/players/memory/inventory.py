"""Lists all the parts of a bot that can change, by following every reference from its modules."""

import collections
import dis
import functools
import gc
import io
import pickle
import random
import threading
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from chickensim.compiler import codes_in, is_authored, is_cached_function, unwrapped
from chickensim.players.memory.caches import SharedCache, is_plain_value
from chickensim.players.memory.parts import Attributes, Elements, Entries, Growth, Items, Part, Sealed, Unwatchable

_ATOMS = {bool, int, float, str, bytes, type(None)}
_STORES = {dis.opmap[f"{verb}_{noun}"] for verb in ("STORE", "DELETE") for noun in ("GLOBAL", "ATTR")}
_ITEM_STORES = {dis.opmap[name] for name in ("STORE_SUBSCR", "DELETE_SUBSCR", "STORE_SLICE") if name in dis.opmap}
_REMOVALS = {"pop", "popleft", "popitem", "heappop", "remove", "discard", "clear", "fill"}
_STORE_IN_CELL = dis.opmap["STORE_DEREF"]
# These hold references that never change.
_FIXED: tuple[type, ...] = (
    *(tuple, frozenset, property, staticmethod, classmethod, functools.partial, functools.cached_property),
    *(types.MethodType, types.BuiltinMethodType, types.MethodWrapperType, types.MappingProxyType),
    *(type({}.keys()), type({}.values()), type({}.items())),
)
_UNORDERED_OR_LINKED = (set, collections.deque, collections.OrderedDict)
# The functions of `random` and `np.random` are methods of these, which no bot owns.
_SHARED_GENERATORS = (vars(random)["_inst"], vars(np.random.mtrand)["_rand"])
# What these packages make belongs to the process, and to no seat.
_SYSTEM = ("asyncio", "concurrent", "ctypes", "logging", "multiprocessing", "socket", "ssl", "subprocess", "threading")
# The compiled objects of these cannot be looked into, but are known to keep nothing from one call to the next.
_FORGETFUL = (
    *("builtins", "functools", "re", "weakref", "_abc", "_json", "_struct", "_thread"),
    *("jaxlib", "llvmlite", "numba", "numpy", "onnxruntime"),
)
_LARGE_DICT = 1000


class Inventory:
    """A walk that stops at the library's modules, classes and functions, which are not the bot's."""

    def __init__(self, watch_result: Callable[[object], None]) -> None:
        self.objects: dict[int, object] = {}  # all that it has met, but for the sealed ones
        self.mentioned: set[str] = set()  # the names that its functions spell
        self.assigned: set[str] = set()  # those of them that they assign, as globals or attributes
        self.written_into: set[str] = set()  # those on a line that stores an item or takes one out
        self._sealed: dict[int, Sealed] = {}
        self._watch_result = watch_result
        self._namespaces: set[int] = set()
        self._module_names: set[str] = set()
        self._fields: set[int] = set()  # the dicts that hold the attributes of functions and instances

    def add(self, roots: Iterable[object], namespaces: Iterable[dict[str, Any]] = ()) -> list[Part]:
        """The parts that these lead to, and that it has not met before. The nearest come first."""
        parts: list[Part] = []
        waiting = collections.deque[tuple[Any, Part | None, str]]()
        waiting += ((root, None, "") for root in [*map(self._namespace, namespaces), *roots])
        while waiting:
            value, holder, name = waiting.popleft()
            if id(value) not in self.objects and id(value) not in self._sealed:
                self.objects[id(value)] = value
                found, fixed = self._look_at(unwrapped(value))
                waiting += ((each, None, name) for each in fixed if type(each) not in _ATOMS)
                for part in found:
                    part.name = name
                    waiting += self._held_by(part)
                    if isinstance(part, Sealed):
                        self._sealed[id(self.objects.pop(id(value)))] = part
                parts += found
            if id(value) in self._sealed:
                self._sealed[id(value)].holders.append(holder)
        return [part for part in parts if not self._is_left_over(part)]

    def may_well_change(self, part: Part) -> bool:
        """A guess. Variables and attributes are likely to only if some function assigns one of their names."""
        if isinstance(part, Attributes) or id(part.target) in self._namespaces or id(part.target) in self._fields:
            return not self.assigned.isdisjoint(part.original)
        return not isinstance(part, SharedCache)

    def _held_by(self, part: Part) -> Iterator[tuple[Any, Part | None, str]]:
        if isinstance(part, Items):
            yield from ((item, part, part.name) for item in part.original if type(item) not in _ATOMS)
        elif isinstance(part, Entries):
            is_namespace = id(part.target) in self._namespaces or isinstance(part.target, type)
            for key, value in part.original.items():
                if type(key) not in _ATOMS:
                    yield key, None, part.name
                if type(value) not in _ATOMS and not (is_namespace and _is_pythons_own(key, value)):
                    yield value, part, key if is_namespace else part.name

    def _look_at(self, value: Any) -> tuple[list[Part], Iterable[Any]]:
        """An object's parts, and what else it refers to."""
        if type(value) in (dict, list):
            return _parts_of_container(value), ()
        if isinstance(value, types.ModuleType):
            return [], [self._namespace(vars(value))] if self._is_own(value) else ()
        if isinstance(value, types.FunctionType):
            return [], self._within_function(value) if self._is_own(value) else _within_wrapper(value)
        if isinstance(value, type):
            return ([Attributes(value)], value.__bases__) if self._is_own(value) else ([], ())
        if isinstance(value, types.CellType):
            return [Attributes(value, ["cell_contents"])], ()
        if is_cached_function(value) and self._is_own(value.__wrapped__):
            return [SharedCache(value, self._watch_result)], [value.__wrapped__]
        if isinstance(value, _FIXED) and not self._is_own(type(value)):
            return [], gc.get_referents(value)
        if isinstance(value, memoryview):
            return [], gc.get_referents(*gc.get_referents(value))  # unlike `obj`, this allows for a released one
        if type(value) is np.ndarray and type(value.base) is np.ndarray:
            return [], [value.base]
        if type(value) is np.ndarray and value.flags.forc and not value.dtype.hasobject:
            return [Elements(value)] if value.flags.writeable else [], ()
        is_open = self._is_own(type(value)) or isinstance(value, dict | list | types.SimpleNamespace)
        if not is_open or isinstance(value, _UNORDERED_OR_LINKED):
            return _of_library(value)
        if type(value).__dictoffset__:
            self._fields.add(id(vars(value)))
        return _within_instance(value)

    def _is_own(self, value: object) -> bool:
        """A function that was given from Python may come from an installed package."""
        return is_authored(value) or getattr(value, "__module__", None) in self._module_names

    def _namespace(self, namespace: dict[str, Any]) -> dict[str, Any]:
        # Python would add this at the first warning. As a seat's change, it would have the warning come in each game.
        namespace.setdefault("__warningregistry__", {})
        self._namespaces.add(id(namespace))
        self._module_names.add(namespace.get("__name__", ""))
        return namespace

    def _within_function(self, function: types.FunctionType) -> list[Any]:
        for code in codes_in(function.__code__):
            self.mentioned.update(code.co_names, (each for each in code.co_consts if isinstance(each, str)))
            # Most functions have none of these, and going through the instructions is slow.
            if _STORES.union(_ITEM_STORES).intersection(code.co_code[::2]) or _REMOVALS.intersection(code.co_names):
                self._note_writes([*dis.get_instructions(code)])
            if code.co_freevars and _STORE_IN_CELL in code.co_code[::2]:
                self.assigned.add("cell_contents")
        namespace = self._namespace(function.__globals__)
        self._fields.add(id(vars(function)))
        return [namespace, function.__closure__, function.__defaults__, function.__kwdefaults__, vars(function)]

    def _note_writes(self, instructions: list[dis.Instruction]) -> None:
        self.assigned.update(each.argval for each in instructions if each.opcode in _STORES)
        lines = [(each, each.positions and each.positions.lineno) for each in instructions]
        named = [(each.argval, line) for each, line in lines if each.opcode in dis.hasname]
        writing = {line for each, line in lines if each.opcode in _ITEM_STORES}
        writing |= {line for name, line in named if name in _REMOVALS}
        self.written_into.update(name for name, line in named if line in writing)

    def _is_left_over(self, part: Part) -> bool:
        """Whether it is an iterator that only the top of the file has used, such as the reader of a table."""
        return (
            isinstance(part, Unwatchable)
            and part.name not in self.mentioned
            and all(holder and id(holder.target) in self._namespaces for holder in part.holders)
        )


def _is_pythons_own(name: object, value: object) -> bool:
    """Whether an entry of a module or a class is Python's own bookkeeping, such as `__builtins__`."""
    is_special = isinstance(name, str) and name.startswith(("__", "_abc_")) and name.endswith(("__", "_impl"))
    return is_special and not isinstance(value, (types.FunctionType, *_FIXED)) and not is_cached_function(value)


def _parts_of_container(container: dict[Any, Any] | list[Any]) -> list[Part]:
    if isinstance(container, list):
        return [Items(container)]
    return [Growth(container), Entries(container)] if len(container) > _LARGE_DICT else [Entries(container)]


def _within_instance(instance: Any) -> tuple[list[Part], Iterable[Any]]:
    members = (item for base in type(instance).__mro__ for item in vars(base).items())
    slots = [name for name, member in members if isinstance(member, types.MemberDescriptorType) and name != "__dict__"]
    parts: list[Part] = [Attributes(instance, slots)] if slots else []
    if isinstance(instance, dict | list):
        parts += _parts_of_container(instance)
    fields = vars(instance) if type(instance).__dictoffset__ else None
    return parts, [type(instance), fields, *(tuple.__iter__(instance) if isinstance(instance, tuple) else ())]


def _within_wrapper(function: types.FunctionType) -> list[Any]:
    """What a library's function holds, if a decorator has made it of one of the author's. That may be a memo."""
    wrapped = vars(function).get("__wrapped__")
    return [wrapped, function.__closure__] if is_authored(wrapped) else []


def _of_library(value: Any) -> tuple[list[Part], Iterable[Any]]:
    """An instance of a library's class."""
    is_file = isinstance(value, io.IOBase) and not isinstance(value, io.StringIO | io.BytesIO)
    is_spent = isinstance(value, types.GeneratorType) and value.gi_frame is None
    package = type(value).__module__.partition(".")[0]
    is_systems = package in _SYSTEM or any(value is each for each in _SHARED_GENERATORS)
    if is_file or is_spent or is_systems or is_plain_value(value):
        return [], ()
    if hasattr(type(value), "__next__"):
        return [Unwatchable(value)], ()
    if (sealed := Sealed(value)).original:
        return [sealed], ()
    # It cannot be pickled. Perhaps that is only because it holds a lambda.
    if isinstance(value, _UNORDERED_OR_LINKED):
        return [Unwatchable(value)], gc.get_referents(value)
    if isinstance(value, np.ndarray):
        return [Unwatchable(value)], value.ravel().tolist()
    if isinstance(value, threading.local):
        return [], [vars(value)]
    return ([Unwatchable(value)], ()) if package not in _FORGETFUL and _is_opaque(value) else _within_instance(value)


def _is_opaque(value: object) -> bool:
    """Whether it holds more than its attributes, as a connection to a database does."""
    try:
        value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
    except Exception:
        return True
    return False
