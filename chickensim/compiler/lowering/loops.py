"""`for` and `while`.

A loop's header needs the types of its variables before the body has shown what they become. So they are guessed from
the way in. If the body outgrows the guess, the guess is widened and kept, and the whole function is run again.
"""

import ast
import dataclasses
from collections.abc import Callable, Hashable

from chickensim.bot.sequences import Moves
from chickensim.compiler.frontend.liveness import live_at_loops
from chickensim.compiler.frontend.scopes import names_bound_in
from chickensim.compiler.lowering import iteration, memory
from chickensim.compiler.lowering.builder import Builder, Path, Unreachable
from chickensim.compiler.lowering.classes import own_class
from chickensim.compiler.lowering.expressions import branch_on, evaluate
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
        self._iterations: tuple[int, ...] = ()  # of the unrolled loops around the code at hand

    def run_while(self, node: ast.While) -> None:
        def begin_iteration(finished: list[Path]) -> None:
            yes, no = branch_on(self._builder, node.test)
            finished += no
            self._builder.merge(yes)

        self._loop(node, set(), begin_iteration)

    def run_for(self, node: ast.For) -> None:
        builder, name = self._builder, f".cursor{len(self.open)}"
        iterable = iteration.as_tuple_if_known(builder, evaluate(builder, node.iter))
        if (numbers := self._range_to_unroll(node, iterable)) is not None:
            self._unrolled(node, len(numbers), lambda index: known(numbers[index]))
        elif self._is_tuple_to_unroll(iterable):
            builder.bind(name, iterable)
            self._unrolled(node, len(iterable.type.fields), lambda index: fields_in(builder.variables[name])[index])
        else:
            self._stepped(node, name, iteration.begin(builder, iterable))
        builder.variables = {key: value for key, value in builder.variables.items() if key != name}

    def _range_to_unroll(self, node: ast.For, iterable: Operand) -> range | None:
        """The range of a loop that indexes a fixed tuple. Unrolled, each iteration has the type of its own item."""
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
        """The runtime counts on such loops being unrolled. The author's are, if that keeps types apart."""
        kind = iterable.type
        if not is_fixed_tuple(kind) or kind.constructor.__iter__ is not tuple.__iter__:
            return False
        if not self._builder.is_authored:
            return len(kind.fields) <= _MOST_UNROLLED
        is_mixed = len({widened(field, keeping=(str,)) for field in kind.fields}) != 1
        return is_mixed and len(kind.fields) <= _MOST_UNROLLED_FOR_TYPES and len(self._iterations) < 2

    def _unrolled(self, node: ast.For, count: int, item_at: Callable[[int], Operand]) -> None:
        builder, outer = self._builder, self._iterations
        continuing, breaks = [builder.path()], []
        for index in range(count):
            self._iterations = (*outer, index)
            jumps = self._iteration(continuing, node, lambda: self._assign(node.target, item_at(index)))  # noqa: B023
            continuing = jumps.continues
            breaks += jumps.breaks
        self._iterations = outer
        builder.merge(builder.lower_after(continuing, lambda: self._run_block(node.orelse)) + breaks)

    def _iteration(self, paths: list[Path], node: ast.For | ast.While, begin: Callable[[], None]) -> Jumps:
        """Write the body once. Falling off its end counts as a `continue`."""

        def body() -> None:
            begin()
            self._run_block(node.body)

        self.open.append(Jumps())
        ends = self._builder.lower_after(paths, body)
        self.open[-1].continues += ends
        return self.open.pop()

    def _stepped(self, node: ast.For, name: str, cursor: Operand) -> None:
        """A `for` that is not unrolled. Its cursor is a hidden variable, which is carried like any other."""
        builder = self._builder
        builder.bind(name, cursor)

        def begin_iteration(finished: list[Path]) -> None:
            item, later = iteration.step(builder, builder.variables[name], finished)
            builder.bind(name, later)
            self._assign(node.target, item)

        moving = set() if isinstance(cursor.type, Generator) else {name}
        self._loop(node, moving, begin_iteration, is_entered=own_class(cursor.type) is Moves)

    def _loop(
        self,
        node: ast.For | ast.While,
        moving: set[str],
        begin_iteration: Callable[[list[Path]], None],
        is_entered: bool = False,
    ) -> None:
        """Write a loop's header, its body, the edge back and the ways out.

        `moving` names the hidden variables that change. `is_entered` means that there is sure to be a first iteration.
        """
        builder = self._builder
        builder.specialization.has_loop = True
        header = _Header(builder, node, (node, self._iterations), moving)
        finished: list[Path] = []
        region_blocks = []

        def begin() -> None:
            begin_iteration(finished)
            region_blocks.append((memory.reserve_region_entry(builder), builder.allocations))

        earlier_returns = len(self._returns)
        jumps = self._iteration([builder.path()], node, begin)
        leaving = jumps.breaks + self._returns[earlier_returns:]
        region = None
        # If the body allocates, each iteration is a region. A `break` or `return` leaves without freeing it.
        if region_blocks and builder.allocations > region_blocks[0][1] and has_regions(builder):
            region = memory.open_region(builder, region_blocks[0][0])
            for path in leaving:
                builder.block = path.block
                memory.abandon_region(builder, region)
        header.close(jumps.continues, region)
        if is_entered and not leaving and not jumps.continues and (status := builder.specialization.certain_failure):
            # A bot always has moves, so it would hand back here every time.
            builder.lower_after(finished, lambda: builder.propagate(str(status), False))
            raise Unreachable
        builder.merge(builder.lower_after(finished, lambda: self._run_block(node.orelse)) + jumps.breaks)


def has_regions(builder: Builder) -> bool:
    """Only the author's code frees memory. A generator cannot, since its caller allocates between its yields."""
    return builder.is_authored and not builder.routine.scope.is_generator


def survives_yield(builder: Builder, value: Operand) -> bool:
    """Whether a value needs no saving: its parts are constants, or addresses that the entry block works out."""
    return all(not name.startswith("%") or name in builder.frames for name in value.parts)


class _Header:
    """The block to which a loop comes back, with a phi for each part of each variable that it carries."""

    def __init__(self, builder: Builder, node: ast.For | ast.While, key: Hashable, moving: set[str]) -> None:
        self._builder = builder
        scope, before = builder.routine.scope, builder.variables
        repeated = [node.target if isinstance(node, ast.For) else node.test, *node.body]
        assigned = names_bound_in(repeated) - scope.cells
        # A variable that is assigned afresh in each iteration needs no phi, and must not keep a region alive.
        carried = assigned & live_at_loops(scope)[node] | moving
        # A yield reloads variables into new registers, so even those that the loop never assigns need phis.
        if any(isinstance(part, ast.Yield) for part in ast.walk(node)):
            carried |= {name for name in before.keys() - assigned if not survives_yield(builder, before[name])}

        self._guesses = builder.specialization.loop_types.setdefault(key, {})
        self._incoming: list[tuple[str, dict[str, Operand]]] = []
        self._block = builder.new_block()
        self._values: dict[str, Operand] = {}
        for name in sorted(carried):
            kind = before.get(name, UNBOUND).type
            # A counter that starts as the constant 0 is sure to change, so it is taken for an `int` at once.
            kind = widened(kind) if name in assigned | moving else kind
            kind = self._guesses[name] = union_of([kind, self._guesses.get(name, kind)])
            self._values[name] = Operand(kind, tuple(builder.new_name() for _ in kind.parts))
        self._add_edge()
        builder.block = builder.new_block()
        self._block.lines.append(f"br label %{builder.block.label}")
        builder.variables = {name: value for name, value in before.items() if name not in assigned} | self._values

    def _add_edge(self) -> None:
        """Jump to the header from the path at hand, with each variable converted to the header's type for it."""
        builder = self._builder
        values = {
            name: builder.convert(builder.variables.get(name, UNBOUND), value.type)
            for name, value in self._values.items()
        }
        self._incoming.append((builder.block.label, values))
        builder.emit_void(f"br label %{self._block.label}")

    def close(self, paths: list[Path], region: memory.Region | None) -> None:
        """Write the edge back from the end of the body, and then the phis."""
        builder = self._builder
        if paths:
            builder.merge(paths)
            values = {name: builder.variables.get(name, UNBOUND) for name in self._values}
            wider = {name: union_of([self._values[name].type, value.type]) for name, value in values.items()}
            if any(wider[name] is not value.type for name, value in self._values.items()):
                # The guess was too narrow. These instructions will be thrown away, so they can stay unfinished.
                self._guesses |= wider
                builder.specialization.is_stale = True
                return
            if region:
                memory.close_region(builder, region, values.values())
            self._add_edge()
        for name, (kind, parts) in self._values.items():
            for index, (part, phi) in enumerate(zip(kind.parts, parts, strict=True)):
                incoming = ", ".join(f"[{values[name].parts[index]}, %{label}]" for label, values in self._incoming)
                self._block.lines.insert(0, f"{phi} = phi {part} {incoming}")
