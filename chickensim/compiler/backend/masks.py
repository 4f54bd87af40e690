"""A mask as one LLVM integer of one, two or three words.

It is a type of its own, not `uint64`, which numba turns into a float when it meets a signed integer.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.datamodel import models
from numba.core.imputils import lower_cast
from numba.core.typeconv import Conversion
from numba.extending import register_model

from chickensim.compiler.backend.extending import Plan, primitive
from chickensim.core import bits

WORD = ir.IntType(bits.WORD_BITS)


class MaskType(types.Type):
    def __init__(self, words: int) -> None:
        self.words = words
        self.llvm = ir.IntType(words * bits.WORD_BITS)
        super().__init__(f"Mask{words}")

    def unify(self, context: Any, other: Any) -> Any:
        return MaskType(max(self.words, other.words)) if isinstance(other, MaskType) else None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, MaskType) and other.words > self.words else None


@register_model(MaskType)
class MaskModel(models.PrimitiveModel):
    def __init__(self, manager: Any, mask: MaskType) -> None:
        super().__init__(manager, mask, mask.llvm)


def resize(builder: Any, value: Any, target: Any) -> Any:
    """An unsigned integer at another width."""
    return builder.zext(value, target) if target.width > value.type.width else builder.trunc(value, target)


@lower_cast(MaskType, MaskType)
def _cast(context: Any, builder: Any, source: MaskType, target: MaskType, value: Any) -> Any:
    return resize(builder, value, target.llvm)


def _define_binary(operation: Any, instruction: str, width: Any) -> None:
    @primitive(operation, (MaskType, MaskType))
    def plan(*args: Any) -> Plan | None:
        if not all(isinstance(arg, MaskType) for arg in args):
            return None
        common = MaskType(width(arg.words for arg in args))

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            left, right = (resize(builder, value, common.llvm) for value in values)
            if instruction in ("==", "!="):
                return builder.icmp_unsigned(instruction, left, right)
            return getattr(builder, instruction)(left, right)

        return (types.boolean if instruction in ("==", "!=") else common)(*args), emit


for _operations, _instruction, _width in [
    ((operator.and_, operator.iand), "and_", min),
    ((operator.or_, operator.ior), "or_", max),
    ((operator.xor, operator.ixor), "xor", max),
    ((operator.eq,), "==", max),
    ((operator.ne,), "!=", max),
]:
    for _operation in _operations:
        _define_binary(_operation, _instruction, _width)


def _define_unary(operation: Any, result: Any, emit_one: Any, also_integers: bool = False) -> None:
    accepted = (MaskType, types.Integer) if also_integers else (MaskType,)

    @primitive(operation, *[(kind,) for kind in accepted])
    def plan(*args: Any) -> Plan | None:
        if len(args) != 1 or not isinstance(args[0], accepted):
            return None
        return (result or args[0])(*args), lambda context, builder, signature, values: emit_one(builder, values[0])


_define_unary(bool, types.boolean, lambda builder, mask: builder.icmp_unsigned("!=", mask, mask.type(0)))
_define_unary(operator.not_, types.boolean, lambda builder, mask: builder.icmp_unsigned("==", mask, mask.type(0)))
_define_unary(operator.invert, None, lambda builder, mask: builder.not_(mask))
_define_unary(bits.drop_lowest, None, lambda builder, mask: builder.and_(mask, builder.sub(mask, mask.type(1))), True)
_define_unary(bits.count_bits, types.int64, lambda builder, mask: resize(builder, builder.ctpop(mask), WORD), True)
_define_unary(
    bits.lowest_bit,
    types.int64,
    lambda builder, mask: resize(builder, builder.cttz(mask, ir.IntType(1)(0)), WORD),
    True,
)
