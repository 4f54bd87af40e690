"""The values that a bot reads from outside its functions, as compiled values.

An object that is named is a `Const`, so its fields and methods are known while compiling. The objects within a large
container would make too many types that way, so they become records in the program's data, with one type among them.
So does an object that the bot changes, which is said to be thawed.
"""

import collections
import enum
from collections.abc import Callable, Hashable
from types import BuiltinMethodType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from chickensim.compiler.frontend.capture import unwrapped
from chickensim.compiler.frontend.origin import Origin, is_authored, origin_of
from chickensim.compiler.frontend.source import MISSING, fields_of
from chickensim.compiler.lowering import memory
from chickensim.compiler.lowering.builder import Builder, aggregate, typed, zero
from chickensim.compiler.lowering.program import Static
from chickensim.compiler.lowering.types import (
    NUMBERS,
    Buffer,
    Items,
    Mask,
    Opaque,
    Operand,
    Record,
    Type,
    known,
    ranked,
    widened,
)
from chickensim.compiler.runtime import mirrors
from chickensim.compiler.runtime.arrays import Array
from chickensim.compiler.runtime.primitives import Cell, Method, Storage
from chickensim.compiler.runtime.ranges import Range
from chickensim.compiler.runtime.shapes import BY_ROWS, STATIC, TRANSPOSED, UNSURE, array_kind
from chickensim.compiler.status import Obstacle
from chickensim.core.bits import MOST_WORDS
from chickensim.core.values import Value
from chickensim.tiles import Move, Tile, TileSet

LONGEST_FIXED_TUPLE = 32
_MOST_NAMED_ITEMS = 8
_CONTAINERS = (list, dict, set, frozenset, collections.Counter, collections.defaultdict, collections.deque)


def constant(builder: Builder, value: Any, group: Hashable = None) -> Operand:
    """A Python object as a compiled value.

    `group` is the allocation site that an object shares with its neighbours in a large container. For a container's
    storage, it is the type of that container and the name of its field.
    """
    if type(value) in NUMBERS or type(value) is str or value is None:
        return known(value)
    key = ("constant", id(value))
    if key not in builder.program.memo:
        # The value is kept, so that nothing else comes to have its id.
        builder.program.memo[key] = _new_constant(builder, value, group), value
    return builder.program.memo[key][0]


def original_of(builder: Builder, mirror: object) -> Any:
    """The author's container for which one of the runtime's stands, if it is one."""
    return builder.program.memo.get(("original", id(mirror)))


def _new_constant(builder: Builder, value: Any, group: Any) -> Operand:
    cls, is_thawed = type(value), id(value) in builder.program.thawed
    if cls is tuple and len(value) > LONGEST_FIXED_TUPLE:
        return constant(builder, mirrors.mirror_of(value), group)
    if cls is tuple or (isinstance(value, tuple) and hasattr(cls, "_fields") and not hasattr(value, "__dict__")):
        return aggregate(cls, [constant(builder, item, group and (group, at)) for at, item in enumerate(value)])
    if cls is TileSet:
        return aggregate(cls, [Operand(Mask(MOST_WORDS), (str(value._mask),))])
    if cls in (Tile, Move) or (isinstance(value, Value) and origin_of(cls) is Origin.RUNTIME):
        return aggregate(cls, [constant(builder, getattr(value, name), group) for name in cls.__slots__])
    if cls is range and max(abs(value.start), abs(value.stop), abs(value.step)) < 2**61:
        return aggregate(Range, map(known, (value.start, value.stop, value.step)))
    if cls is MethodType and is_authored(value.__func__):
        return aggregate(Method, [constant(builder, value.__func__), constant(builder, value.__self__)])
    if cls is BuiltinMethodType and type(value.__self__) in _CONTAINERS:
        owner = constant(builder, value.__self__)
        method = getattr(getattr(owner.type, "cls", type(getattr(owner.type, "value", None))), value.__name__, None)
        return aggregate(Method, [known(method), owner]) if isinstance(method, FunctionType) else known(value)
    if cls is np.ndarray:
        return _array(builder, value)
    if cls is Storage:
        return _items(builder, value, Items(*group))
    # A dict, say, is built again as the runtime's Dict, in plain Python. That one's fields become the data.
    if cls in _CONTAINERS or mirrors.is_wrapper(value):
        mirror = mirrors.mirror_of(value)
        if mirror is None:
            return Operand(Opaque(cls))
        if cls in _CONTAINERS and (group or is_thawed):
            return _instance(builder, mirror, group or id(value), value)
        builder.program.memo["original", id(mirror)] = value
        return constant(builder, mirror)
    if is_plain_instance(value) and (is_thawed or (group and value is not builder.program.capture.instance)):
        return _instance(builder, value, group, value)
    return known(unwrapped(value))


def is_plain_instance(value: object) -> bool:
    """Whether all that an object holds is in its fields."""
    return not isinstance(value, enum.Enum | type) and has_only_fields(type(value))


def has_only_fields(cls: type) -> bool:
    harmless = ("object", "ABC", "Generic", "Protocol", "Value")
    is_own = [origin_of(base) in (Origin.AUTHOR, Origin.RUNTIME) for base in cls.__mro__]
    bases_fit = all(own or base.__name__ in harmless for own, base in zip(is_own, cls.__mro__, strict=True))
    return cls is SimpleNamespace or (is_own[0] and bases_fit)


def static_cell(builder: Builder, key: Hashable, content: object = MISSING) -> Operand:
    """A cell in the image, with what it holds when a game begins."""
    if ("cell", key) not in builder.program.memo:
        cell = Cell()
        if content is not MISSING:
            cell.content = content
        builder.program.memo["cell", key] = _instance(builder, cell, None, cell)
    return builder.program.memo["cell", key]


def _static(builder: Builder, kind: Type, definition: Callable[[], tuple[str, str]], alignment: int = 16) -> Operand:
    name = f"@static{len(builder.program.statics)}"
    builder.program.statics[name] = Static(kind, definition, alignment)
    return Operand(kind, (name,))


def data_line(name: str, content: bytes) -> str:
    return f"{name} = private unnamed_addr constant {' '.join(_as_data(content))}, align 64"


def _as_data(content: bytes) -> tuple[str, str]:
    escaped = "\\" + content.hex("\\") if content else ""
    return f"[{len(content)} x i8]", f'c"{escaped}"'


def _array(builder: Builder, array: np.ndarray) -> Operand:
    """An array whose elements are in the program's data. It keeps NumPy's strides, which decide the order of a sum."""
    cls, program = array.dtype.type, builder.program
    if cls not in NUMBERS or not array.ndim or not array.dtype.isnative:
        return Operand(Opaque(np.ndarray))
    site = id(array) if id(np.ndarray) in program.thawed else STATIC
    order = BY_ROWS if array.flags.c_contiguous else TRANSPOSED if array.flags.f_contiguous else UNSURE
    arrays = program.memo.setdefault("arrays", [])
    arrays.append(array)

    def definition() -> tuple[str, str]:
        if Buffer(cls, site) in program.written:
            if sum(np.may_share_memory(array, other) for other in arrays) > 1 or order == UNSURE:
                raise Obstacle(0, 0, "it changes an array that shares its memory with another. Keep only the whole one")
            if not array.flags.writeable:
                raise Obstacle(0, 0, "it changes an array that is read-only")
        return _as_data(array.tobytes("F" if order == TRANSPOSED else "C"))

    kind = array_kind(cls, array.ndim, order != TRANSPOSED, order, site)
    steps = [] if kind.is_dense else [stride // array.itemsize for stride in array.strides]
    shape, strides = aggregate(tuple, map(known, array.shape)), aggregate(tuple, map(known, steps))
    return aggregate(Array, [known(kind), _static(builder, Buffer(cls, site), definition, 64), shape, strides])


def _items(builder: Builder, storage: Storage, kind: Items) -> Operand:
    # The items of a short list each keep a type of their own. Those of a long one form a group, with one type.
    inner = ("within", kind) if isinstance(kind.owner, Record) or len(storage) > _MOST_NAMED_ITEMS else None
    items = [None if item is Storage.EMPTY else constant(builder, item, inner) for item in storage]
    variable = builder.program.inferred[kind]
    for item_type in dict.fromkeys(item.type for item in items if item):
        variable.widen(widened(item_type))

    def definition() -> tuple[str, str]:
        layout = memory.item_layout(variable.type)
        rows = (
            f"{{{', '.join(typed(builder.convert(item, variable.type)))}}}" if item else "zeroinitializer"
            for item in items
        )
        return f"[{len(items)} x {layout}]", f"[{', '.join(f'{layout} {row}' for row in rows)}]"

    return _static(builder, kind, definition)


def _instance(builder: Builder, instance: object, group: Hashable, original: object) -> Operand:
    """An instance as a record in the program's data. If it is in no group, nor are the values in its fields."""
    kind, fields = Record(type(instance), group or id(instance), True), dict[str, Operand]()
    record = _static(builder, kind, lambda: _record_definition(builder, kind, fields))
    # Before its fields, which may lead back to it.
    builder.program.memo["constant", id(original)] = record, original
    for label, value in fields_of(instance).items():
        fields[label] = constant(builder, value, (kind, label) if group else None)
        memory.widen_field(builder, kind, label, fields[label].type)
    return record


def _record_definition(builder: Builder, kind: Record, fields: dict[str, Operand]) -> tuple[str, str]:
    layout = builder.program.layout(kind)
    contents: dict[Any, str] = {(memory.presence_label(label), "i1", 0): "true" for label in fields}
    for label, value in fields.items():
        stored, names = builder.convert(value, builder.program.inferred[kind, label].type)
        contents |= {(label, *index): name for index, name in zip(ranked(stored.parts), names, strict=True)}
    return layout.name, f"{{{', '.join(f'{key[1]} {contents.get(key) or zero(key[1])}' for key in layout.fields)}}}"
