"""Stepping through an iterable.

A loop holds a cursor. That is a generator's frame, or else an immutable Value with three methods: `__bool__` tells
whether there is an item, `_first` gives it, and `_rest` gives the next cursor. Such a cursor lives in registers.
"""

import enum

from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.lowering import functions
from chickensim.compiler.lowering.builder import Builder, Path, aggregate
from chickensim.compiler.lowering.classes import describe, own_class
from chickensim.compiler.lowering.constants import constant, original_of
from chickensim.compiler.lowering.operators import call_special, truth, try_special
from chickensim.compiler.lowering.program import Unsupported
from chickensim.compiler.lowering.types import Const, Generator, Operand, fields_in, is_fixed_tuple, known
from chickensim.compiler.runtime.sequences import Cursor, by_index, by_next
from chickensim.core.values import Value


def as_tuple_if_known(builder: Builder, iterable: Operand) -> Operand:
    """An enum, a string or a set from outside, as the tuple of what Python would give."""
    if not isinstance(iterable.type, Const):
        return iterable
    original = original_of(builder, iterable.type.value)
    value = original if isinstance(original, set | frozenset) else iterable.type.value
    if isinstance(value, enum.EnumType | set | frozenset) or type(value) is str:
        return constant(builder, builder.program.memo.setdefault(("items", iterable.type), tuple(value)))
    return iterable


def iterator_of(builder: Builder, iterable: Operand) -> Operand:
    """A cursor, or a generator that has yet to be started."""

    def resolve(each: Operand) -> Operand:
        each = as_tuple_if_known(builder, each)
        cls = own_class(each.type)
        if isinstance(each.type, Generator) or functions.is_unstarted(each.type):
            return each
        if issubclass(cls, Value) and hasattr(cls, "_first"):
            return each
        if is_fixed_tuple(each.type) and cls.__iter__ is tuple.__iter__:  # type: ignore[attr-defined]
            return aggregate(Cursor, [each, known(0)])
        iterator = try_special(builder, "__iter__", each)
        if iterator is None and is_authored(cls) and hasattr(cls, "__getitem__"):
            return functions.call_runtime(builder, by_index, each)
        if iterator is None:
            raise Unsupported(f"a loop over {describe(each.type)} does not compile")
        return builder.split(iterator, lambda made: checked(each, made))

    def checked(owner: Operand, made: Operand) -> Operand:
        is_generator = isinstance(made.type, Generator) or functions.is_unstarted(made.type)
        if hasattr(own_class(made.type), "__next__") and not is_generator:
            return functions.call_runtime(builder, by_next, made)
        if not is_generator and is_authored(own_class(owner.type)):
            raise Unsupported("__iter__ must return an iterator")
        return resolve(made)

    return builder.split(iterable, resolve)


def begin(builder: Builder, iterable: Operand) -> Operand:
    """The cursor with which a loop starts."""

    def start(each: Operand) -> Operand:
        return functions.start(builder, each, False) if functions.is_unstarted(each.type) else each

    return builder.split(iterator_of(builder, iterable), start)


def step(builder: Builder, cursor: Operand, finished: list[Path]) -> list[Operand]:
    """The next item and the cursor after it. The paths on which there is none are added to `finished`."""

    def advance(each: Operand) -> Operand:
        if isinstance(each.type, Generator):
            return aggregate(tuple, [functions.resume(builder, each, finished), each])
        more, ended = builder.branch(truth(builder, each))
        finished.extend(ended)
        builder.merge(more)
        return aggregate(tuple, [call_special(builder, "_first", each), call_special(builder, "_rest", each)])

    return fields_in(builder.split(cursor, advance))
