"""`core.memory.scratch` in the engine's compiled code: room for a struct on the stack."""

import ctypes
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.datamodel import models
from numba.core.imputils import lower_constant
from numba.extending import register_model, typeof_impl

from chickensim.compiler.backend.extending import Plan, primitive
from chickensim.compiler.backend.masks import WORD
from chickensim.compiler.backend.structs import POINTER, StructType
from chickensim.core import memory
from chickensim.core.structs import Struct


class StructClassType(types.Dummy):
    def __init__(self, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(f"class {struct.__name__}")


register_model(StructClassType)(models.OpaqueModel)
lower_constant(StructClassType)(lambda context, *_: context.get_dummy_value())


@typeof_impl.register(type(Struct))
def _type_of_class(cls: type, context: Any) -> StructClassType | None:
    return StructClassType(cls) if issubclass(cls, Struct) else None


@primitive(memory.scratch)
def _scratch(cls: StructClassType, like: StructType) -> Plan:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Not cgutils.alloca_once, which fills the room with zeros.
        with builder.goto_entry_block():
            room = builder.alloca(ir.ArrayType(WORD, -(-ctypes.sizeof(cls.struct) // 8)))
        return builder.bitcast(room, POINTER)

    return StructType(cls.struct, like.words)(cls, like), emit
