"""Writes one LLVM function: its instructions, its branches and merges, and the ways out on failure.

The code is in SSA form from the start. A Python variable is only an entry in a dict, which names the registers that
hold its value on the path at hand. Where paths merge, the variables that differ get a union of their types, and phis.
"""

from __future__ import annotations

import ast
import functools
import operator
import struct
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn

from chickensim.compiler.budget import LOWERING, MERGED_VARIABLE
from chickensim.compiler.frontend.origin import Origin
from chickensim.compiler.lowering.program import NeedsContext, Program, Specialization, Unsupported
from chickensim.compiler.lowering.types import (
    BOOL,
    INT,
    NONE,
    UNBOUND,
    Aggregate,
    Const,
    Operand,
    Type,
    Union,
    fields_in,
    members_of,
    union_of,
)
from chickensim.compiler.status import REASON_BITS

Variables = dict[str, Operand]

_DEEPEST_AGGREGATE = 14
_MOST_PARTS = 1000


class Unreachable(Exception):
    """The path at hand goes no further, since it has returned, jumped or failed. `lower_from` catches this."""


class Block:
    def __init__(self, label: str) -> None:
        self.label = label
        self.lines: list[str] = []


class Path(NamedTuple):
    """A block that has been left open, with the variables there, and the value that it brings to a merge."""

    block: Block
    variables: Variables
    value: Operand = NONE


def zero(part: str) -> str:
    return {"ptr": "null", "double": "0.0", "float": "0.0"}.get(part, "0")


def typed(operand: Operand) -> list[str]:
    """A value's parts as LLVM spells arguments, such as `i64 %v3`."""
    return [f"{kind} {name}" for kind, name in zip(operand.type.parts, operand.parts, strict=True)]


def aggregate(constructor: Any, fields: Iterable[Operand]) -> Operand:
    fields = list(fields)
    kind = Aggregate(constructor, tuple(field.type for field in fields))
    if kind.depth > _DEEPEST_AGGREGATE or len(kind.parts) > _MOST_PARTS:
        raise Unsupported("tuples, functions or generators are nested too deeply here")
    return Operand(kind, tuple(part for field in fields for part in field.parts))


class Builder:
    """The state of one run of one specialization. `block` and `variables` are the path at hand."""

    def __init__(self, program: Program, specialization: Specialization) -> None:
        self.program, self.specialization = program, specialization
        self.routine = specialization.routine
        self.origin = self.routine.origin
        self.is_authored = self.origin is Origin.AUTHOR
        self.node: ast.AST = specialization.routine.scope.node
        self.blocks: list[Block] = []
        # `entry` is kept open for allocas, which LLVM turns into registers only if they are in the first block.
        self.entry = self.new_block()
        self.block = self.new_block()
        self.variables: Variables = {}  # never changed in place, since paths share them
        self.handlers: list[list[Path]] = []  # for each `try` around the code at hand, the failures within it
        self.exits: dict[str, Block] = {}  # by status, the blocks that leave the function with it
        self.allocations = 0
        self.frames: set[str] = set()  # the addresses of generators' frames, which hold across a `yield`
        self._names = 0

    def new_block(self) -> Block:
        self.program.budget.spend(LOWERING)
        self.blocks.append(Block(f"b{len(self.blocks)}"))
        return self.blocks[-1]

    def new_name(self) -> str:
        self.program.budget.spend(LOWERING)
        self._names += 1
        return f"%v{self._names}"

    def emit(self, instruction: str, block: Block | None = None) -> str:
        """Write an instruction, and return the name of its result."""
        name = self.new_name()
        (block or self.block).lines.append(f"{name} = {instruction}")
        return name

    def emit_void(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def bind(self, name: str, value: Operand) -> None:
        self.variables = {**self.variables, name: value}

    def inferred(self, key: Hashable) -> Any:
        """The type so far of a field or of a container's items, or None. If it grows, this function is run again."""
        return self.program.inferred[key].read(self.specialization)

    def allocation_site(self) -> tuple[Any, ...]:
        """What tells the objects that are made here from those that are made elsewhere."""
        context = () if self.is_authored else self.specialization.context
        if context is None:
            raise NeedsContext
        # A recursion comes back to a call that is in the chain already. Cutting the chain there keeps the number of
        # sites finite.
        return context[: context.index(self.node) + 1] if self.node in context else (*context, self.node)

    # Failure

    def location(self) -> int:
        """The line at hand, as the high bits of a status. Library code leaves them to its caller."""
        if not self.is_authored:
            return 0
        source = self.program.capture.sources.index(self.routine.function.__code__.co_filename)
        return self.program.locations[source, getattr(self.node, "lineno", 0)] << REASON_BITS

    def status(self, reason: str, exception: type | None = None) -> int:
        """Only a failure with an `exception`, which must be just what Python raises, can be caught."""
        return self.location() | self.program.reasons[reason, exception]

    def failure_block(self, status: str, can_be_caught: bool) -> Block:
        """Where a failure goes: to the innermost `try` if that may catch it, and otherwise out of the function."""
        if can_be_caught and self.handlers:
            self.handlers[-1].append(Path(self.new_block(), self.variables, Operand(INT, (status,))))
            return self.blocks[-1]
        if status not in self.exits:
            self.exits[status] = self.new_block()
        return self.exits[status]

    def continue_if(self, condition: str, otherwise: Block) -> None:
        """Branch on a condition that nearly always holds, and go on where it does."""
        weights = self.program.metadata('!{!"branch_weights", i32 100000, i32 1}')
        following = self.new_block()
        self.emit_void(f"br i1 {condition}, label %{following.label}, label %{otherwise.label}, !prof {weights}")
        self.block = following

    def guard(self, condition: str, reason: str, exception: type | None = None) -> None:
        """Fail for this reason, unless a condition holds in play."""
        self.continue_if(condition, self.failure_block(str(self.status(reason, exception)), exception is not None))

    def fail(self, reason: str, exception: type | None = None) -> NoReturn:
        """End the path at hand with a failure."""
        status = self.status(reason, exception)
        # If `max` finds no items because a line of the author's generator does not compile, that line is the cause.
        if self.is_authored or not exception or self.specialization.certain_failure >> REASON_BITS == 0:
            self.specialization.certain_failure = status
        self.propagate(str(status), exception is not None)

    def propagate(self, status: str, can_be_caught: bool) -> NoReturn:
        """End the path at hand with a status, which may be a register."""
        self.emit_void(f"br label %{self.failure_block(status, can_be_caught).label}")
        raise Unreachable

    # Paths

    def path(self, value: Operand = NONE) -> Path:
        return Path(self.block, self.variables, value)

    def lower_from(self, start: Path, lower: Callable[[], Operand | None]) -> list[Path]:
        """Write code from the end of a path. The result is the path that it leads to, or empty if it leads nowhere.

        This is where `Unsupported` becomes a hand-back. So a construct that does not compile costs only the innermost
        branch that holds it.
        """
        self.block, self.variables = start.block, start.variables
        node = self.node
        try:
            try:
                value = lower()
            except Unsupported as unsupported:
                self.fail(str(unsupported))
            return [self.path(value or NONE)]
        except Unreachable:
            return []
        finally:
            self.node = node

    def lower_after(self, paths: Sequence[Path], lower: Callable[[], Operand | None]) -> list[Path]:
        """Merge some paths, and write code from there. With no paths the code is dead, and is never looked at."""
        if not paths:
            return []
        self.merge(paths)
        return self.lower_from(self.path(), lower)

    def branch(self, condition: Operand) -> tuple[list[Path], list[Path]]:
        """The paths on which a bool is true, and those on which it is false. A constant has only one of the two."""
        if isinstance(condition.type, Const):
            return ([self.path()], []) if condition.type.value else ([], [self.path()])
        yes, no = self.new_block(), self.new_block()
        self.emit_void(f"br i1 {condition.parts[0]}, label %{yes.label}, label %{no.label}")
        return [Path(yes, self.variables)], [Path(no, self.variables)]

    def if_else(self, condition: Operand, if_true: Callable[[], Operand], if_false: Callable[[], Operand]) -> Operand:
        yes, no = self.branch(condition)
        return self.merge(self.lower_after(yes, if_true) + self.lower_after(no, if_false))

    def with_fallback(self, usual: Callable[[], Operand], other: Callable[[], Operand]) -> Operand:
        """Write the usual way to do something, or another way if no path through the usual one gets to its end.

        The blocks of a way that is given up stay behind with no edge into them, and LLVM drops them. If neither way
        leads anywhere, the usual one gives the reason.
        """
        start, first = self.path(), self.new_block()
        paths = self.lower_from(Path(first, start.variables), usual)
        if not paths:
            certain_failure, second = self.specialization.certain_failure, self.new_block()
            paths = self.lower_from(Path(second, start.variables), other)
            first, self.specialization.certain_failure = second if paths else first, certain_failure
        start.block.lines.append(f"br label %{first.label}")
        return self.merge(paths)

    def merge(self, paths: Sequence[Path]) -> Operand:
        """Go on from where some paths come together, with the value that they bring."""
        if not paths:
            raise Unreachable
        if len(paths) == 1:
            self.block, self.variables, value = paths[0]
            return value
        merged = self.new_block()
        variables = paths[0].variables
        if any(path.variables is not variables for path in paths):
            # A long function has many variables, of which few differ. Whole dicts are quick to compare and to copy.
            differing = {name for path in paths[1:] for name, _ in path.variables.items() ^ variables.items()}
            variables = functools.reduce(operator.or_, (path.variables for path in paths))
            self.program.budget.spend(MERGED_VARIABLE, len(variables) * len(paths))
            for name in filter(differing.__contains__, variables):
                variables[name] = self._phi(merged, paths, [path.variables.get(name, UNBOUND) for path in paths])
        value = self._phi(merged, paths, [path.value for path in paths])
        for path in paths:
            path.block.lines.append(f"br label %{merged.label}")
        self.block, self.variables = merged, variables
        return value

    def _phi(self, merged: Block, paths: Sequence[Path], values: list[Operand]) -> Operand:
        """One value out of those that some paths bring, with the union of their types."""
        if values.count(values[0]) == len(values):
            return values[0]
        kind = union_of(value.type for value in values)
        columns = []
        # Each conversion goes at the end of its own path, since a phi must come first in its block.
        for path, value in zip(paths, values, strict=True):
            self.block = path.block
            columns.append(self.convert(value, kind).parts)
        parts = []
        for part, names in zip(kind.parts, zip(*columns, strict=True), strict=True):
            incoming = ", ".join(f"[{name}, %{path.block.label}]" for name, path in zip(names, paths, strict=True))
            parts.append(names[0] if len(set(names)) == 1 else self.emit(f"phi {part} {incoming}", merged))
        return Operand(kind, tuple(parts))

    # Unions

    def split(self, operand: Operand, lower: Callable[[Operand], Operand]) -> Operand:
        """Write some code once for each type that a value may have, behind a switch on its tag.

        Nearly every operation begins with this, and so has to deal only with single types.
        """
        if not isinstance(operand.type, Union):
            return lower(operand)
        members, variables = operand.type.members, self.variables
        blocks = [self.new_block() for _ in members]
        cases = [f"i32 {self.tag(member)}, label %{block.label}" for member, block in zip(members, blocks, strict=True)]
        self.emit_void(f"switch i32 {operand.parts[0]}, label %{blocks[0].label} [{' '.join(cases[1:])}]")
        paths = []
        for member, block in zip(members, blocks, strict=True):
            paths += self.lower_from(Path(block, variables), lambda: lower(self.narrow(operand, [member])))  # noqa: B023
        return self.merge(paths)

    def split_all(self, operands: Sequence[Operand], lower: Callable[..., Operand]) -> Operand:
        """As `split`, for every combination of the types of several values."""
        for index, operand in enumerate(operands):
            if isinstance(operand.type, Union):
                before, after = operands[:index], operands[index + 1 :]
                return self.split(operand, lambda member: self.split_all([*before, member, *after], lower))  # noqa: B023
        return lower(*operands)

    def tag(self, member: Type) -> str:
        """Tags are numbered across the whole program, so a value keeps its tag when it moves to a wider union."""
        return str(self.program.tags[member.family])

    def is_among(self, operand: Operand, members: Sequence[Type]) -> Operand:
        """Whether a value has one of some of its types. The answer is a constant if that is all of them, or none."""
        if len(members) in (0, len(members_of(operand.type))):
            return Operand(Const(bool(members)))
        found = "false"
        for member in members:
            matches = self.emit(f"icmp eq i32 {operand.parts[0]}, {self.tag(member)}")
            found = self.emit(f"or i1 {found}, {matches}")
        return Operand(BOOL, (found,))

    def narrow(self, operand: Operand, members: Sequence[Type]) -> Operand:
        """A value that is known to have one of some of its types."""
        kind = union_of(members)
        if kind is operand.type:
            return operand
        if isinstance(kind, Union):
            return self._into_union(operand.parts[0], [self.narrow(operand, [member]) for member in members], kind)
        return Operand(kind, tuple(operand.parts[index] for index in operand.type.indices_of(kind)))

    def convert(self, operand: Operand, kind: Any) -> Operand:
        """A value as one of a wider type. This writes no branch, and for a constant no instruction."""
        source = operand.type
        if source is kind:
            return operand
        if isinstance(kind, Union):
            tag = operand.parts[0] if isinstance(source, Union) else self.tag(source)
            return self._into_union(tag, [self.narrow(operand, [member]) for member in members_of(source)], kind)
        if isinstance(kind, Aggregate):
            return aggregate(kind.constructor, map(self.convert, fields_in(operand), kind.fields))
        if isinstance(source, Const):
            return Operand(kind, (self.literal(source.value, kind.parts[0]),))
        # All that is left is a mask, which becomes a wider one.
        (name,) = operand.parts
        return Operand(kind, (name if name.isdigit() else self.emit(f"zext {typed(operand)[0]} to {kind.parts[0]}"),))

    def _into_union(self, tag: str, options: list[Operand], union: Union) -> Operand:
        targets = {member.family: member for member in union.members}
        parts: dict[int, str] = {0: tag}
        for option in options:
            target = targets[option.type.family]
            for index, name in zip(union.indices_of(target), self.convert(option, target).parts, strict=True):
                # Two members that had parts of their own may now share one. The tag tells which of them is live.
                if parts.setdefault(index, name) != name:
                    chosen, part = self.emit(f"icmp eq i32 {tag}, {self.tag(target)}"), union.parts[index]
                    parts[index] = self.emit(f"select i1 {chosen}, {part} {name}, {part} {parts[index]}")
        return Operand(union, tuple(parts.get(index) or zero(part) for index, part in enumerate(union.parts)))

    def literal(self, value: Any, part: str) -> str:
        """A constant as LLVM spells it. A float is given by its bits, and a string by its number."""
        if isinstance(value, str):
            return str(self.program.strings[value])
        return f"0x{struct.pack('>d', value).hex()}" if part in ("double", "float") else str(int(value))

    def select(self, condition: Operand, if_true: Operand, if_false: Operand) -> Operand:
        """One of two values, with no branch."""
        if isinstance(condition.type, Const):
            return if_true if condition.type.value else if_false
        kind = union_of([if_true.type, if_false.type])
        pairs = zip(typed(self.convert(if_true, kind)), typed(self.convert(if_false, kind)), strict=True)
        # Without this, LLVM turns a select in a loop back into a branch.
        hint = f"!unpredictable {self.program.metadata('!{}')}"
        return Operand(kind, tuple(self.emit(f"select i1 {condition.parts[0]}, {a}, {b}, {hint}") for a, b in pairs))
