"""Which calls are always inlined, and which never. LLVM decides for the others."""

from chickensim.compiler.frontend.origin import Origin
from chickensim.compiler.lowering.optimizer import MOST_LINES_TO_OPTIMIZE
from chickensim.compiler.lowering.program import Specialization
from chickensim.compiler.lowering.types import Aggregate, Type
from chickensim.compiler.runtime.arrays import Array

_MOST_INLINED_LINES = 1500
_MOST_INLINED_LINES_OF_AUTHOR = 6000
# A function that would take in more lines than the first of these takes in only callees as small as the second.
_MOST_LINES_TAKEN_IN, _SMALL = 40_000, 200


class Inlining:
    def __init__(self, recursive: set[Specialization]) -> None:
        self._recursive = recursive
        self._sizes: dict[Specialization, int] = {}

    def attribute(self, specialization: Specialization) -> str:
        if _is_noinline(specialization):
            return "noinline"
        if specialization in self._recursive:
            return ""
        is_marked = hasattr(specialization.routine.function, "inlined")
        most = _MOST_INLINED_LINES_OF_AUTHOR if specialization.routine.origin is Origin.AUTHOR else _MOST_INLINED_LINES
        return "alwaysinline" * (is_marked or (not specialization.has_loop and self.size(specialization) < most))

    def inlined_in(self, caller: Specialization) -> list[Specialization]:
        """The callee of each call that is always inlined."""
        callees = [each for each in caller.callees if self.attribute(each) == "alwaysinline"]
        is_crowded = sum(map(self.size, callees)) > _MOST_LINES_TAKEN_IN
        return [each for each in callees if not is_crowded or self.size(each) <= _SMALL]

    def crowded_out_of(self, caller: Specialization) -> set[Specialization]:
        """The callees that are inlined elsewhere, but must not be here."""
        return {each for each in caller.callees if self.attribute(each) == "alwaysinline"} - {*self.inlined_in(caller)}

    def size(self, specialization: Specialization) -> int:
        """Its count of lines, with those of all that is always inlined in it."""
        if specialization not in self._sizes:
            taken_in = sum(map(self.size, self.inlined_in(specialization)))
            self._sizes[specialization] = len(specialization.lines) + taken_in
        return self._sizes[specialization]


def _is_noinline(specialization: Specialization) -> bool:
    # Scratch is large, so it must not end up in each frame of a recursive search.
    if specialization.has_scratch or hasattr(specialization.routine.function, "is_noinline"):
        return True
    if len(specialization.lines) > MOST_LINES_TO_OPTIMIZE:
        return True
    # A call costs little beside a loop over an array, and LLVM takes seconds over a function that holds many.
    is_library_loop = (
        specialization.routine.origin is Origin.RUNTIME
        and specialization.has_loop
        and not specialization.routine.scope.is_generator
    )
    return is_library_loop and any(map(_holds_array, specialization.types))


def _holds_array(kind: Type) -> bool:
    return isinstance(kind, Aggregate) and (kind.constructor is Array or any(map(_holds_array, kind.fields)))
