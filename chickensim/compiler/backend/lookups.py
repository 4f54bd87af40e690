"""The constant tables of `core.bits`."""

import hashlib
import operator
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.datamodel import models
from numba.core.imputils import lower_constant
from numba.extending import register_model, typeof_impl

from chickensim.compiler.backend.extending import Plan, primitive
from chickensim.compiler.backend.masks import WORD, MaskType, resize
from chickensim.core import bits


class LookupType(types.Type):
    """Masks are stored word by word: all the first words, then all the second. A small set's then share cache lines."""

    def __init__(self, item: Any, length: int) -> None:
        self.item, self.length = item, length
        self.stored, self.planes = (WORD, item.words) if isinstance(item, MaskType) else (ir.IntType(8), 1)
        super().__init__(f"Lookup({item} x {length})")


@register_model(LookupType)
class LookupModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lookup: LookupType) -> None:
        super().__init__(manager, lookup, lookup.stored.as_pointer())


typeof_impl.register(bits.Lookup)(lambda table, context: LookupType(types.int64, len(table)))
typeof_impl.register(bits.MaskLookup)(lambda table, context: LookupType(MaskType(bits.MOST_WORDS), len(table)))


@lower_constant(LookupType)
def _constant_table(context: Any, builder: Any, lookup: LookupType, table: tuple[int, ...]) -> Any:
    width = lookup.stored.width
    parts = [item >> plane * width & (1 << width) - 1 for plane in range(lookup.planes) for item in table]
    content = bytearray(b"".join(part.to_bytes(width // 8, "little") for part in parts))
    name = f"lookup.{hashlib.sha256(content).hexdigest()[:16]}"
    if name not in builder.module.globals:
        kind = ir.ArrayType(ir.IntType(8), len(content))
        variable = ir.GlobalVariable(builder.module, kind, name)
        # With this linkage, the functions that read the same table come to share one copy of it.
        variable.linkage, variable.initializer = "linkonce_odr", kind(content)
        variable.global_constant, variable.align = True, 8
    return builder.bitcast(builder.module.globals[name], lookup.stored.as_pointer())


@primitive(operator.getitem, (LookupType, types.Integer))
def _look_up(lookup: Any, index: Any) -> Plan | None:
    if not (isinstance(lookup, LookupType) and isinstance(index, types.Integer)):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = context.get_value_type(lookup.item)
        first, item = builder.gep(values[0], [values[1]]), whole(0)
        for plane in range(lookup.planes):
            part = resize(builder, builder.load(builder.gep(first, [WORD(plane * lookup.length)])), whole)
            item = builder.or_(item, builder.shl(part, whole(plane * lookup.stored.width)))
        return item

    return lookup.item(lookup, types.int64), emit
