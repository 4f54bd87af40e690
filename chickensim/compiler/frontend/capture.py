"""All the functions and values that a bot can reach, and a digest that changes whenever any of them does.

This runs for every entry in every process, so it reads code objects and leaves syntax trees alone where it can.
"""

import ast
import collections
import dataclasses
import dis
import enum
import functools
import gc
import hashlib
import logging
import marshal
from collections.abc import Collection, Iterator
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from chickensim.compiler.frontend.dataclass_methods import is_generated
from chickensim.compiler.frontend.origin import is_authored, module_of
from chickensim.compiler.frontend.source import MISSING, definition_of, fields_of, imported_by, resolve_name, text_of
from chickensim.compiler.frontend.wrappers import functions_behind, is_cached_function, is_dispatcher
from chickensim.core.values import Value

LOG_LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warning": logging.WARNING, "error": logging.ERROR}

_IDENTIFIED_BY_REPR = (Value, enum.Enum, np.dtype, slice)
# These offer code from among the shipped bots, such as `rl.observe`, which is compiled as an author's is.
_LEADING_TO_BOTS = ("chickensim", "chickensim.rl")
_ATOMS = {bool, int, float, complex, str, bytes, type(None)}
_PLAIN_CONTAINERS = {tuple, list, dict, set, frozenset}
_COLLECTIONS = (tuple, list, set, frozenset, collections.deque)
_IMPORT = dis.opmap["IMPORT_NAME"]
# What Python keeps in a class for itself, or for the tools that write methods.
_BOOKKEEPING = ("_abc_", "__annot", "__dataclass_", "__orig_", "__parameters__", "__doc__", "__module__")


def unwrapped(value: Any) -> Any:
    """The function inside numba's decorator, which a bot has no need of."""
    return getattr(value, "py_func", value) if type(value).__module__.startswith("numba.") else value


class Capture:
    """A walk from `choose`, or from a class that has one, through everything that it can reach.

    `instance_fields` are the plain numbers of the instance whose method `choose` is. They are passed in as parameters,
    so the digest leaves them out.
    """

    def __init__(self, choose: object) -> None:
        self.choose = unwrapped(choose)
        self.instance = choose.__self__ if isinstance(choose, MethodType) else None
        own = fields_of(self.instance) if is_authored(type(self.instance)) else {}
        self.instance_fields = {name: value for name, value in own.items() if is_plain_number(value)}
        self.functions: list[FunctionType] = []
        self.classes: list[type] = []
        self.sources: list[str] = []
        self.strings: set[str] = set()
        self.values = self.array_bytes = 0  # how much it reaches. Each item of a container is a value

        self._hash = hashlib.sha256()
        self._seen: dict[int, tuple[int, object]] = {}
        self._worklist: collections.deque[object] = collections.deque()
        self.names = {"choose", "round_over"}  # all that the code spells, any of which may be an attribute
        self._namespaces: list[dict[str, Any]] = []  # the members of modules and classes that nothing names as yet
        self._reach([self.choose])
        while self._worklist:
            while self._worklist:
                self._read(self._worklist.popleft())
            self._follow_names()
        self.digest = self._hash.hexdigest()

    def reaches(self, value: object) -> bool:
        return id(value) in self._seen

    def _add_to_digest(self, *facts: object) -> None:
        self._hash.update(repr(facts).encode(errors="backslashreplace"))

    def _follow(self, members: dict[str, Any]) -> None:
        self._add_to_digest(list(members))
        self._reach(members.values())

    def _reach(self, values: Collection[object]) -> None:
        """Digest the numbers and strings among some values at one go, and leave the others to be read in their turn."""
        atoms = [value if type(value) in _ATOMS else ... for value in values]
        # Later versions of the format depend on which equal values are one object.
        self._hash.update(marshal.dumps(atoms, 2))
        self.values += len(atoms)
        for value in values:
            if type(value) is str:
                self.strings.update(value.split("."))
            elif type(value) not in _ATOMS:
                self._worklist.append(value)

    def _follow_names(self) -> None:
        """Follow those members of the author's modules and classes whose names appear anywhere in the code so far.

        With no types to go by, any name may be an attribute of anything. A member that is never named cannot be
        reached.
        """
        self.names |= self.strings
        if "getattr" in self.names:
            self.names.update(name for cls in self.classes for name in vars(cls))
        for namespace in self._namespaces:
            self._follow({name: namespace.pop(name) for name in list(namespace) if name in self.names})

    def _read(self, value: Any) -> None:
        value = unwrapped(value)
        if type(value) is range:
            self._add_to_digest(hex(value.start), hex(value.stop), hex(value.step))
        elif isinstance(value, np.generic):
            self._add_to_digest(value.dtype.str, value.tobytes())
        elif id(value) in self._seen:
            # Which objects are one and the same is part of the digest too, and this also ends a cycle.
            self._add_to_digest("again", self._seen[id(value)][0])
        else:
            self._seen[id(value)] = len(self._seen), value
            self._add_to_digest(type(value).__qualname__)
            self._read_object(value)

    def _read_object(self, value: Any) -> None:
        if type(value) in _PLAIN_CONTAINERS:
            self._reach(parts_of(value))
        elif isinstance(value, FunctionType) and is_authored(value):
            self._read_function(value)
        elif isinstance(value, type) and is_authored(value):
            self._read_class(value)
        elif isinstance(value, ModuleType) and is_authored(value):
            self._namespaces.append(dict(vars(value)))
        elif isinstance(value, ModuleType) and _leads_to_bots(value):
            self._add_to_digest(value.__name__)
            members = vars(value).items()
            self._namespaces.append({name: each for name, each in members if _leads_to_bots(each)})
        elif isinstance(value, np.ndarray):
            self._add_to_digest(value.dtype.str, value.shape, value.strides, value.flags.writeable, value.flags.owndata)
            self.array_bytes += value.nbytes
            self._hash.update(b"" if value.dtype.hasobject else value.tobytes())
        elif isinstance(value, logging.Logger) or value is logging:
            logger = logging.root if value is logging else value
            self._add_to_digest([logger.isEnabledFor(level) for level in LOG_LEVELS.values()])
        else:
            self._read_parts(value)

    def _read_parts(self, value: Any) -> None:
        if is_authored(type(value)) or type(value) is SimpleNamespace:
            fields = fields_of(value)
            if value is self.instance:
                fields |= {name: type(number) for name, number in self.instance_fields.items()}
            self._follow(fields | {"__class__": type(value)})
        elif isinstance(value, _IDENTIFIED_BY_REPR) or module_of(type(value)) in ("operator", "_operator"):
            self._add_to_digest(repr(value))
        elif isinstance(value, MethodType) or is_cached_function(value):
            pass  # It is known by its function. The name of its module differs with each import of the bot.
        elif callable(value) or isinstance(value, ModuleType):
            named = getattr(value, "replaces", value)
            self._add_to_digest(module_of(named), getattr(named, "__qualname__", getattr(named, "__name__", "")))
        if is_cached_function(value):
            self._add_to_digest(value.cache_parameters(), value.cache_info().currsize > 0)
        self._reach(parts_of(value))

    def _read_function(self, function: FunctionType) -> None:
        if is_generated(function):
            return
        code = function.__code__
        self.functions.append(function)
        if code.co_filename not in self.sources:
            self.sources.append(code.co_filename)
            self._hash.update(text_of(function).encode(errors="backslashreplace"))
        codes = list(codes_in(code))
        self._add_to_digest(self.sources.index(code.co_filename), function.__qualname__, code.co_firstlineno)
        # Only their columns tell two lambdas on one line apart.
        self._add_to_digest(list(code.co_positions()) if code.co_name == "<lambda>" else "")
        names = dict.fromkeys([*code.co_freevars, *(name for each in codes for name in each.co_names)])
        self.names.update(names)
        self.strings.update(name for each in codes for name in _strings_in(each.co_consts))
        outside = {name: resolve_name(function, name) for name in names}
        self._follow({name: value for name, value in outside.items() if value is not MISSING})
        self._follow({"defaults": function.__defaults__, **(function.__kwdefaults__ or {}), **vars(function)})
        # The syntax tree is needed only for an import inside a function. Every other byte of code is an opcode.
        if any(_IMPORT in each.co_code[::2] for each in codes) and (definition := definition_of(function)):
            for node in ast.walk(definition):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    self._follow(imported_by(function, node))

    def _read_class(self, cls: type) -> None:
        self.classes.append(cls)
        members = {name: value for name, value in vars(cls).items() if not name.startswith(_BOOKKEEPING)}
        self._add_to_digest(cls.__name__, list(members))
        self._follow({name: members.pop(name) for name in list(members) if name.startswith("__")})
        self._namespaces.append(members)
        self._reach([cls.__bases__, type(cls)])
        if issubclass(cls, enum.Enum):
            self._follow(dict(cls.__members__))
        if issubclass(cls, tuple):
            self._follow({name: getattr(cls, name, None) for name in ("_fields", "_field_defaults")})
        for field in getattr(cls, "__dataclass_fields__", {}).values():
            self._add_to_digest(field.name, field.init, field.compare, field.hash, field.kw_only is True)
            self._reach([each for each in (field.default, field.default_factory) if each is not dataclasses.MISSING])


def _leads_to_bots(value: object) -> bool:
    return is_authored(value) or (isinstance(value, ModuleType) and value.__name__ in _LEADING_TO_BOTS)


def is_plain_number(value: object) -> bool:
    """Whether it can be handed to compiled code as a parameter."""
    return type(value) in (bool, float) or (type(value) is int and -(2**63) <= value < 2**63)


def parts_of(value: Any) -> list[Any]:
    """What a container holds, or the functions and arguments that a wrapper does."""
    if isinstance(value, MappingProxyType):
        return gc.get_referents(value)
    if isinstance(value, dict):
        return [*value, *value.values(), getattr(value, "default_factory", None)]
    if isinstance(value, _COLLECTIONS):
        return [*value, getattr(value, "maxlen", None)]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, functools.cached_property):
        return [value.func]
    if isinstance(value, staticmethod | classmethod):
        return [value.__wrapped__]
    if functions := functions_behind(value):
        return [*functions, *value.registry] if is_dispatcher(value) else functions
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    owner = getattr(value, "__self__", None) if type(value) is type(len) else None
    return [] if owner is None or isinstance(owner, ModuleType) else [owner]


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _strings_in(constants: tuple[object, ...]) -> Iterator[str]:
    for constant in constants:
        if isinstance(constant, str):
            yield from constant.split(".")
        elif isinstance(constant, tuple):
            yield from _strings_in(constant)
