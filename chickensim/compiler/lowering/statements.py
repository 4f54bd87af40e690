"""Statements, and a whole function."""

import ast
import functools
from typing import Any

from chickensim.compiler.lowering import memory, operators
from chickensim.compiler.lowering.attributes import get_attribute, set_attribute
from chickensim.compiler.lowering.builder import Block, Builder, Path, Unreachable, aggregate
from chickensim.compiler.lowering.exceptions import Exceptions
from chickensim.compiler.lowering.expressions import OPERATIONS, branch_on, evaluate, mangled
from chickensim.compiler.lowering.functions import (
    AT_START,
    FINISHED,
    RUNNING,
    STATE,
    call_runtime,
    escaping,
    returned_layout,
    returned_parts,
)
from chickensim.compiler.lowering.loops import Loops, has_regions, survives_yield
from chickensim.compiler.lowering.program import Program, Specialization, Unsupported
from chickensim.compiler.lowering.subscripts import get_item, set_item
from chickensim.compiler.lowering.types import (
    INT,
    NONE,
    UNBOUND,
    Operand,
    fields_in,
    is_fixed_tuple,
    known,
)
from chickensim.compiler.lowering.variables import assign_variable, read_variable, receive_arguments
from chickensim.compiler.runtime import lists
from chickensim.compiler.status import UNCATCHABLE

_NAMES = {ast.ClassDef: "a class inside a function", ast.Match: "this kind of `case`"}


def lower_function(program: Program, specialization: Specialization) -> None:
    """Write a specialization's instructions afresh, with the types that are now known."""
    specialization.callees, specialization.certain_failure = [], 0
    _Function(Builder(program, specialization)).write()


class _Function:
    """One run of the abstract interpreter over one function."""

    def __init__(self, builder: Builder) -> None:
        self._builder, self._specialization = builder, builder.specialization
        self._returns: list[Path] = []
        self._loops = Loops(builder, self._returns, self._block, self._assign)
        self._exceptions = Exceptions(builder, self._open_jumps, self._block, self._assign)
        self._exits: list[tuple[Block, tuple[str, ...]]] = []
        self._resume_points: dict[int, Block] = {}

    def write(self) -> None:
        builder, specialization = self._builder, self._specialization
        first, is_generator = builder.block, specialization.routine.scope.is_generator
        # Whether this call needs a region is known only after its body has been written.
        region_block = memory.reserve_region_entry(builder)
        ends = builder.lower_from(builder.path(), self._body)
        if is_generator:
            self._finish_generator(first, ends + self._returns)
        else:
            builder.entry.lines.append(f"br label %{first.label}")
            self._finish_function(region_block, ends + self._returns)
        for status, block in builder.exits.items():
            builder.block = block
            # Python would also end the generator, and treats StopIteration within one specially.
            self._leave(builder.emit(f"or i64 {status}, {UNCATCHABLE}") if is_generator else status)
        self._write_return()
        # Its callers may need regions now, so they are run again.
        if builder.allocations and not specialization.allocates:
            specialization.allocates = True
            specialization.result.invalidate()
        specialization.lines = [line for block in builder.blocks for line in (f"{block.label}:", *block.lines)]

    def _body(self) -> None:
        builder, specialization = self._builder, self._specialization
        if specialization.routine.scope.is_generator:
            values = [self._load(("argument", index), kind) for index, kind in enumerate(specialization.types)]
        else:
            names = (f"%argument{number}" for number in range(sum(len(kind.parts) for kind in specialization.types)))
            values = [Operand(kind, tuple(next(names) for _ in kind.parts)) for kind in specialization.types]
        receive_arguments(builder, values)
        self._block(specialization.routine.scope.node.body)

    def _finish_function(self, region_block: Block, paths: list[Path]) -> None:
        builder = self._builder
        if paths:
            # No variable outlives the function, so only the result needs a phi.
            value = builder.merge([path._replace(variables={}) for path in paths])
            self._specialization.result.widen(value.type)
            if builder.allocations and has_regions(builder):
                memory.close_region(builder, memory.open_region(builder, region_block), [value])
            self._leave("0", *builder.convert(value, self._specialization.result.type).parts)

    def _leave(self, *parts: str) -> None:
        """With a status, and what follows it in `returned_parts`."""
        self._exits.append((self._builder.block, parts))

    def _write_return(self) -> None:
        """There is one `ret`, since LLVM sees through a phi of each part far better than through one of a struct."""
        builder, parts = self._builder, returned_parts(self._specialization)
        builder.block = builder.new_block()
        for block, _ in self._exits:
            block.lines.append(f"br label %{builder.block.label}")
        if not self._exits:
            builder.emit_void("unreachable")
            return
        names = []
        # An exit that fails gives only its status, and leaves the result undefined.
        for index, part in enumerate(parts):
            incoming = (
                f"[{given[index] if index < len(given) else 'undef'}, %{block.label}]" for block, given in self._exits
            )
            names.append(builder.emit(f"phi {part} {', '.join(incoming)}"))
        layout, returned = returned_layout(self._specialization), "undef"
        for index, (part, name) in enumerate(zip(parts, names, strict=True)):
            returned = builder.emit(f"insertvalue {layout} {returned}, {part} {name}, {index}")
        builder.emit_void(f"ret {layout} {returned}")

    # Generators

    def _load(self, label: Any, kind: Any) -> Operand:
        return memory.load_field(
            self._builder, self._builder.program.layout(self._specialization), "%frame", label, kind
        )

    def _store(self, label: Any, value: Operand) -> None:
        memory.store_field(self._builder, self._builder.program.layout(self._specialization), "%frame", label, value)

    def _set_state(self, state: int) -> None:
        self._store(STATE, Operand(INT, (str(state),)))

    def _yield(self, value: Operand) -> None:
        """Save the variables in the frame and return. The code that follows starts a block that loads them again.

        So a generator becomes a state machine: a function of its frame, which begins with a switch to where it left
        off.
        """
        builder, result = self._builder, self._specialization.result
        result.widen(value.type)
        value = builder.convert(value, result.read(self._specialization))
        saved = {name: each for name, each in builder.variables.items() if not survives_yield(builder, each)}
        for name, each in saved.items():
            self._store(name, each)
        state = len(self._resume_points) + 1
        self._set_state(state)
        self._leave("0", "true", *value.parts)
        builder.block = self._resume_points[state] = builder.new_block()
        builder.variables = builder.variables | {name: self._load(name, each.type) for name, each in saved.items()}

    def _finish_generator(self, first: Block, paths: list[Path]) -> None:
        """Write the generator's end, and then the switch at its start, now that all its yields are known."""
        builder = self._builder
        ended = builder.block = builder.new_block()
        self._set_state(FINISHED)
        self._leave("0", "false")
        for path in paths:
            path.block.lines.append(f"br label %{ended.label}")
        builder.block = builder.entry
        (state,) = self._load(STATE, INT).parts
        self._set_state(RUNNING)
        running = builder.failure_block(str(builder.status("a generator is resumed from within itself")), False)
        targets = {AT_START: first, RUNNING: running, **self._resume_points}
        cases = " ".join(f"i64 {number}, label %{block.label}" for number, block in targets.items())
        builder.emit_void(f"switch i64 {state}, label %{ended.label} [{cases}]")

    # Statements

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._builder.node = statement
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        builder = self._builder
        match node:
            case ast.Expr(ast.Yield(value)):
                self._yield(escaping(builder, evaluate(builder, value)) if value else NONE)
            case ast.Expr(value):
                evaluate(builder, value)
            case ast.Assign(targets, value):
                assigned = escaping(builder, evaluate(builder, value))
                for target in targets:
                    self._assign(target, assigned)
            case ast.AugAssign():
                self._augment(node)
            case ast.If(test, body, orelse):
                # An arm that a constant test rules out has no path, and is not lowered. That is why the runtime can ask
                # `isinstance` for free.
                yes, no = branch_on(builder, test)
                paths = builder.lower_after(yes, lambda: self._block(body))
                builder.merge(paths + builder.lower_after(no, lambda: self._block(orelse)))
            case ast.For():
                self._loops.run_for(node)
            case ast.While():
                self._loops.run_while(node)
            case ast.Return(value):
                self._jump(self._returns, evaluate(builder, value) if value else NONE)
            case ast.Break():
                self._jump(self._loops.open[-1].breaks)
            case ast.Continue():
                self._jump(self._loops.open[-1].continues)
            case ast.Raise():
                self._exceptions.run_raise(node)
            case ast.Try():
                self._exceptions.run_try(node)
            case ast.With():
                self._exceptions.run_with(node)
            case ast.Delete(targets):
                for target in targets:
                    self._delete(target)
            case ast.Pass() | ast.Nonlocal() | ast.Global():
                pass
            case _:
                raise Unsupported(
                    f"{_NAMES.get(type(node), f'this form of `{type(node).__name__.lower()}`')} does not compile"
                )

    def _jump(self, paths: list[Path], value: Operand = NONE) -> None:
        """Leave the path open for the loop or the function to merge later, and stop lowering this block."""
        paths.append(self._builder.path(value))
        raise Unreachable

    def _open_jumps(self) -> list[list[Path]]:
        """The lists that gather the paths of a `return`, `break` or `continue` from here."""
        return [self._returns, *(paths for loop in self._loops.open[-1:] for paths in (loop.breaks, loop.continues))]

    def _delete(self, target: ast.expr) -> None:
        builder, scope = self._builder, self._builder.routine.scope
        match target:
            case ast.Subscript(owner, index):
                operators.call_special(builder, "__delitem__", evaluate(builder, owner), evaluate(builder, index))
            case ast.Name(name) if name in scope.locals - scope.cells:
                read_variable(builder, name)
                builder.bind(name, UNBOUND)
            case _:
                raise Unsupported("this form of `del` does not compile")

    def _assign(self, target: ast.expr, value: Operand) -> None:
        builder = self._builder
        match target:
            case ast.Name(name):
                assign_variable(builder, name, value)
            case ast.Attribute(owner, name):
                set_attribute(builder, evaluate(builder, owner), mangled(builder, name), value)
            case ast.Subscript(owner, index):
                set_item(builder, evaluate(builder, owner), evaluate(builder, index), value)
            case ast.Starred(inner):
                self._assign(inner, value)
            case ast.Tuple(targets) | ast.List(targets):
                outer, builder.node = builder.node, target
                items = builder.split(value, functools.partial(self._unpack, targets))
                builder.node = outer
                for inner, item in zip(targets, fields_in(items), strict=True):
                    self._assign(inner, item)

    def _unpack(self, targets: list[ast.expr], value: Operand) -> Operand:
        """A value as a tuple of a fixed length, with an item for each target."""
        builder, count = self._builder, len(targets)
        star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
        if is_fixed_tuple(value.type) and value.type.constructor.__iter__ is tuple.__iter__:
            items = fields_in(value)
            if len(items) != count if star is None else len(items) < count - 1:
                builder.fail("it unpacks the wrong number of values", ValueError)
            if star is not None:
                middle = slice(star, star + len(items) - count + 1)
                items[middle] = [call_runtime(builder, lists.new_list, aggregate(tuple, items[middle]))]
            return aggregate(tuple, items)
        whole = call_runtime(builder, lists.to_unpack, value, known(count), known(star is not None))
        if star is None:
            return aggregate(tuple, [get_item(builder, whole, known(index)) for index in range(count)])
        before = [get_item(builder, whole, known(index)) for index in range(star)]
        after = [get_item(builder, whole, known(index - count)) for index in range(star + 1, count)]
        return aggregate(
            tuple, [*before, call_runtime(builder, lists.middle, whole, known(star), known(len(after))), *after]
        )

    def _augment(self, node: ast.AugAssign) -> None:
        builder = self._builder

        # The target's owner and index are evaluated once, and before the right side, as in Python.
        def updated(old: Operand) -> Operand:
            return operators.binary(
                builder, OPERATIONS[type(node.op)], old, evaluate(builder, node.value), in_place=True
            )

        match node.target:
            case ast.Name(name):
                assign_variable(builder, name, updated(read_variable(builder, name)))
            case ast.Attribute(value, name):
                owner, name = evaluate(builder, value), mangled(builder, name)
                set_attribute(builder, owner, name, updated(get_attribute(builder, owner, name)))
            case ast.Subscript(value, part):
                owner, index = evaluate(builder, value), evaluate(builder, part)
                set_item(builder, owner, index, updated(get_item(builder, owner, index)))
