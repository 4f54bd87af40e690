"""Comparing the keys of `max`, `min` and `sorted` without a branch."""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from chickensim.compiler.backend.extending import Plan, call_of, primitive
from chickensim.compiler.backend.masks import WORD
from chickensim.compiler.backend.values import ValueType, value_type
from chickensim.compiler.runtime import keys

# Of a packed key's 64 bits, the first item has what the others leave.
_BITS_FOR_LATER_ITEMS = 40


@primitive(keys.comparable)
def _comparable(key: Any) -> Plan:
    whole_numbers = _is_tuple_of(key, (types.Boolean, types.Integer)) and types.uint64 not in key
    if not (whole_numbers and 1 < len(key) <= 8):
        return call_of(keys.as_it_is, key)
    widths = [WORD.width - 1 - _BITS_FOR_LATER_ITEMS] + [_BITS_FOR_LATER_ITEMS // (len(key) - 1)] * (len(key) - 1)
    result = value_type(keys.PackedKey, (types.boolean, key, types.int64))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word, fits = WORD(0), cgutils.true_bit
        for item, kind, width in zip(cgutils.unpack_tuple(builder, values[0]), key, widths, strict=True):
            number = context.cast(builder, item, kind, types.int64)
            word = builder.add(builder.shl(word, WORD(width)), number)
            fits = builder.and_(
                fits, builder.icmp_unsigned("<", builder.add(number, WORD(2 ** (width - 1))), WORD(2**width))
            )
        # Packing pays only where LLVM can prove that the items fit, and so drops the other way of comparing.
        proof = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(fits.type, [fits.type]), "llvm.is.constant.i1"
        )
        return cgutils.make_anonymous_struct(
            builder, [builder.and_(fits, builder.call(proof, [fits])), values[0], word]
        )

    return result(key), emit


@primitive(keys.exceeds)
def _exceeds(left: Any, right: Any) -> Plan:
    if isinstance(left, ValueType) and left.cls is keys.PackedKey:
        return call_of(keys.packed_exceeds, left, right)
    numbers = (types.Boolean, types.Integer, types.Float)
    if not (_is_tuple_of(left, numbers) and _is_tuple_of(right, numbers) and len(left) == len(right)):
        return call_of(keys.greater, left, right)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def compare(operation: Any, index: int) -> Any:
            function = context.typing_context.resolve_value_type(operation)
            plan = function.get_call_type(context.typing_context, (left[index], right[index]), {})
            sides = [
                context.cast(builder, builder.extract_value(value, index), kinds[index], wanted)
                for value, kinds, wanted in zip(values, (left, right), plan.args, strict=True)
            ]
            return context.get_function(function, plan)(builder, sides)

        exceeds = cgutils.false_bit
        for index in reversed(range(len(left))):
            exceeds = builder.or_(compare(operator.gt, index), builder.and_(compare(operator.eq, index), exceeds))
        return exceeds

    return types.boolean(left, right), emit


def _is_tuple_of(key: Any, kinds: tuple[type, ...]) -> bool:
    return isinstance(key, types.BaseTuple) and all(isinstance(item, kinds) for item in key)
