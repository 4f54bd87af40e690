"""The instructions for the primitives that reach the move at hand: the table, the parameters and the seat's memory."""

from collections.abc import Iterator

from chickensim.bot import draws
from chickensim.compiler.lowering import memory
from chickensim.compiler.lowering.attributes import parameter
from chickensim.compiler.lowering.builder import Builder, aggregate
from chickensim.compiler.lowering.calls import intrinsic, known_value
from chickensim.compiler.lowering.constants import constant, static_cell
from chickensim.compiler.lowering.functions import Keywords
from chickensim.compiler.lowering.statics import FIRST_IMAGE, IMAGE
from chickensim.compiler.lowering.subscripts import ssa_index
from chickensim.compiler.lowering.types import (
    INT,
    NONE,
    NUMBERS,
    Aggregate,
    Operand,
    Record,
    StructPointer,
    Type,
    known,
    members_of,
    scalar_class,
)
from chickensim.compiler.runtime import primitives
from chickensim.engine.table import Table

_MOVE_CELL_BYTES = 256


def _as_number(builder: Builder, pointer: str) -> Operand:
    return Operand(INT, (builder.emit(f"ptrtoint ptr {pointer} to i64"),))


def _as_pointer(builder: Builder, address: Operand) -> str:
    return builder.emit(f"inttoptr i64 {ssa_index(builder, address)} to ptr")


intrinsic(primitives.the_bot)(lambda builder: constant(builder, builder.program.capture.choose))
intrinsic(primitives.the_address)(lambda builder: parameter(builder, -1, int))
intrinsic(primitives.remembers)(lambda builder: known(builder.program.remembers))
intrinsic(primitives.the_image)(lambda builder: _as_number(builder, IMAGE))
intrinsic(primitives.the_first_image)(lambda builder: _as_number(builder, FIRST_IMAGE))


@intrinsic(draws.asked_table)
def _asked_table(builder: Builder) -> Operand:
    return Operand(StructPointer(Table), (memory.read_context(builder, "table"),))


@intrinsic(primitives.the_parameters)
def _the_parameters(builder: Builder) -> Operand:
    classes = builder.program.parameter_classes
    return aggregate(Keywords(tuple(classes)), [parameter(builder, *pair) for pair in enumerate(classes.values())])


@intrinsic(primitives.set_parameter_fields)
def _set_parameter_fields(builder: Builder) -> Operand:
    program, capture = builder.program, builder.program.capture
    if id(capture.instance) in program.thawed:
        for name, value in capture.instance_fields.items():
            number = parameter(builder, program.parameter_indices[name], type(value))
            memory.write_field(builder, constant(builder, capture.instance), name, number)
    return NONE


@intrinsic(primitives.context)
def _context(builder: Builder, field: Operand) -> Operand:
    return _as_number(builder, memory.read_context(builder, known_value(field.type)))


@intrinsic(primitives.set_context)
def _set_context(builder: Builder, field: Operand, address: Operand) -> Operand:
    memory.write_context(builder, known_value(field.type), _as_pointer(builder, address))
    return NONE


@intrinsic(primitives.allocate)
def _allocate(builder: Builder, size: Operand) -> Operand:
    return _as_number(builder, memory.allocate(builder, ssa_index(builder, size)))


@intrinsic(primitives.c_realloc)
def _c_realloc(builder: Builder, block: Operand, size: Operand) -> Operand:
    arguments = f"ptr {_as_pointer(builder, block)}, i64 {ssa_index(builder, size)}"
    return _as_number(builder, builder.emit(f"call ptr @realloc({arguments})"))


@intrinsic(primitives.c_free)
def _c_free(builder: Builder, block: Operand) -> Operand:
    builder.emit_void(f"call void @free(ptr {_as_pointer(builder, block)})")
    return NONE


@intrinsic(primitives.fence)
def _fence(builder: Builder) -> Operand:
    memory.fence(builder)
    return NONE


@intrinsic(primitives.cell_for)
def _cell_for(builder: Builder, owner: Operand) -> Operand:
    if builder.program.remembers:
        return static_cell(builder, owner.type)
    offset = _MOVE_CELL_BYTES * builder.program.move_cells[owner.type]
    builder.program.move_cell_bytes = _MOVE_CELL_BYTES * len(builder.program.move_cells)
    address = builder.emit(f"getelementptr i8, ptr {memory.read_context(builder, 'cells')}, i64 {offset}")
    return Operand(Record(primitives.MoveCell, owner.type, False), (address,))


@intrinsic(primitives.note_cache_key)
def _note_cache_key(builder: Builder, cache: Operand, key: Operand) -> Operand:
    seen = builder.program.memo.setdefault(("numbers in keys", cache.type), {})
    if any(seen.setdefault(place, cls) is not cls for place, cls in _numbers_in(key.type, ())):
        builder.program.needs_memory()
    return NONE


def _numbers_in(kind: Type, place: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], type | None]]:
    """The class of each number in a value, with the indices that lead to it."""
    for member in members_of(kind):
        if scalar_class(member) in NUMBERS:
            yield place, scalar_class(member)
        elif isinstance(member, Aggregate) and member.is_tuple:
            for index, field in enumerate(member.fields):
                yield from _numbers_in(field, (*place, index))
