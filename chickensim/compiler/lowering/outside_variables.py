"""Variables that belong to no call: globals, the attributes of classes and functions, and the cells of old closures.

Each is read as a constant, unless some line assigns it. It is then a cell in the image.
"""

from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.frontend.source import MISSING, contents_of
from chickensim.compiler.lowering import memory
from chickensim.compiler.lowering.builder import Builder
from chickensim.compiler.lowering.constants import static_cell
from chickensim.compiler.lowering.program import Unsupported
from chickensim.compiler.lowering.types import Operand

# What holds such a variable: a namespace, a class or a cell.
Holder = dict[str, Any] | type | CellType


def holder_of_name(function: FunctionType, name: str) -> Holder:
    free = function.__code__.co_freevars
    return function.__closure__[free.index(name)] if name in free and function.__closure__ else function.__globals__


def holder_of_attribute(owner: object, name: str) -> Holder | None:
    """None unless the owner is a module, a function or a class of the author's."""
    if not isinstance(owner, ModuleType | FunctionType | type) or not is_authored(owner) or name.endswith("__"):
        return None
    if isinstance(owner, type):
        return next((base for base in owner.__mro__ if name in vars(base)), None)
    return vars(owner)


def cell_of(builder: Builder, holder: Holder | None, name: str) -> Operand | None:
    """The variable's cell, if any line is known to assign it."""
    if holder is None or (id(holder), name) not in builder.program.thawed:
        return None
    if isinstance(holder, CellType):
        return static_cell(builder, (id(holder), name), contents_of(holder))
    namespace = vars(holder) if isinstance(holder, type) else holder
    return static_cell(builder, (id(holder), name), namespace.get(name, MISSING))


def read(builder: Builder, holder: Holder | None, name: str, as_constant: Callable[[], Operand]) -> Operand:
    cell = cell_of(builder, holder, name)
    return read_cell(builder, cell, name) if cell else as_constant()


def assign(builder: Builder, holder: Holder, name: str, value: Operand) -> None:
    if cell := cell_of(builder, holder, name):
        memory.write_field(builder, cell, "content", value)
    else:
        builder.program.thaw(holder, (id(holder), name))


def read_cell(builder: Builder, cell: Operand, name: str) -> Operand:
    unassigned = f"'{name}' is read before it is assigned"
    kind = memory.field_type(builder, cell.type, "content")
    if kind is None:
        raise Unsupported(unassigned)
    builder.guard(memory.has_field(builder, cell, "content").parts[0], unassigned)
    return memory.read_field(builder, cell, "content", kind)
