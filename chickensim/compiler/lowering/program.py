"""What is known of a whole bot while it is compiled: its functions, the types that are still growing, and its data."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Callable, Hashable, Iterator
from types import FunctionType
from typing import Any

from chickensim.compiler.frontend.capture import Capture
from chickensim.compiler.frontend.origin import Origin
from chickensim.compiler.frontend.scopes import Scope
from chickensim.compiler.lowering.types import Type, ranked, union_of
from chickensim.compiler.sites import Obstacle

_MOST_RUNS = 40_000


class Unsupported(Exception):
    """The code at hand has no compiled meaning, so its path ends in a hand-back. The message is the reason."""


class NeedsContext(Exception):
    """A library function makes objects, so each of its callers needs a copy of its own."""


@dataclasses.dataclass(frozen=True)
class Routine:
    """A function's code. `function` is the live one that it is or lies within, which resolves outside names."""

    scope: Scope
    function: FunctionType
    origin: Origin
    runs_to_its_end: bool = False  # as the generator of a contextmanager does


class Slot:
    """A type that can only grow, such as that of a list's items. Whoever has read it is run again when it does."""

    def __init__(self) -> None:
        self.type: Type | None = None
        self.readers: set[Unit] = set()

    def read(self, reader: Unit) -> Any:
        self.readers.add(reader)
        return self.type

    def widen(self, kind: Type) -> None:
        wider = kind if self.type is None else union_of([self.type, kind])
        if wider is not self.type:
            self.type = wider
            self.disturb()

    def disturb(self) -> None:
        for reader in self.readers:
            reader.is_stale = True
        self.readers.clear()


class Layout:
    """An LLVM struct that gains fields as they are asked for."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.fields: dict[tuple[Hashable, str, int], int] = {}

    def places(self, label: Hashable, parts: tuple[str, ...]) -> list[int]:
        return [self.fields.setdefault((label, part, rank), len(self.fields)) for part, rank in ranked(parts)]

    def definition(self) -> str:
        return f"{self.name} = type {{{', '.join(part for _, part, _ in self.fields)}}}"


class Unit:
    """One LLVM function: a routine, specialised for the types of its arguments.

    `context` is the chain of calls from the author's code to a library function that makes objects.
    """

    def __init__(self, name: str, routine: Routine, types: tuple[Type, ...], context: tuple[Any, ...] | None) -> None:
        self.name, self.routine, self.types, self.context = name, routine, types, context
        self.result = Slot()  # of a generator, what it yields
        self.is_stale = True
        self.is_running = False
        self.needs_context = False
        self.allocates = False
        self.loop_types: dict[Hashable, dict[str, Type]] = {}
        self.inner_frames: set[Unit] = set()  # the generators whose frames lie within this one's
        # From the latest run.
        self.lines: list[str] = []
        self.callees: list[Unit] = []
        self.dead_end = 0  # the status with which its last path to fail for certain did so
        self.has_loop = False
        self.has_scratch = False


class Numbering(dict[Any, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


class Program:
    def __init__(
        self, capture: Capture, parameter_classes: dict[str, type], words: int, lower: Callable[[Program, Unit], None]
    ) -> None:
        self.capture, self.words, self._lower = capture, words, lower
        self.units: dict[Hashable, Unit] = {}
        self.slots: collections.defaultdict[Hashable, Slot] = collections.defaultdict(Slot)
        self.layouts: dict[Hashable, Layout] = {}
        self.memo: dict[Hashable, Any] = {}  # what must be made only once, such as a constant's operand
        self.globals: dict[str, str | Callable[[], str]] = {}  # a function stands for a line that needs final types
        self.parameter_classes = parameter_classes
        # The instance's fields are handed over after the parameters.
        self.parameter_places = {name: at for at, name in enumerate(capture.instance_fields, len(parameter_classes))}
        self.move_cells = Numbering()
        self.move_cell_bytes = 0

        self.tags = Numbering()
        self.metadata = Numbering()
        self.texts = Numbering({"": 0})
        self.text_methods: list[Callable[[str], Any]] = []
        self.places = Numbering({None: 0})  # (source, line)
        self.reasons = Numbering({("", None): 0})  # (words, the exception that Python would raise)
        self._runs = 0

    def layout(self, owner: Hashable) -> Layout:
        if owner not in self.layouts:
            self.layouts[owner] = Layout(f"%layout{len(self.layouts)}")
        return self.layouts[owner]

    def note(self, content: str) -> str:
        """The name of a node of metadata."""
        return f"!{self.metadata[content]}"

    def unit(self, routine: Routine, types: tuple[Type, ...], context: tuple[Any, ...] | None) -> Unit:
        key = routine, types, context
        if key not in self.units:
            name = f'@"{routine.scope.node.name.encode("ascii", "replace").decode()}.{len(self.units)}"'
            self.units[key] = Unit(name, routine, types, context)
        self.refresh(self.units[key])
        return self.units[key]

    def settle(self, root: Unit) -> None:
        """Run functions again until no type grows."""
        while stale := [unit for unit in reachable(root) if unit.is_stale]:
            for unit in reversed(stale):
                self.refresh(unit)

    def refresh(self, unit: Unit) -> None:
        while unit.is_stale and not unit.is_running:
            self._runs += 1
            if self._runs > _MOST_RUNS:
                raise Obstacle(0, 0, "its values take too many different types to compile")
            unit.is_stale, unit.is_running = False, True
            try:
                self._lower(self, unit)
            except NeedsContext:
                unit.needs_context, unit.is_stale, unit.callees = True, False, []
                unit.result.disturb()
            finally:
                unit.is_running = False


def reachable(root: Unit, edges: Callable[[Unit], Any] = lambda unit: unit.callees) -> Iterator[Unit]:
    seen, waiting = {root}, [root]
    while waiting:
        unit = waiting.pop()
        yield unit
        for other in edges(unit):
            if other not in seen:
                seen.add(other)
                waiting.append(other)
