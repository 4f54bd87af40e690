"""The values that a bot reads from outside its functions, as compiled values.

An object that is named is a `Const`, so its fields and methods are known while compiling. The objects within a large
container would make too many types that way, so they become records in the program's data, with one type among them.
So does an object that the bot changes, which is said to be thawed.
"""

import collections
import enum
import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from types import BuiltinMethodType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from chickensim.compiler.budget import DATUM, STATIC_OBJECT
from chickensim.compiler.frontend.capture import unwrapped
from chickensim.compiler.frontend.origin import Origin, is_authored, origin_of
from chickensim.compiler.frontend.source import MISSING, fields_of
from chickensim.compiler.lowering import memory
from chickensim.compiler.lowering.builder import Builder, aggregate, typed, zero
from chickensim.compiler.lowering.program import Static, Unsupported
from chickensim.compiler.lowering.types import (
    NONE,
    NUMBERS,
    Buffer,
    Items,
    Mask,
    Opaque,
    Operand,
    Record,
    Scalar,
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

# A constant that is on its way into the program's data: the type and parts of an Operand, none of them a known number.
Datum = tuple[Any, tuple[str, ...]]
_NOTHING: Datum = (None, ())  # in a container's spare room, or for a field that an instance lacks


def constant(builder: Builder, value: Any, group: Hashable = None) -> Operand:
    """A Python object as a compiled value.

    `group` is the allocation site that an object shares with its neighbours in a large container. For a container's
    storage, it is the type of that container and the name of its field.
    """
    if type(value) in NUMBERS or type(value) is str or value is None:
        return known(value)
    if id(value) not in builder.program.constants:
        builder.program.constants[id(value)] = _new_constant(builder, value, group), value
    return builder.program.constants[id(value)][0]


def original_of(builder: Builder, mirror: object) -> Any:
    """The author's container for which one of the runtime's stands, if it is one."""
    return builder.program.memo.get(("original", id(mirror)))


def _new_constant(builder: Builder, value: Any, group: Any) -> Operand:
    cls, is_thawed = type(value), id(value) in builder.program.thawed
    if _is_fixed_tuple(value):
        return aggregate(cls, [constant(builder, item, group and (group, at)) for at, item in enumerate(value)])
    if cls is tuple:
        return constant(builder, mirrors.mirror_of(value, builder.program.budget), group)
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
        return _items(builder, [value], Items(*group))[0]
    # A dict, say, is built again as the runtime's Dict, in plain Python. That one's fields become the data.
    if cls in _CONTAINERS or mirrors.is_wrapper(value):
        mirror = mirrors.mirror_of(value, builder.program.budget)
        if mirror is None:
            return Operand(Opaque(cls))
        if cls in _CONTAINERS and (group or is_thawed):
            return _records(builder, [mirror], group or id(value), [value])[0]
        builder.program.memo["original", id(mirror)] = value
        return constant(builder, mirror)
    if is_plain_instance(value) and (is_thawed or (group and value is not builder.program.capture.instance)):
        return _records(builder, [value], group, [value])[0]
    return known(unwrapped(value))


def _is_fixed_tuple(value: object) -> bool:
    if type(value) is tuple:
        return len(value) <= LONGEST_FIXED_TUPLE
    return isinstance(value, tuple) and hasattr(type(value), "_fields") and not hasattr(value, "__dict__")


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
        builder.program.memo["cell", key] = _records(builder, [cell], None, [cell])[0]
    return builder.program.memo["cell", key]


def _static(builder: Builder, kind: Type, definition: Callable[[], tuple[str, str]], alignment: int = 16) -> Operand:
    builder.program.budget.spend(STATIC_OBJECT)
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


def _data_of(builder: Builder, values: Sequence[Any], group: Any) -> list[Datum]:
    """As `constant`, for the many values that go in one column: the items of some lists, or one field of some records.

    A table may hold millions of values, so those of one class are dealt with together, and what they hold in turn is a
    column too. A hundred thousand lists thus become two arrays: one of their records, and one of all their items.
    """
    builder.program.budget.spend(DATUM, len(values))
    by_class, seen = collections.defaultdict(list), builder.program.constants
    for value in dict(zip(map(id, values), values, strict=True)).values():
        by_class[type(value), type(value) is tuple and len(value)].append(value)
    made: dict[int, Datum] = {}
    for alike in by_class.values():
        # An object has one address, however many ways lead to it.
        made |= {id(value): _as_datum(builder, seen[id(value)][0]) for value in alike if id(value) in seen}
        if new := [value for value in alike if id(value) not in seen]:
            made.update(zip(map(id, new), _data_of_one_class(builder, new, group), strict=True))
    return list(map(made.__getitem__, map(id, values)))


def _data_of_one_class(builder: Builder, values: list[Any], group: Any) -> Iterable[Datum]:
    """The common kinds in bulk, each just as `_new_constant` would have it, and any other one by one."""
    first, cls = values[0], type(values[0])
    if cls in (*NUMBERS, str) and (cls is not int or (min(values) >= -(2**63) and max(values) < 2**63)):
        kind = Scalar(cls)
        return [(kind, (builder.literal(value, kind.parts[0]),)) for value in values]
    if group and _is_fixed_tuple(first) and len(first) > 0:
        columns = [_data_of(builder, column, (group, at)) for at, column in enumerate(zip(*values, strict=True))]
        tuple_of = functools.cache(lambda *kinds: aggregate(cls, map(_with_blanks, kinds)).type)
        rows = (zip(*row, strict=True) for row in zip(*columns, strict=True))
        return [(tuple_of(*kinds), sum(parts, ())) for kinds, parts in rows]
    if group and cls is Storage:
        return _items(builder, values, Items(*group))
    if group and cls in _CONTAINERS:
        stand_ins = [mirrors.mirror_of(value, builder.program.budget) for value in values]
        if all(each is not None for each in stand_ins):
            return _records(builder, stand_ins, group, values)
    if group and is_plain_instance(first) and not issubclass(cls, Value | type(builder.program.capture.instance)):
        return _records(builder, values, group, values)
    return [_NOTHING if one is Storage.EMPTY else _as_datum(builder, constant(builder, one, group)) for one in values]


def _as_datum(builder: Builder, value: Operand) -> Datum:
    return builder.convert(value, widened(value.type))


def _with_blanks(kind: Type) -> Operand:
    """A value whose parts are left for `str.format` to fill in."""
    return Operand(kind, tuple(f"{{{index}}}" for index in range(len(kind.parts))))


def _converted(builder: Builder, column: list[Datum], kind: Any, spell: Callable[[Operand], str]) -> Iterator[str]:
    """The text of each datum as a value of a wider type. `spell` makes one format string for each type."""
    zeros = Operand(kind, tuple(map(zero, kind.parts)))
    forms = {each: spell(builder.convert(_with_blanks(each), kind) if each else zeros) for each in _types(column)}
    return (forms[each].format(*parts) for each, parts in column)


def _types(column: list[Datum]) -> Iterable[Any]:
    return dict.fromkeys(kind for kind, _ in column)


def _elements(builder: Builder, array: Operand, indices: Iterable[int]) -> list[Operand]:
    """Pointers into a static array. The size of an element is not known yet, so LLVM is left to work them out."""
    (name,), element = array.parts, builder.program.layout(array.type).name
    start = f"getelementptr inbounds ({element}, ptr {name}, i64"
    return [Operand(array.type, (f"{start} {index})" if index else name,)) for index in indices]


def _items(builder: Builder, storages: list[Storage], kind: Items) -> list[Operand]:
    """The storage of some containers, end to end in one array."""
    values, variable = list(itertools.chain.from_iterable(storages)), builder.program.inferred[kind]
    # The items of a short list each keep a type of their own. Those of a long one form a group, with one type.
    inner = ("within", kind) if isinstance(kind.owner, Record) or len(values) > _MOST_NAMED_ITEMS else None
    items = _data_of(builder, values, inner)
    for item_type in filter(None, _types(items)):
        variable.widen(item_type)

    def definition() -> tuple[str, str]:
        final, layout = variable.type or NONE.type, builder.program.layout(kind)
        layout.indices("item", final.parts)
        # LLVM reads an array of bare numbers several times as fast as one of structs.
        is_bare = len(final.parts) == 1
        element, before, after = (final.parts[0], "", "") if is_bare else (layout.name, layout.name + " {{", "}}")
        rows = _converted(builder, items, final, lambda item: before + ", ".join(typed(item)) + after)
        return f"[{len(items)} x {element}]", f"[{', '.join(rows)}]"

    starts = itertools.accumulate(map(len, storages[:-1]), initial=0)
    return _elements(builder, _static(builder, kind, definition), starts)


def _records(builder: Builder, instances: list[Any], group: Hashable, originals: list[Any]) -> list[Operand]:
    """Instances of one class as an array of records. With no group there is only one, and its fields are in none."""
    program, columns = builder.program, dict[str, list[Datum]]()
    kind = Record(type(instances[0]), group or id(instances[0]), True)
    array = _static(builder, kind, lambda: _records_definition(builder, kind, columns, count))
    records = _elements(builder, array, range(count := len(instances)))
    # Before their fields, which may lead back to them.
    program.constants.update(zip(map(id, originals), zip(records, originals, strict=True), strict=True))
    fields = list(map(fields_of, instances))
    for label in dict.fromkeys(itertools.chain.from_iterable(fields)):
        values = [each.get(label, Storage.EMPTY) for each in fields]
        try:
            columns[label] = _data_of(builder, values, (kind, label) if group else None)
        except Unsupported as unsupported:
            # A hand-back here would leave the records unfinished, for another line to read.
            raise Obstacle(0, 0, str(unsupported)) from None
        for field_type in filter(None, _types(columns[label])):
            memory.widen_field(builder, kind, label, field_type)
    return records


def _records_definition(builder: Builder, kind: Record, columns: dict[str, list[Datum]], count: int) -> tuple[str, str]:
    layout = builder.program.layout(kind)
    if not layout.fields:
        # No line reads a field, but each record still needs an address of its own.
        layout.indices("padding", ("i8",))
    contents: dict[Hashable, Iterable[str]] = {}
    for label, column in columns.items():
        final: Any = builder.program.inferred[kind, label].type
        contents[memory.presence_label(label), "i1", 0] = ("i1 true" if each else "i1 false" for each, _ in column)
        for at, part in enumerate(ranked(final.parts)):
            contents[label, *part] = _converted(builder, column, final, lambda field: typed(field)[at])  # noqa: B023
    slots = [contents.get(key) or [f"{key[1]} {zero(key[1])}"] * count for key in layout.fields]
    rows = (f"{layout.name} {{{', '.join(row)}}}" for row in zip(*slots, strict=True))
    return f"[{count} x {layout.name}]", f"[{', '.join(rows)}]"
