"""`owner[index]`, read and assigned."""

import operator
from typing import Any

import numpy as np

from chickensim.bot.sequences import Walk
from chickensim.compiler.lowering import engine, foreign, memory, numbers
from chickensim.compiler.lowering.builder import Builder, aggregate
from chickensim.compiler.lowering.classes import own_class
from chickensim.compiler.lowering.constants import constant, original_of
from chickensim.compiler.lowering.functions import call_runtime, escaping
from chickensim.compiler.lowering.operators import as_index, call_special, folded, is_foldable
from chickensim.compiler.lowering.types import (
    BOOL,
    NONE,
    Buffer,
    Const,
    FieldArray,
    Items,
    Operand,
    Scalar,
    fields_in,
    is_fixed_tuple,
)
from chickensim.compiler.runtime import sequences, tuples
from chickensim.compiler.runtime.ranges import Slice
from chickensim.core.bits import Lookup, MaskLookup


def ssa_index(builder: Builder, index: Operand) -> str:
    return numbers.ssa_name(builder, as_index(builder, index))


def get_item(builder: Builder, owner: Operand, index: Operand) -> Operand:
    return builder.split(owner, lambda each: _get(builder, each, index))


def _get(builder: Builder, owner: Operand, index: Operand) -> Operand:
    kind, is_slice = owner.type, own_class(index.type) is Slice
    if isinstance(kind, Items):
        return memory.read_item(builder, owner, ssa_index(builder, index))
    if isinstance(kind, Buffer):
        return memory.read_element(builder, owner, ssa_index(builder, index))
    if isinstance(kind, FieldArray):
        return engine.array_item(builder, owner, ssa_index(builder, index)).load()
    if isinstance(kind, Const) and (found := _of_known(builder, owner, index)):
        return found
    if is_fixed_tuple(kind) and kind.constructor.__getitem__ is tuple.__getitem__:
        return _slice_of_tuple(builder, owner, index) if is_slice else _item_of_tuple(builder, owner, index)
    if issubclass(own_class(kind), Walk):
        if is_slice:
            return call_runtime(builder, tuples.sliced, owner, index)
        index = as_index(builder, index)
    return call_special(builder, "__getitem__", owner, index)


def _of_known(builder: Builder, owner: Operand, index: Operand) -> Operand | None:
    value = owner.type.value
    if isinstance(value, Lookup | MaskLookup):
        return engine.look_up(builder, value, ssa_index(builder, index))
    if value is np.r_ or value is np.c_:
        return foreign.call_in_python(builder, operator.getitem, [owner, index], {})
    if not is_foldable(index.type):
        return None
    if is_foldable(owner.type):
        return folded(builder, operator.getitem, value, index.type.value)
    original = original_of(builder, value)
    if type(original) in (list, dict):
        try:
            return constant(builder, original[index.type.value])
        except (LookupError, TypeError):
            return None
    return None


def _slice_of_tuple(builder: Builder, owner: Operand, part: Operand) -> Operand:
    limits: list[Any] = [getattr(field.type, "value", "") for field in fields_in(part)]
    if all(limit is None or type(limit) is int for limit in limits) and limits[2] != 0:
        return aggregate(tuple, fields_in(owner)[slice(*limits)])
    return call_runtime(builder, tuples.sliced, owner, part)


def _item_of_tuple(builder: Builder, owner: Operand, index: Operand) -> Operand:
    items, index = fields_in(owner), as_index(builder, index)
    if not items or (isinstance(index.type, Const) and not -len(items) <= index.type.value < len(items)):
        builder.fail("an index is out of range", IndexError)
    if isinstance(index.type, Const):
        return items[index.type.value]
    position = numbers.ssa_name(
        builder, call_runtime(builder, sequences.checked_index, index, constant(builder, len(items)))
    )
    # A fixed tuple lies in registers, which cannot be indexed. The item is picked by a chain of selects.
    chosen = items[0]
    for number, item in enumerate(items[1:], 1):
        chosen = builder.select(Operand(BOOL, (builder.emit(f"icmp eq i64 {position}, {number}"),)), item, chosen)
    return chosen


def set_item(builder: Builder, owner: Operand, index: Operand, value: Operand) -> Operand:
    def assign(each: Operand) -> Operand:
        if isinstance(each.type, Items):
            memory.write_item(builder, each, ssa_index(builder, index), escaping(builder, value))
        elif isinstance(each.type, Buffer):
            element = builder.convert(value, Scalar(each.type.cls))
            memory.write_element(builder, each, ssa_index(builder, index), element)
        elif isinstance(each.type, FieldArray):
            engine.array_item(builder, each, ssa_index(builder, index)).store(value)
        else:
            call_special(builder, "__setitem__", each, index, value)
        return NONE

    return builder.split(owner, assign)
