"""`for` and `while`. The types at a loop's head are a guess that is kept, and widened if a pass outgrows it."""

import ast
import dataclasses
from collections.abc import Callable, Hashable

from chickensim.bot.sequences import Moves
from chickensim.compiler.frontend.liveness import live_at_loops
from chickensim.compiler.frontend.scopes import names_bound_in
from chickensim.compiler.lowering import iteration, memory
from chickensim.compiler.lowering.builder import Builder, DeadEnd, Path
from chickensim.compiler.lowering.classes import own_class
from chickensim.compiler.lowering.expressions import branch, evaluate
from chickensim.compiler.lowering.types import (
    UNBOUND,
    Const,
    Generator,
    Operand,
    fields_in,
    is_fixed_tuple,
    known,
    union_of,
    widened,
)
from chickensim.compiler.runtime.ranges import Range

_MOST_UNROLLED = 64
_MOST_UNROLLED_FOR_TYPES = 16


@dataclasses.dataclass
class Jumps:
    breaks: list[Path] = dataclasses.field(default_factory=list)
    continues: list[Path] = dataclasses.field(default_factory=list)


class Loops:
    """Writes the loops of one function. `returns` is that function's own list of the paths that leave it."""

    def __init__(
        self,
        builder: Builder,
        returns: list[Path],
        run_block: Callable[[list[ast.stmt]], None],
        assign: Callable[[ast.expr, Operand], None],
    ) -> None:
        self._builder, self._returns, self._run_block, self._assign = builder, returns, run_block, assign
        self.open: list[Jumps] = []
        self._passes: tuple[int, ...] = ()  # of the unrolled loops around the code at hand

    def run_while(self, node: ast.While) -> None:
        def begin_pass(finished: list[Path]) -> None:
            yes, no = branch(self._builder, node.test)
            finished += no
            self._builder.meet(yes)

        self._loop(node, set(), begin_pass)

    def run_for(self, node: ast.For) -> None:
        builder, name = self._builder, f".cursor{len(self.open)}"
        iterable = iteration.as_tuple_if_known(builder, evaluate(builder, node.iter))
        if (numbers := self._range_to_unroll(node, iterable)) is not None:
            self._unrolled(node, len(numbers), lambda place: known(numbers[place]))
        elif self._is_tuple_to_unroll(iterable):
            builder.bind(name, iterable)
            self._unrolled(node, len(iterable.type.fields), lambda place: fields_in(builder.variables[name])[place])
        else:
            self._stepped(node, name, iteration.begin(builder, iterable))
        builder.variables = {key: value for key, value in builder.variables.items() if key != name}

    def _range_to_unroll(self, node: ast.For, iterable: Operand) -> range | None:
        """Each pass over the places of a fixed tuple has its own types."""
        if own_class(iterable.type) is not Range or not all(isinstance(each, Const) for each in iterable.type.fields):
            return None
        numbers = range(*(field.value for field in iterable.type.fields))
        variables, target = self._builder.variables, getattr(node.target, "id", None)
        reads_a_tuple = any(
            isinstance(part, ast.Subscript)
            and getattr(part.slice, "id", "") == target
            and is_fixed_tuple(variables.get(getattr(part.value, "id", ""), UNBOUND).type)
            for part in ast.walk(node)
        )
        return numbers if reads_a_tuple and len(numbers) <= _MOST_UNROLLED else None

    def _is_tuple_to_unroll(self, iterable: Operand) -> bool:
        kind = iterable.type
        if not is_fixed_tuple(kind) or kind.maker.__iter__ is not tuple.__iter__:
            return False
        if not self._builder.is_authored:
            return len(kind.fields) <= _MOST_UNROLLED
        is_mixed = len({widened(field, keeping=(str,)) for field in kind.fields}) != 1
        return is_mixed and len(kind.fields) <= _MOST_UNROLLED_FOR_TYPES and len(self._passes) < 2

    def _unrolled(self, node: ast.For, count: int, item_at: Callable[[int], Operand]) -> None:
        builder, outer = self._builder, self._passes
        going_on, breaks = [builder.here()], []
        for place in range(count):
            self._passes = (*outer, place)
            jumps = self._one_pass(going_on, node, lambda: self._assign(node.target, item_at(place)))  # noqa: B023
            going_on = jumps.continues
            breaks += jumps.breaks
        self._passes = outer
        builder.meet(builder.follow_all(going_on, lambda: self._run_block(node.orelse)) + breaks)

    def _one_pass(self, paths: list[Path], node: ast.For | ast.While, begin: Callable[[], None]) -> Jumps:
        def run() -> None:
            begin()
            self._run_block(node.body)

        self.open.append(Jumps())
        ends = self._builder.follow_all(paths, run)
        self.open[-1].continues += ends
        return self.open.pop()

    def _stepped(self, node: ast.For, name: str, cursor: Operand) -> None:
        builder = self._builder
        builder.bind(name, cursor)

        def begin_pass(finished: list[Path]) -> None:
            item, later = iteration.step(builder, builder.variables[name], finished)
            builder.bind(name, later)
            self._assign(node.target, item)

        moving = set() if isinstance(cursor.type, Generator) else {name}
        self._loop(node, moving, begin_pass, is_entered=own_class(cursor.type) is Moves)

    def _loop(
        self,
        node: ast.For | ast.While,
        moving: set[str],
        begin_pass: Callable[[list[Path]], None],
        is_entered: bool = False,
    ) -> None:
        builder = self._builder
        builder.unit.has_loop = True
        head = _Head(builder, node, (node, self._passes), moving)
        finished: list[Path] = []
        region_blocks = []

        def begin() -> None:
            begin_pass(finished)
            region_blocks.append((memory.keep_block_for_region(builder), builder.allocations))

        earlier_returns = len(self._returns)
        jumps = self._one_pass([builder.here()], node, begin)
        leaving = jumps.breaks + self._returns[earlier_returns:]
        region = None
        if region_blocks and builder.allocations > region_blocks[0][1] and has_regions(builder):
            region = memory.open_region(builder, region_blocks[0][0])
            for path in leaving:
                builder.block = path.block
                memory.abandon_region(builder, region)
        head.close(jumps.continues, region)
        if is_entered and not leaving and not jumps.continues and (status := builder.unit.dead_end):
            # A bot always has moves, so it would hand back here every time.
            builder.follow_all(finished, lambda: builder.leave_with(str(status), False))
            raise DeadEnd
        builder.meet(builder.follow_all(finished, lambda: self._run_block(node.orelse)) + jumps.breaks)


def has_regions(builder: Builder) -> bool:
    return builder.is_authored and not builder.unit.routine.scope.is_generator


def holds_across_yield(builder: Builder, value: Operand) -> bool:
    return all(not name.startswith("%") or name in builder.frames for name in value.parts)


class _Head:
    """The block to which a loop comes back, with a phi for each part of each variable that it carries."""

    def __init__(self, builder: Builder, node: ast.For | ast.While, key: Hashable, moving: set[str]) -> None:
        self._builder = builder
        scope, before = builder.unit.routine.scope, builder.variables
        repeated = [node.target if isinstance(node, ast.For) else node.test, *node.body]
        assigned = names_bound_in(repeated) - scope.cells
        carried = assigned & live_at_loops(scope)[node] | moving
        if any(isinstance(part, ast.Yield) for part in ast.walk(node)):
            carried |= {name for name in before.keys() - assigned if not holds_across_yield(builder, before[name])}

        self._guesses = builder.unit.loop_types.setdefault(key, {})
        self._arrivals: list[tuple[str, dict[str, Operand]]] = []
        self._block = builder.new_block()
        self._values: dict[str, Operand] = {}
        for name in sorted(carried):
            kind = before.get(name, UNBOUND).type
            kind = widened(kind) if name in assigned | moving else kind
            kind = self._guesses[name] = union_of([kind, self._guesses.get(name, kind)])
            self._values[name] = Operand(kind, tuple(builder.new_name() for _ in kind.parts))
        self._arrive()
        builder.block = builder.new_block()
        self._block.lines.append(f"br label %{builder.block.label}")
        builder.variables = {name: value for name, value in before.items() if name not in assigned} | self._values

    def _arrive(self) -> None:
        builder = self._builder
        values = {
            name: builder.convert(builder.variables.get(name, UNBOUND), value.type)
            for name, value in self._values.items()
        }
        self._arrivals.append((builder.block.label, values))
        builder.do(f"br label %{self._block.label}")

    def close(self, paths: list[Path], region: memory.Region | None) -> None:
        builder = self._builder
        if paths:
            builder.meet(paths)
            values = {name: builder.variables.get(name, UNBOUND) for name in self._values}
            wider = {name: union_of([self._values[name].type, value.type]) for name, value in values.items()}
            if any(wider[name] is not value.type for name, value in self._values.items()):
                self._guesses |= wider
                builder.unit.is_stale = True
                return
            if region:
                memory.close_region(builder, region, values.values())
            self._arrive()
        for name, (kind, parts) in self._values.items():
            for place, (part, phi) in enumerate(zip(kind.parts, parts, strict=True)):
                arrivals = ", ".join(f"[{values[name].parts[place]}, %{label}]" for label, values in self._arrivals)
                self._block.lines.insert(0, f"{phi} = phi {part} {arrivals}")
