"""A whole bot as one LLVM module, behind the entry that the engine calls."""

import re
import sys
import warnings
from collections.abc import Hashable
from types import FunctionType
from typing import NamedTuple

import numpy as np

from chickensim.compiler.budget import LINE, PAIR_OF_LINES, Budget
from chickensim.compiler.frontend.capture import Capture
from chickensim.compiler.frontend.origin import Origin
from chickensim.compiler.frontend.scopes import scope_of
from chickensim.compiler.lowering import entry_intrinsics, intrinsics, strings, vectors  # noqa: F401 (to define them)
from chickensim.compiler.lowering.functions import returned_layout
from chickensim.compiler.lowering.inlining import Inlining
from chickensim.compiler.lowering.memory import CONTEXT_FIELDS, OUT_OF_ROOM
from chickensim.compiler.lowering.optimizer import attributes_for_length
from chickensim.compiler.lowering.program import Program, Routine, Specialization, reachable
from chickensim.compiler.lowering.statements import lower_function
from chickensim.compiler.lowering.statics import data_of_statics
from chickensim.compiler.runtime import entry
from chickensim.compiler.status import UNCATCHABLE, Obstacle, StatusTable
from chickensim.engine.table import Table

ENTRY = "choose"

# Counting the library's calls too, each of which may stand for two or three of the thousand that Python allows.
MOST_DEPTH = 250
FIRST_ARENA_BYTES = 2**16
MOST_ARENA_BYTES = 2**28

_MOST_ATTEMPTS = 12
_INTERPRETER_DEPTH = 30_000
# LLVM would leave half of a CPU's widest vectors unused.
_ATTRIBUTES = 'nounwind "prefer-vector-width"="512"'


class Module(NamedTuple):
    text: str
    statuses: StatusTable
    remembers: bool


def lower(capture: Capture, parameter_classes: dict[str, type], words: int, start: str, budget: Budget) -> Module:
    """`start` names the function of `runtime.entry` that calls the captured one. Raises Obstacle."""
    program, root = _thaw_and_infer(capture, parameter_classes, words, getattr(entry, start), budget)
    too_deep, out_of_room = (program.reasons[reason, None] for reason in ("its calls go too deep", OUT_OF_ROOM))
    statuses = StatusTable(
        [location or (0, 0) for location in program.locations], [reason for reason, _ in program.reasons]
    )
    specializations = list(reachable(root))
    choosing = next((each for each in specializations if each.routine.function is entry.choose), root)
    if choosing.result.type is None:
        source, line, reason = statuses.explain(choosing.certain_failure)
        raise Obstacle(source, line, reason or "it never returns a move")
    if len(program.reasons) > UNCATCHABLE:
        raise Obstacle(0, 0, "it is too large to compile")

    recursive = {
        specialization
        for specialization in specializations
        if any(specialization in reachable(callee) for callee in set(specialization.callees))
    }
    inlining = Inlining(recursive)
    called = {root}.union(*({*each.callees} - {*inlining.inlined_in(each)} for each in specializations))
    budget.spend(LINE, sum(map(inlining.size, called)))
    budget.spend(PAIR_OF_LINES, sum(len(each.lines) ** 2 for each in specializations))
    functions = [_definition(each, each in recursive, inlining, too_deep) for each in specializations]
    # Tables of text come last, since writing the other data can add to them.
    data = data_of_statics(program)
    tables = [name for name in program.globals if name.startswith(strings.PREFIX)]
    data += _data(program, [name for name in program.globals if name not in tables])
    strings.complete_table(program)
    data += _data(program, tables)
    layouts = [layout.definition() for layout in program.layouts.values()]
    metadata = [f"!{number} = {content}" for content, number in program.metadata_nodes.items()]
    code = "\n".join([*functions, _entry(program, root, out_of_room)])
    return Module("\n".join([*layouts, *data, code, *_declarations(code), *metadata]), statuses, program.remembers)


def _data(program: Program, names: list[str]) -> list[str]:
    return [line() if callable(line) else line for line in map(program.globals.__getitem__, names)]


def _thaw_and_infer(
    capture: Capture, parameter_classes: dict[str, type], words: int, start: FunctionType, budget: Budget
) -> tuple[Program, Specialization]:
    """Lower the bot again and again, until it writes to nothing that it has taken for a constant."""
    needs_memory = isinstance(capture.choose, type) or hasattr(capture.instance, "round_over")
    thawed: dict[Hashable, object] = {id(capture): capture} if needs_memory else {}
    for _ in range(_MOST_ATTEMPTS):
        program = Program(capture, parameter_classes, words, thawed, lower_function, budget)
        root = _infer_types(program, start)
        if not program.to_thaw:
            return program, root
        thawed = thawed | program.to_thaw
    raise Obstacle(0, 0, "what it remembers is too tangled to compile")


def _infer_types(program: Program, start: FunctionType) -> Specialization:
    scope, limit = scope_of(start), sys.getrecursionlimit()
    assert scope, "chickensim was installed without its source"
    # The interpreter goes through dozens of its own calls for each of the bot's.
    sys.setrecursionlimit(max(limit, _INTERPRETER_DEPTH))
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            root = program.specialization(Routine(scope, start, Origin.RUNTIME), (), ())
            program.solve(root)
    except RecursionError:
        raise Obstacle(0, 0, "its calls make new types without end") from None
    finally:
        sys.setrecursionlimit(limit)
    return root


def _definition(specialization: Specialization, is_recursive: bool, inlining: Inlining, too_deep: int) -> str:
    parts = (part for kind in specialization.types for part in kind.parts)
    arguments = [f"{part} %argument{number}" for number, part in enumerate(parts)]
    parameters = ", ".join(
        ["ptr %context", "i32 %depth", *(["ptr %frame"] if specialization.routine.scope.is_generator else arguments)]
    )
    attributes = f"{inlining.attribute(specialization)} {attributes_for_length(len(specialization.lines))}"
    layout, (first, *lines) = returned_layout(specialization), specialization.lines
    if names := {each.name for each in inlining.crowded_out_of(specialization)}:
        lines = [f"{line} noinline" if names.intersection(re.findall('@".*"', line)) else line for line in lines]
    start = [first, "%deeper = add i32 %depth, 1"]
    if is_recursive:
        start += [line for line in lines if " = alloca " in line]
        lines = [line for line in lines if " = alloca " not in line]
        start += [
            f"%is_shallow = icmp ult i32 %depth, {MOST_DEPTH}",
            "br i1 %is_shallow, label %shallow, label %deep",
            "deep:",
            f"%refused = insertvalue {layout} zeroinitializer, i64 {too_deep}, 0",
            f"ret {layout} %refused",
            "shallow:",
        ]
    return "\n".join(
        [
            f"define internal {layout} {specialization.name}({parameters}) {_ATTRIBUTES} {attributes} {{",
            *start,
            *lines,
            "}",
        ]
    )


def _declarations(code: str) -> list[str]:
    """Those of LLVM's own functions that the code calls."""
    found = {}
    for result, name, arguments in re.findall(r"call (\w+|\{i64, i1\}) (@llvm\.[\w.]+)\((.*)\)", code):
        found[name] = f"declare {result} {name}({', '.join(each.rsplit(' ', 1)[0] for each in arguments.split(', '))})"
    return list(found.values())


def _entry(program: Program, root: Specialization, out_of_room: int) -> str:
    """In numba's calling convention. A move that runs out of room is asked again, in a larger arena.

    The first arena lies on the stack, since `malloc` and `free` would be a large part of a short move. The image
    is in one place, so threads take turns at a bot that remembers.
    """

    def set_context(field: str, pointer: str) -> str:
        address = f"%{field}_address = getelementptr ptr, ptr %context, i64 {CONTEXT_FIELDS.index(field)}"
        return f"{address}\n  store ptr {pointer}, ptr %{field}_address"

    layout = returned_layout(root)
    code = f"extractvalue {layout} %returned, 1" if root.result.type.parts else f"add i64 0, {root.result.type.value}"  # type: ignore[union-attr]
    lock = "atomicrmw xchg ptr @is_running, i8 1 acquire" if program.remembers else "add i8 0, 0"
    unlock = "store atomic i8 0, ptr @is_running release, align 1" * program.remembers
    return f"""
@arena_bytes = internal global i64 {FIRST_ARENA_BYTES}
@is_running = internal global i8 0
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)

define i32 @{ENTRY}(ptr %result, ptr %exception, ptr %table, i64 %parameters_word) {_ATTRIBUTES} {{
start:
  %context = alloca [{len(CONTEXT_FIELDS)} x ptr]
  %cells = alloca [{program.move_cell_bytes} x i8], align 16
  %on_stack = alloca [{FIRST_ARENA_BYTES if root.allocates else 0} x i8], align 64
  %parameters = inttoptr i64 %parameters_word to ptr
  %seat_address = getelementptr i8, ptr %table, i64 {Table.offsets["seat"]}
  %seat = load i32, ptr %seat_address
  %streams = getelementptr i8, ptr %table, i64 {Table.offsets["streams"]}
  %stream = getelementptr i64, ptr %streams, i32 %seat
  %position = load i64, ptr %stream
  {set_context("state", "%result")}
  br label %wait
wait:
  %was_running = {lock}
  %is_free = icmp eq i8 %was_running, 0
  br i1 %is_free, label %prepare, label %wait
prepare:
  %size = load i64, ptr @arena_bytes
  %has_grown = {f"icmp ugt i64 %size, {FIRST_ARENA_BYTES}" if root.allocates else "and i1 false, false"}
  br i1 %has_grown, label %allocate, label %run
allocate:
  %allocated = call ptr @malloc(i64 %size)
  br label %run
run:
  %on_heap = phi ptr [null, %prepare], [%allocated, %allocate]
  %arena = phi ptr [%on_stack, %prepare], [%allocated, %allocate]
  %is_refused = icmp eq ptr %arena, null
  %room = select i1 %is_refused, i64 0, i64 %size
  %end = getelementptr i8, ptr %arena, i64 %room
  %rounded_up = getelementptr i8, ptr %arena, i64 63
  %aligned = call ptr @llvm.ptrmask.p0.i64(ptr %rounded_up, i64 -64)
  {set_context("top", "%aligned")}
  {set_context("limit", "%end")}
  {set_context("oldest_written", "%end")}
  {set_context("table", "%table")}
  {set_context("parameters", "%parameters")}
  {set_context("cells", "%cells")}
  call void @llvm.memset.p0.i64(ptr %cells, i8 0, i64 {program.move_cell_bytes}, i1 false)
  %returned = call {layout} {root.name}(ptr %context, i32 0)
  call void @free(ptr %on_heap)
  %status = extractvalue {layout} %returned, 0
  %has_move = icmp eq i64 %status, 0
  br i1 %has_move, label %answer, label %undo
answer:
  %code = {code}
  store i64 %code, ptr %result
  {unlock}
  ret i32 0
undo:
  store i64 %position, ptr %stream
  %reason = and i64 %status, {UNCATCHABLE - 1}
  %is_out_of_room = icmp eq i64 %reason, {out_of_room}
  %can_grow = icmp ult i64 %size, {MOST_ARENA_BYTES if root.allocates else 0}
  %tries_again = and i1 %is_out_of_room, %can_grow
  br i1 %tries_again, label %grow, label %hand_back
grow:
  %larger = mul i64 %size, 4
  store i64 %larger, ptr @arena_bytes
  br label %prepare
hand_back:
  %negative = sub i64 0, %status
  store i64 %negative, ptr %result
  %state = load ptr, ptr %state_address
  store i64 %negative, ptr %state
  {unlock}
  ret i32 0
}}"""
