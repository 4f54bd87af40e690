"""Calling a function that has source: binding its arguments, and finding the specialization for their types."""

import ast
import dataclasses
import itertools
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import NamedTuple

from chickensim.compiler.frontend.desugar import COMPREHENSION
from chickensim.compiler.frontend.origin import Origin, origin_of
from chickensim.compiler.frontend.scopes import scope_of
from chickensim.compiler.lowering import memory
from chickensim.compiler.lowering.builder import Builder, Path, aggregate, typed
from chickensim.compiler.lowering.constants import constant
from chickensim.compiler.lowering.program import Routine, Specialization, Unsupported, reachable
from chickensim.compiler.lowering.types import (
    BOOL,
    INT,
    Aggregate,
    Generator,
    Operand,
    Type,
    fields_in,
    known,
    members_of,
    widened,
)
from chickensim.compiler.runtime import lists, tuples
from chickensim.compiler.status import REASON_BITS

# Where a generator stands. A positive number is one of its yields.
AT_START, FINISHED, RUNNING = 0, -1, -2
STATE = ".state"

# The constants for which a function gets a specialization of its own.
_SPECIALIZED_CONSTANTS = {Origin.AUTHOR: (bool, str), Origin.RUNTIME: (bool,), Origin.ENGINE: ()}
_LENT_COMPARISONS = {f"_{one}_from_{other}" for one in ("lt", "le", "gt", "ge") for other in ("lt", "le", "gt", "ge")}


class Spread(NamedTuple):
    """`*items` among the arguments of a call, for a tuple whose length is known only in play."""

    items: Operand


@dataclasses.dataclass(frozen=True)
class Unstarted:
    """Makes the aggregate of a generator's arguments. It has no frame until a loop starts it or it escapes."""

    routine: Routine


@dataclasses.dataclass(frozen=True)
class Keywords:
    """Makes the aggregate that `**kwargs` is."""

    names: tuple[str, ...]


def routine_of(builder: Builder, function: FunctionType) -> Routine:
    """The code of a live function. Raises Unsupported for one that is not to be compiled."""
    key = ("routine", function)
    if key not in builder.program.memo:
        origin, scope = origin_of(function), scope_of(function)
        # `total_ordering` lends an author's class some short functions of its own.
        if origin is Origin.LIBRARY and function.__code__.co_name not in _LENT_COMPARISONS:
            raise Unsupported(f"{function.__qualname__}() does not compile")
        if scope is None:
            raise Unsupported(f"the source of {function.__name__} cannot be found")
        if origin is Origin.AUTHOR and function not in builder.program.capture.functions:
            raise Unsupported(f"{function.__name__} is reached in a way that the compiler cannot follow")
        builder.program.memo[key] = Routine(scope, function, Origin.RUNTIME if origin is Origin.LIBRARY else origin)
    return builder.program.memo[key]


def call_runtime(builder: Builder, function: FunctionType | object, *arguments: Operand) -> Operand:
    """Call one of the runtime's functions."""
    return invoke(builder, known(function), arguments, {})


def invoke(
    builder: Builder, callee: Operand, arguments: Sequence[Operand | Spread], keywords: Mapping[str, Operand]
) -> Operand:
    """Call a function that has source. `callee` is a known function, or a closure."""
    if any(isinstance(argument, Spread) for argument in arguments):
        routine = callee.type.constructor if isinstance(callee.type, Aggregate) else routine_of(builder, _twin(callee))
        signature = routine.scope.node.arguments
        named = len(signature.posonlyargs) + len(signature.args)
        if not signature.vararg:
            counts = range(named - len(signature.defaults) - len(keywords), named + 1)
            return expand_spread(builder, arguments, counts, lambda given: invoke(builder, callee, given, keywords))
        first, rest = with_first(builder, arguments, named)
        arguments = [*first, Spread(_joined(builder, rest))]
    if hasattr(getattr(callee.type, "value", None), "splits_unions"):
        plain = [argument for argument in arguments if isinstance(argument, Operand)]
        return builder.split_all(
            plain, lambda *each: _invoke(builder, callee, [*each, *arguments[len(plain) :]], keywords)
        )
    return _invoke(builder, callee, arguments, keywords)


def _twin(callee: Operand) -> FunctionType:
    """The function that is compiled in place of the callee, which is mostly the callee itself."""
    return getattr(callee.type.value, "compiled_twin", callee.type.value)


def _joined(builder: Builder, arguments: Sequence[Operand | Spread]) -> Operand:
    runs = [
        each.items if isinstance(each, Spread) else aggregate(tuple, [escaping(builder, each)]) for each in arguments
    ]
    if len(runs) == 1:
        return runs[0]
    return call_runtime(builder, tuples.holding, call_runtime(builder, lists.joined, *runs))


def _before_spread(arguments: Sequence[Operand | Spread]) -> list[Operand]:
    return list(itertools.takewhile(lambda each: isinstance(each, Operand), arguments))  # type: ignore[arg-type]


def with_first(
    builder: Builder, arguments: Sequence[Operand | Spread], count: int
) -> tuple[list[Operand], Sequence[Operand | Spread]]:
    """Some first arguments, taken out of a `*` if need be, and the rest."""
    first = _before_spread(arguments)[:count]
    if len(first) == count:
        return first, arguments[count:]
    *taken, rest = fields_in(
        call_runtime(builder, tuples.parted, _joined(builder, arguments[len(first) :]), known(count - len(first)))
    )
    return [*first, *taken], [Spread(rest)]


def expand_spread(
    builder: Builder, arguments: Sequence[Operand | Spread], counts: range, lower: Callable[[list[Operand]], Operand]
) -> Operand:
    """Write a call once for each count of arguments that its `*` may lead to."""
    first = _before_spread(arguments)
    if len(first) == len(arguments):
        return lower(first)
    rest = _joined(builder, arguments[len(first) :])

    def from_count(count: int) -> Operand:
        if count not in counts:
            raise Unsupported("`*` gives a function the wrong number of arguments")
        missing = known(count - len(first))
        return builder.if_else(
            call_runtime(builder, tuples.has_length, rest, missing),
            lambda: lower([*first, *fields_in(call_runtime(builder, tuples.fixed, rest, missing))]),
            lambda: from_count(count + 1),
        )

    return from_count(max(counts.start, len(first)))


def _invoke(
    builder: Builder, callee: Operand, arguments: Sequence[Operand | Spread], keywords: Mapping[str, Operand]
) -> Operand:
    """Bind the arguments, and call the specialization for their types."""
    defaults: dict[str, object]
    if isinstance(callee.type, Aggregate):
        # A closure holds its free variables and then its defaults. The former are passed as leading arguments.
        routine, fields = callee.type.constructor, fields_in(callee)
        captured = fields[: len(routine.scope.free)]
        defaults = dict(zip(routine.scope.node.default_names, fields[len(captured) :], strict=True))
    else:
        function = _twin(callee)
        routine, captured = routine_of(builder, function), []
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        defaults = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False))
        defaults |= function.__kwdefaults__ or {}

    # The runtime's functions and a comprehension go through a generator only once. The author's might not.
    if routine.origin is Origin.AUTHOR and routine.scope.node.name != COMPREHENSION:
        arguments = [escaping(builder, each) if isinstance(each, Operand) else each for each in arguments]
    keywords = {name: escaping(builder, value) for name, value in keywords.items()}
    given = _bind(routine.scope.node.arguments, arguments, keywords, routine.scope.node.name)
    values = list(captured)
    for parameter in routine.scope.parameters:
        # `given` itself marks a missing default, since None is a possible one.
        value = given.get(parameter.arg) or defaults.get(parameter.arg, given)
        if value is given:
            raise Unsupported(f"{routine.scope.node.name}() is not given its argument '{parameter.arg}'")
        value = value if isinstance(value, Operand) else constant(builder, value)
        values.append(_as_argument(builder, routine, parameter, value))
    if routine.scope.is_generator:
        return aggregate(Unstarted(routine), values)
    specialization = _specialize(builder, routine, tuple(value.type for value in values))
    return _call(builder, specialization, [part for value in values for part in typed(value)])


def _bind(
    signature: ast.arguments, arguments: Sequence[Operand | Spread], keywords: Mapping[str, Operand], name: str
) -> dict[str, Operand]:
    positional = [arg.arg for arg in (*signature.posonlyargs, *signature.args)]
    plain = [argument for argument in arguments if isinstance(argument, Operand)]
    given, extra = dict(zip(positional, plain, strict=False)), plain[len(positional) :]
    if signature.vararg and arguments and isinstance(arguments[-1], Spread):
        given[signature.vararg.arg] = arguments[-1].items
    elif signature.vararg:
        given[signature.vararg.arg] = aggregate(tuple, extra)
    elif extra:
        raise Unsupported(f"{name}() does not compile with so many arguments")
    named = {arg.arg for arg in (*signature.args, *signature.kwonlyargs)}
    others = {key: value for key, value in keywords.items() if key not in named}
    for key in keywords:
        if (key in given and key in named) or (key in others and not signature.kwarg):
            raise Unsupported(f"{name}() does not compile with the argument '{key}'")
    given |= {key: value for key, value in keywords.items() if key in named}
    if signature.kwarg:
        given[signature.kwarg.arg] = aggregate(Keywords(tuple(others)), others.values())
    return given


def _as_argument(builder: Builder, routine: Routine, parameter: ast.arg, value: Operand) -> Operand:
    """Forget what is known of an argument's value, unless it is worth a specialization of its own.

    Otherwise `f(1)` and `f(2)` would be two functions, and a recursion on `n + 1` would make new ones without end.
    """
    if routine.origin is Origin.RUNTIME and getattr(parameter.annotation, "id", "") == "Static":
        return value
    # The count of an array's dimensions is part of its type, so an axis must stay known.
    if parameter.arg == "axis":
        return value
    return builder.convert(value, widened(value.type, _SPECIALIZED_CONSTANTS[routine.origin]))


def _specialize(builder: Builder, routine: Routine, types: tuple[Type, ...]) -> Specialization:
    # Try the specialization that all callers share first. Reading its result has this function run again if it later
    # turns out to need a context.
    callee = builder.program.specialization(routine, types, None)
    callee.result.read(builder.specialization)
    return builder.program.specialization(routine, types, builder.allocation_site()) if callee.needs_context else callee


def returned_parts(callee: Specialization) -> tuple[str, ...]:
    """A status, then for a generator whether it has yielded, and then the result."""
    flag = ("i1",) if callee.routine.scope.is_generator else ()
    return ("i64", *flag, *(callee.result.type.parts if callee.result.type else ()))


def returned_layout(callee: Specialization) -> str:
    return f"{{{', '.join(returned_parts(callee))}}}"


def _call(
    builder: Builder, callee: Specialization, arguments: list[str], finished: list[Path] | None = None
) -> Operand:
    """Write a call, and the test of the status that it returns.

    For a generator, the path on which it has no more items is added to `finished`.
    """
    kind, layout = callee.result.read(builder.specialization), returned_layout(callee)
    builder.specialization.callees.append(callee)
    builder.allocations += callee.allocates
    returned = builder.emit(f"call {layout} {callee.name}({', '.join(['ptr %context', 'i32 %deeper', *arguments])})")
    status = failure = builder.emit(f"extractvalue {layout} {returned}, 0")
    # A failure within the runtime has no location either, so the first of the author's functions that it reaches adds
    # its own.
    if location := builder.location():
        has_location = builder.emit(f"icmp uge i64 {status}, {1 << REASON_BITS}")
        failure = builder.emit(f"or i64 {status}, {builder.emit(f'select i1 {has_location}, i64 0, i64 {location}')}")
    if kind or finished is not None:
        builder.continue_if(builder.emit(f"icmp eq i64 {status}, 0"), builder.failure_block(failure, True))
    if finished is not None:
        yielded, ended = builder.branch(Operand(BOOL, (builder.emit(f"extractvalue {layout} {returned}, 1"),)))
        finished += ended
        builder.merge(yielded)
    # The callee is not known ever to return, so this path ends here. In a recursion that is only so far: the path is
    # written again once the base case has given the result a type.
    if kind is None:
        cause = 0 if callee.is_running else callee.certain_failure
        builder.specialization.certain_failure = cause | location if 0 < cause < 1 << REASON_BITS else cause
        builder.propagate(failure, True)
    first = 1 if finished is None else 2
    parts = (builder.emit(f"extractvalue {layout} {returned}, {first + at}") for at in range(len(kind.parts)))
    return Operand(kind, tuple(parts))


def is_unstarted(kind: Type) -> bool:
    return isinstance(kind, Aggregate) and isinstance(kind.constructor, Unstarted)


def escaping(builder: Builder, value: Operand) -> Operand:
    """A value that is about to be stored or passed on, and so may be used more than once.

    A generator that one loop uses up can keep its frame on the stack, where LLVM turns it into registers. One that
    escapes gets a frame in the arena here, so that all who hold it see the same state.
    """
    if not any(map(is_unstarted, members_of(value.type))):
        return value
    return builder.split(value, lambda each: start(builder, each, True) if is_unstarted(each.type) else each)


def start(builder: Builder, generator: Operand, escapes: bool) -> Operand:
    """Make a generator's frame, and put its arguments there. None of its code runs until it is resumed."""
    callee = _specialize(builder, generator.type.constructor.routine, generator.type.fields)
    layout, outer = builder.program.layout(callee), builder.specialization
    is_nested = outer.routine.scope.is_generator
    # A generator's stack does not survive a yield, so one that it loops over has its frame inside the outer frame. A
    # recursive generator would then contain itself, and goes to the arena instead.
    escapes |= is_nested and outer in reachable(callee, lambda each: each.inner_frames)
    if escapes:
        frame = memory.allocate(builder, memory.size_of(builder, layout.name), layout.name)
    elif is_nested:
        outer.inner_frames.add(callee)
        own = builder.program.layout(outer)
        (index,) = own.indices(len(builder.frames), (layout.name,))
        frame = builder.emit(f"getelementptr inbounds {own.name}, ptr %frame, i32 0, i32 {index}", builder.entry)
    else:
        frame = builder.emit(f"alloca {layout.name}", builder.entry)
    if not escapes:
        builder.frames.add(frame)
    memory.store_field(builder, layout, frame, STATE, Operand(INT, (str(AT_START),)))
    for index, argument in enumerate(fields_in(generator)):
        memory.store_field(builder, layout, frame, ("argument", index), argument)
    return Operand(Generator(callee, escapes), (frame,))


def resume(builder: Builder, generator: Operand, finished: list[Path]) -> Operand:
    """A generator's next item. The path on which it has none is added to `finished`."""
    callee = generator.type.specialization
    builder.program.refresh(callee)
    callee.result.read(builder.specialization)
    if callee.needs_context:
        raise Unsupported("this generator is never made")
    if generator.type.escapes:
        # It may store pointers to new objects in its frame.
        memory.write_barrier(builder, generator.parts[0])
    return _call(builder, callee, typed(generator), finished)
