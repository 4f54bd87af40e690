"""The functions that have no compilable source: each is written here in LLVM instructions."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target

from chickensim.compiler.backend.extending import Plan, primitive
from chickensim.compiler.backend.masks import WORD
from chickensim.core import bits
from chickensim.engine.batch import call_bot, read_clock


@primitive(bits.pick)
def _pick(condition: Any, if_true: Any, if_false: Any) -> Plan | None:
    result = cpu_target.typing_context.unify_pairs(if_true, if_false)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(context.is_true(builder, condition, values[0]), values[1], values[2])
        # Without this, LLVM turns a select in a loop back into a branch.
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return None if result is None else (result(condition, result, result), emit)


@primitive(bits.rarely)
def _rarely(condition: Any) -> Plan:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        holds = context.is_true(builder, condition, values[0])
        kind = ir.FunctionType(holds.type, [holds.type, holds.type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1"), [holds, holds.type(0)]
        )

    return types.boolean(condition), emit


@primitive(bits.mix)
def _mix(position: Any) -> Plan:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word = builder.mul(values[0], WORD(bits.GOLDEN_GAMMA))
        for shift, factor in bits.MIX_STEPS:
            word = builder.mul(builder.xor(word, builder.lshr(word, WORD(shift))), WORD(factor))
        word = builder.xor(word, builder.lshr(word, WORD(bits.MIX_LAST_SHIFT)))
        return builder.lshr(word, WORD(bits.WORD_BITS - bits.RANDOM_BITS))

    return types.int64(types.int64), emit


@primitive(call_bot)
def _call_bot(address: Any, table: Any, parameters: Any) -> Plan:
    # numba's own calling convention, since a C callback would swallow the bot's exception and return 0.
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, arg_types = context.call_conv, (table, types.int64)
        bot = builder.inttoptr(values[0], convention.get_function_type(types.int64, arg_types).as_pointer())
        status, code = convention.call_function(builder, bot, types.int64, arg_types, values[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return code

    return types.int64(types.int64, table, types.int64), emit


@primitive(read_clock)
def _read_clock(address: Any) -> Plan:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.call(builder.inttoptr(values[0], ir.FunctionType(WORD, []).as_pointer()), [])

    return types.int64(types.int64), emit
