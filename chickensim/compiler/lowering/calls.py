"""Calling any value: a function, a method, a class, an instance, or something from Python's library."""

import dataclasses
import enum
import functools
import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import FunctionType, MethodDescriptorType, SimpleNamespace, WrapperDescriptorType
from typing import Any, is_typeddict

import numpy as np

from chickensim.bot.randomness import numpy_draw_name, stand_in, takes
from chickensim.compiler.frontend.origin import Origin, is_authored, module_of, origin_of
from chickensim.compiler.frontend.source import MISSING, class_member
from chickensim.compiler.frontend.wrappers import is_cached_function, is_context_function
from chickensim.compiler.lowering import foreign, memory
from chickensim.compiler.lowering.attributes import get_attribute, set_field
from chickensim.compiler.lowering.builder import Builder, aggregate
from chickensim.compiler.lowering.classes import describe, find_member, own_class, python_class
from chickensim.compiler.lowering.constants import constant, has_only_fields
from chickensim.compiler.lowering.functions import (
    Spread,
    Unstarted,
    escaping,
    expand_spread,
    invoke,
    is_unstarted,
    with_first,
)
from chickensim.compiler.lowering.operators import folded, is_foldable
from chickensim.compiler.lowering.program import Routine, Unsupported
from chickensim.compiler.lowering.types import (
    NONE,
    NUMBERS,
    Aggregate,
    Const,
    Operand,
    Record,
    Type,
    fields_in,
    is_fixed_tuple,
    known,
    members_of,
)
from chickensim.compiler.runtime import builtin, caching, contexts, dicts, objects, primitives, random_generators
from chickensim.compiler.runtime.primitives import Method
from chickensim.compiler.runtime.registry import LIBRARY
from chickensim.tiles import Tile, TileSet

Arguments = Sequence[Operand | Spread]
Named = Mapping[str, Operand]

# By the identity of a function that has no source to compile: what writes its instructions.
INTRINSICS: dict[int, Callable[..., Operand]] = {}

_PLAIN_ONLY = {
    "print": "print() works only in plain Python",
    "open": "open() does not compile; read files at the top of the file, outside any function",
}


def intrinsic(*targets: object) -> Callable[[Callable[..., Operand]], Callable[..., Operand]]:
    """Register the function that writes the instructions for some that have no source to compile."""

    def register(lower: Callable[..., Operand]) -> Callable[..., Operand]:
        INTRINSICS.update(dict.fromkeys(map(id, targets), lower))
        return lower

    return register


def call(builder: Builder, callee: Operand, arguments: Arguments, keywords: Named) -> Operand:
    return builder.split(callee, lambda each: _call(builder, each, arguments, keywords))


def _call(builder: Builder, callee: Operand, arguments: Arguments, keywords: Named) -> Operand:
    kind = callee.type
    if isinstance(kind, Aggregate) and isinstance(kind.constructor, Routine):
        return invoke(builder, callee, arguments, keywords)
    if own_class(kind) is Method:
        function, receiver = fields_in(callee)
        return builder.split(function, lambda each: _call_method(builder, each, [receiver, *arguments], keywords))
    method = find_member(builder, kind, "__call__")
    if isinstance(method, FunctionType) and origin_of(method) is not Origin.LIBRARY:
        return invoke(builder, known(method), [callee, *arguments], keywords)
    if not isinstance(kind, Const):
        raise Unsupported(f"{describe(kind)} cannot be called")
    return _call_known(builder, kind.value, arguments, keywords)


def _call_method(builder: Builder, function: Operand, arguments: Arguments, keywords: Named) -> Operand:
    """A method of the view is the engine's code, which the author may call in this way and in no other."""
    if (
        isinstance(getattr(function.type, "value", None), FunctionType)
        and origin_of(function.type.value) is Origin.ENGINE
    ):
        return invoke(builder, function, arguments, keywords)
    return _call(builder, function, arguments, keywords)


def _call_known(builder: Builder, value: Any, arguments: Arguments, keywords: Named) -> Operand:
    """Call an object that is known while compiling. The first of these ways that fits it is taken."""
    # While plain bots play, the functions of `random` are swapped for others that name the real ones.
    value = getattr(value, "replaces", value) if isinstance(value, FunctionType) else value
    if id(value) in INTRINSICS:
        return _call_intrinsic(builder, value, arguments, keywords)
    if stand_in(value) or numpy_draw_name(value):
        return _draw(builder, value, arguments, keywords)
    # From Python 3.12 on, a bot's file is given a `sum` that adds from the left, so that seeds play alike.
    if isinstance(value, FunctionType) and getattr(value, "builtin", None) is sum:
        return invoke(builder, known(builtin.sum_from_the_left), arguments, keywords)
    if callable(value) and not is_authored(type(value)) and isinstance(value, Hashable) and value in LIBRARY:
        compiled = functools.partial(invoke, builder, known(LIBRARY[value]), arguments, keywords)
        if not foreign.is_pure_function(value):
            return compiled()
        # The runtime's version may not take these arguments, and then Python can still be asked.
        return builder.with_fallback(
            compiled, lambda: foreign.call_in_python(builder, value, _plain(arguments), keywords)
        )
    if value is primitives.in_python:
        function, *given = _plain(arguments)
        return foreign.call_in_python(builder, known_value(function.type), given, keywords)
    if foreign.is_pure_function(value):
        return foreign.call_in_python(builder, value, _plain(arguments), keywords)
    if isinstance(value, FunctionType) and hasattr(value, "is_for_compile_time"):
        return builder.split_all(_plain(arguments), lambda *each: _at_compile_time(builder, value, each))
    if isinstance(value, FunctionType) and _may_compile(builder, value):
        return invoke(builder, known(value), arguments, keywords)
    if is_cached_function(value):
        return invoke(
            builder, known(caching.call_cached), [known(value), known(value.__wrapped__), *arguments], keywords
        )
    if is_context_function(value):
        return _context(builder, call(builder, known(value.__wrapped__), arguments, keywords))
    if isinstance(value, MethodDescriptorType | WrapperDescriptorType) and arguments:
        (first,), rest = with_first(builder, arguments, 1)
        return builder.split(first, lambda receiver: _unbound(builder, value, receiver, rest, keywords))
    if isinstance(value, type):
        return _construct(builder, value, arguments, keywords)
    name = getattr(value, "__name__", type(value).__name__)
    module = module_of(value).lstrip("_")
    raise Unsupported(_PLAIN_ONLY.get(name) or f"{module}.{name}() does not compile".removeprefix("builtins."))


def _may_compile(builder: Builder, function: FunctionType) -> bool:
    origin = origin_of(function)
    if origin is Origin.ENGINE:
        # Its functions trust their arguments, so the author reaches them only as methods.
        return not builder.is_authored
    return origin is not Origin.LIBRARY


def _plain(arguments: Arguments) -> list[Operand]:
    plain = [argument for argument in arguments if isinstance(argument, Operand)]
    if len(plain) < len(arguments):
        raise Unsupported("`*` of something whose length is not fixed does not compile here")
    return plain


def _call_intrinsic(builder: Builder, value: Any, arguments: Arguments, keywords: Named) -> Operand:
    lower = INTRINSICS[id(value)]
    code = lower.__code__
    most = len(_plain(arguments)) if code.co_flags & inspect.CO_VARARGS else code.co_argcount - 1
    counts = range(code.co_argcount - 1 - len(lower.__defaults__ or ()), most + 1)

    def with_operands(given: list[Operand]) -> Operand:
        if keywords or len(given) not in counts:
            raise Unsupported(f"{value.__name__}() does not compile with these arguments")
        return lower(builder, *given)

    return expand_spread(builder, arguments, counts, with_operands)


def known_value(kind: Type) -> Any:
    """The Python value of a constant, or of a tuple of constants. Raises Unsupported for anything else."""
    if is_fixed_tuple(kind):
        return tuple(map(known_value, kind.fields))  # type: ignore[attr-defined]
    if not isinstance(kind, Const):
        raise Unsupported("an argument here must be known before play")
    return kind.value


def _at_compile_time(builder: Builder, function: Any, arguments: Sequence[Operand]) -> Operand:
    """Run one of the runtime's functions in Python, now. If it refuses its arguments, that is a hand-back."""
    values = [known_value(argument.type) for argument in arguments]
    try:
        return constant(builder, function(*values))
    except (TypeError, ValueError, LookupError, OverflowError) as error:
        raise Unsupported(str(error)) from None


def _draw(builder: Builder, function: Any, arguments: Arguments, keywords: Named) -> Operand:
    """Call a function of `random` or `np.random`, which draws from the seat's stream.

    Plain Python chooses between the stand-in and the real function by the same test, so both make the same draws.
    """
    twin, name, plain = stand_in(function), function.__name__, _plain(arguments)

    def example(value: Operand) -> object:
        """A number, a sequence, or None for what may be either."""
        classes = {python_class(member) for member in members_of(value.type)}
        return 0 if classes <= set(NUMBERS) else () if classes <= {tuple, list, range, np.ndarray} else None

    examples, named = tuple(map(example, plain)), {key: example(value) for key, value in keywords.items()}
    if twin and takes(twin, name, examples, named):
        return invoke(builder, known(twin), [escaping(builder, each) for each in plain], keywords)
    if not numpy_draw_name(function) or None in (*examples, *named.values()):
        raise Unsupported(f"{name}() does not compile with these arguments")
    return invoke(builder, known(random_generators.draw_from_seat), [known(name), *plain], keywords)


def _context(builder: Builder, generator: Operand) -> Operand:
    if not is_unstarted(generator.type):
        raise Unsupported("a contextmanager compiles only for a generator")
    routine = dataclasses.replace(generator.type.constructor.routine, runs_to_its_end=True)
    return aggregate(
        contexts.GeneratorContext, [escaping(builder, aggregate(Unstarted(routine), fields_in(generator)))]
    )


def _unbound(builder: Builder, method: Any, receiver: Operand, arguments: Arguments, keywords: Named) -> Operand:
    """Such as `list.append(items, 1)`."""
    if python_class(receiver.type) is not method.__objclass__:
        raise Unsupported(f"{method.__qualname__}() is given {describe(receiver.type)}")
    return call(builder, get_attribute(builder, receiver, method.__name__), arguments, keywords)


def _construct(builder: Builder, cls: Any, arguments: Arguments, keywords: Named) -> Operand:
    """Call a class. A named tuple becomes an aggregate, and an ordinary instance a record in the arena."""
    if cls in (np.finfo, np.iinfo) and not keywords:
        return folded(builder, cls, *(known_value(argument.type) for argument in _plain(arguments)))
    if cls in (Tile, TileSet):
        return invoke(builder, known(cls.__new__), [NONE, *arguments], keywords)
    if issubclass(cls, enum.Enum) and len(arguments) == 1 and not keywords:
        (value,) = _plain(arguments)
        if is_foldable(value.type):
            return folded(builder, cls, value.type.value)
        return invoke(builder, known(objects.member_with_value), [known(cls), value], {})
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        counts = range(len(cls._fields) - len(cls._field_defaults) - len(keywords), len(cls._fields) + 1)
        return expand_spread(builder, arguments, counts, lambda given: _named_tuple(builder, cls, given, keywords))
    if is_typeddict(cls):
        return invoke(builder, known(dicts.new_dict), arguments, keywords)
    is_ordinary = cls.__new__ is object.__new__ and type(cls).__call__ is type.__call__ and not hasattr(cls, "__del__")
    if cls is not SimpleNamespace and not (has_only_fields(cls) and is_ordinary and not inspect.isabstract(cls)):
        raise Unsupported(f"{cls.__name__}() does not compile")
    record = memory.new_record(builder, Record(cls, builder.allocation_site(), False))
    initializer = MISSING if cls is SimpleNamespace else find_member(builder, record.type, "__init__")
    if cls is SimpleNamespace and not arguments:
        for name, value in keywords.items():
            set_field(builder, record, name, value)
    elif initializer is not MISSING:
        if call(builder, known(initializer), [record, *arguments], keywords).type is not NONE.type:
            raise Unsupported("__init__ must return None")
    elif arguments or keywords:
        raise Unsupported(f"{cls.__name__}() takes no arguments")
    return record


def _named_tuple(builder: Builder, cls: Any, arguments: list[Operand], keywords: Named) -> Operand:
    made_by = class_member(cls, "__new__").__func__
    if not made_by.__globals__["__name__"].startswith("namedtuple_") or cls.__init__ is not object.__init__:
        raise Unsupported(f"{cls.__name__} has a constructor of its own, which does not compile")
    defaults = dict(zip(reversed(cls._fields), reversed(made_by.__defaults__ or ()), strict=False))
    given = dict(zip(cls._fields, arguments, strict=False))
    fields = {name: constant(builder, value) for name, value in defaults.items()} | given | dict(keywords)
    if len(arguments) > len(given) or given.keys() & keywords.keys() or fields.keys() != set(cls._fields):
        raise Unsupported(f"{cls.__name__}() is not given its fields")
    return aggregate(cls, [escaping(builder, fields[name]) for name in cls._fields])
