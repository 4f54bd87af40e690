"""What is known of a whole bot while it is compiled: its functions, the types that are still growing, and its data."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Callable, Hashable, Iterator
from types import FunctionType
from typing import Any, NamedTuple

from chickensim.compiler import assumptions
from chickensim.compiler.budget import Budget
from chickensim.compiler.frontend.capture import Capture
from chickensim.compiler.frontend.origin import Origin
from chickensim.compiler.frontend.scopes import Scope
from chickensim.compiler.lowering.types import Operand, Type, ranked, union_of
from chickensim.compiler.status import LEFT_TO_PYTHON


class Unsupported(Exception):
    """The code at hand has no compiled meaning, so its path ends in a hand-back. The message is the reason."""


def assume(name: str) -> None:
    """Raises Unsupported unless the check of this name passes."""
    if not assumptions.holds(name):
        raise Unsupported(f"the {name} of this Python or NumPy work otherwise than compiled code assumes")


class NeedsContext(Exception):
    """A library function has turned out to make objects, so each of its callers needs a copy of its own.

    Otherwise all the lists that `sorted` returns would come from one allocation site, and share one type of item.
    """


@dataclasses.dataclass(frozen=True)
class Routine:
    """A function's code. `function` is the live one that it is or lies within, which resolves outside names."""

    scope: Scope
    function: FunctionType
    origin: Origin
    runs_to_its_end: bool = False  # as the generator of a contextmanager does


class TypeVariable:
    """A type that can only grow, such as that of a list's items or of a function's result.

    It starts as None, which means that no value has got there yet. Whoever has read it is run again when it grows.
    """

    def __init__(self) -> None:
        self.type: Type | None = None
        self.readers: set[Specialization] = set()

    def read(self, reader: Specialization) -> Any:
        self.readers.add(reader)
        return self.type

    def widen(self, kind: Type) -> None:
        wider = kind if self.type is None else union_of([self.type, kind])
        if wider is not self.type:
            self.type = wider
            self.invalidate()

    def invalidate(self) -> None:
        for reader in self.readers:
            reader.is_stale = True
        self.readers.clear()


class Layout:
    """An LLVM struct that gains fields as they are asked for.

    A field keeps its index when its type grows, since the new parts go at the end. The definition is written last of
    all.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.fields: dict[tuple[Hashable, str, int], int] = {}

    def indices(self, label: Hashable, parts: tuple[str, ...]) -> list[int]:
        return [self.fields.setdefault((label, part, rank), len(self.fields)) for part, rank in ranked(parts)]

    def definition(self) -> str:
        return f"{self.name} = type {{{', '.join(part for _, part, _ in self.fields)}}}"


class Specialization:
    """One LLVM function: a routine, specialized for the types of its arguments.

    `context` is the chain of calls from the author's code to a library function that makes objects. It is None for any
    other function, whose callers all share one specialization.
    """

    def __init__(self, name: str, routine: Routine, types: tuple[Type, ...], context: tuple[Any, ...] | None) -> None:
        self.name, self.routine, self.types, self.context = name, routine, types, context
        self.result = TypeVariable()  # of a generator, what it yields
        self.is_stale = True
        self.is_running = False
        self.needs_context = False
        self.allocates = False
        self.loop_types: dict[Hashable, dict[str, Type]] = {}
        self.inner_frames: set[Specialization] = set()  # the generators whose frames lie within this one's
        # From the latest run.
        self.lines: list[str] = []
        self.callees: list[Specialization] = []
        # The status of the last path that was sure to fail. It is the reason given if no path returns.
        self.certain_failure = 0
        self.has_loop = False
        self.has_scratch = False


class Static(NamedTuple):
    """An object from the top of the bot's file. `definition` gives its LLVM type and content, once types are final."""

    kind: Type
    definition: Callable[[], tuple[str, str]]
    alignment: int = 16


class Numbering(dict[Any, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


class Program:
    """The tables that all the functions of one bot share, in one attempt at lowering it.

    `thawed` holds what earlier attempts have found the bot to change, which is then no constant. An object goes by its
    id, and a variable by its holder's id and its name.
    """

    def __init__(
        self,
        capture: Capture,
        parameter_classes: dict[str, type],
        words: int,
        thawed: dict[Hashable, object],
        lower: Callable[[Program, Specialization], None],
        budget: Budget,
    ) -> None:
        self.capture, self.words, self._lower, self.budget = capture, words, lower, budget
        self.thawed, self.to_thaw = thawed, dict[Hashable, object]()
        self.remembers = bool(thawed)
        self.statics: dict[str, Static] = {}
        self.written: set[Type] = set()  # the types of the records, items and buffers that some line writes to
        self.specializations: dict[Hashable, Specialization] = {}
        self.inferred: collections.defaultdict[Hashable, TypeVariable] = collections.defaultdict(TypeVariable)
        self.layouts: dict[Hashable, Layout] = {}
        self.memo: dict[Hashable, Any] = {}  # what must be made only once, such as a function's routine
        # By the id of an object. The object is kept too, so that nothing else comes to have its id.
        self.constants: dict[int, tuple[Operand, object]] = {}
        self.globals: dict[str, str | Callable[[], str]] = {}  # a function stands for a line that needs final types
        self.parameter_classes = parameter_classes
        # The instance's fields are handed over after the parameters.
        self.parameter_indices = {name: at for at, name in enumerate(capture.instance_fields, len(parameter_classes))}
        self.move_cells = Numbering()
        self.move_cell_bytes = 0

        # Compiled code knows each of these by a number.
        self.tags = Numbering()
        self.metadata_nodes = Numbering()
        self.strings = Numbering({"": 0})
        self.string_methods: list[Callable[[str], Any]] = []
        self.locations = Numbering({None: 0})  # (source, line)
        self.reasons = Numbering({("", None): 0})  # (words, the exception that Python would raise)
        self.reasons["plain Python has taken over this game", None] = LEFT_TO_PYTHON

    def thaw(self, changed: object, key: Hashable = None) -> None:
        """Ask for another attempt, in which this is no constant. Meanwhile, the change is left out of the code."""
        if (key := key or id(changed)) not in self.thawed:
            self.to_thaw[key] = changed

    def needs_memory(self) -> None:
        """Ask for another attempt, unless this one already gives each seat a memory."""
        if not self.remembers:
            self.thaw(self.capture)

    def layout(self, owner: Hashable) -> Layout:
        if owner not in self.layouts:
            self.layouts[owner] = Layout(f"%layout{len(self.layouts)}")
        return self.layouts[owner]

    def metadata(self, content: str) -> str:
        """The name of a node of metadata."""
        return f"!{self.metadata_nodes[content]}"

    def specialization(
        self, routine: Routine, types: tuple[Type, ...], context: tuple[Any, ...] | None
    ) -> Specialization:
        """The specialization for these types, which is made and lowered first if need be."""
        key = routine, types, context
        if key not in self.specializations:
            name = f'@"{routine.scope.node.name.encode("ascii", "replace").decode()}.{len(self.specializations)}"'
            self.specializations[key] = Specialization(name, routine, types, context)
        self.refresh(self.specializations[key])
        return self.specializations[key]

    def solve(self, root: Specialization) -> None:
        """Run functions again until no type grows. Then every function's latest instructions agree with the others'.

        Types only grow, but a recursion can nest them ever deeper. The budget is what ends such a search.
        """
        while stale := [each for each in reachable(root) if each.is_stale]:
            # Callees mostly come later in the list. Running them first spares their callers a further run.
            for specialization in reversed(stale):
                self.refresh(specialization)

    def refresh(self, specialization: Specialization) -> None:
        """Lower a specialization until it is no longer stale.

        One that is running has been reached by recursion, and is left alone. Its caller sees the result type so far,
        and is run again when that grows.
        """
        while specialization.is_stale and not specialization.is_running:
            specialization.is_stale, specialization.is_running = False, True
            try:
                self._lower(self, specialization)
            except NeedsContext:
                # This one stays only as a marker, which sends its callers on to copies with a context.
                specialization.needs_context, specialization.is_stale, specialization.callees = True, False, []
                specialization.result.invalidate()
            finally:
                specialization.is_running = False


def reachable(
    root: Specialization, edges: Callable[[Specialization], Any] = lambda each: each.callees
) -> Iterator[Specialization]:
    """The root, and all that it calls directly or not."""
    seen, worklist = {root}, [root]
    while worklist:
        specialization = worklist.pop()
        yield specialization
        for other in edges(specialization):
            if other not in seen:
                seen.add(other)
                worklist.append(other)
