"""A bot's native code, or the reason that it has none."""

import copy
import ctypes
import os
import struct
import textwrap
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal

from chickensim.compiler import native
from chickensim.compiler.budget import Budget
from chickensim.compiler.frontend.capture import Capture, is_plain_number
from chickensim.compiler.frontend.randomness import refuse_unrepeatable
from chickensim.compiler.linker import NativeFunction
from chickensim.compiler.seat_memory import SeatMemories
from chickensim.compiler.status import LEFT_TO_PYTHON, Obstacle, StatusTable
from chickensim.engine.mailbox import SLOTS
from chickensim.engine.table import Table

_LONGEST_ERROR = 200


class Compilation:
    """A bot's native code for one mask width, or the reason that it has none. Other parameters share that code.

    `native(table_address, parameters_address)` returns a move's code. A negative code means that plain Python must be
    asked instead, and then the table is as it was. Raises InputError for randomness that no seed governs.

    `choose` is a function, the method of an instance that every seat starts from, or a class. If it `remembers`, a
    negative code leaves the rest of that seat's game to Python, which can catch up from the log in `memories`.

    `start` names the function of `runtime.entry` at which the code starts. With "describe", what is compiled is not
    a bot but a learner's features, and the code returns 0 in place of a move.
    """

    def __init__(
        self,
        choose: object,
        parameters: Mapping[str, float],
        words: int,
        on_compile: Callable[[], None],
        start: Literal["answer", "describe"] = "answer",
    ) -> None:
        capture = native.unhindered(lambda: Capture(choose))
        classes = {name: type(value) for name, value in parameters.items()}
        self.key = native.digest(native.environment(), words, capture.digest, classes, start)
        self._sources = capture.sources or [getattr(choose, "__name__", type(choose).__name__)]
        self._first_line = capture.functions[0].__code__.co_firstlineno if capture.functions else 1
        self.place = f"{self._sources[0]}:{self._first_line}"

        self.native: NativeFunction | None = None
        self.obstacle = ""  # "mine.py:12: ...", if there is no native code
        self.remembers = False
        self.memories: SeatMemories | None = None
        self.parameters_address, self._lanes = 0, SLOTS
        numbers = [*parameters.values(), *capture.instance_fields.values()]
        try:
            if not all(map(is_plain_number, numbers)):
                raise Obstacle(0, 0, "a parameter is too large for 64 bits")
            self._load(lambda: _compiled(capture, classes, words, start, on_compile))
        except Obstacle as obstacle:
            self.obstacle = self._at(obstacle.source, obstacle.line, obstacle.reason)
            return
        self._numbers = b"".join(struct.pack("d" if type(number) is float else "q", number) for number in numbers)
        self._set_parameters(SeatMemories(self._lanes) if self.remembers else None)

    def for_other_tables(self, lanes: int) -> "Compilation":
        """The same code, with memories of its own for so many lanes."""
        other = copy.copy(self)
        other._lanes = lanes
        other._set_parameters(SeatMemories(lanes) if self.remembers else None)
        return other

    def leave_to_python(self, table: Table) -> None:
        """Have the code hand back all that the seat to move is asked in the rest of this game."""
        assert self.native
        # Code that remembers has noted its own hand-back. Any other can be asked again for the reason.
        again = Table.from_buffer_copy(table)
        code = 0 if self.remembers else self.native(ctypes.addressof(again), self.parameters_address)
        if not self.memories:
            self.memories = SeatMemories(self._lanes)
            self._parameters[0] = self.memories.address
        self.memories.leave_to_python(table, code if code < 0 else -LEFT_TO_PYTHON)

    def why_handed_back(self, code: int) -> str:
        """For a negative code from `native`, the line and the reason, as in `obstacle`."""
        return self._at(*self._statuses.explain(-code))

    def _set_parameters(self, memories: SeatMemories | None) -> None:
        words = struct.pack("q", memories.address if memories else 0) + self._numbers
        self.memories, self._parameters = memories, (ctypes.c_int64 * (len(words) // 8)).from_buffer_copy(words)
        self.parameters_address = ctypes.addressof(self._parameters)

    def _load(self, compile_it: Callable[[], native.Compiled]) -> None:
        try:
            self.native, facts = native.load(self.key, compile_it)
        except LookupError as error:
            raise Obstacle(0, 0, str(error)) from None
        if self.native is None:
            raise Obstacle(*facts["obstacle"])
        self._statuses, self.remembers = StatusTable(*facts["statuses"]), facts["remembers"]

    def _at(self, source: int, line: int, reason: str) -> str:
        return f"{self._sources[source]}:{line or self._first_line}: {reason}"


def _compiled(
    capture: Capture, classes: dict[str, type], words: int, start: str, on_compile: Callable[[], None]
) -> native.Compiled:
    for function in capture.functions:
        refuse_unrepeatable(function)
    try:
        if not capture.functions:
            raise Obstacle(0, 0, "only a function made by `def` or `lambda` compiles")
        budget = Budget(capture)
        on_compile()
        from chickensim.compiler.lowering.module import ENTRY, lower
        from chickensim.compiler.lowering.optimizer import machine_code

        text, statuses, remembers = lower(capture, classes, words, start, budget)
        return machine_code(text, ENTRY), {"statuses": statuses, "remembers": remembers}
    except Obstacle as obstacle:
        return None, {"obstacle": obstacle.args}
    except RecursionError:
        return None, {"obstacle": (0, 0, "it is nested too deeply to compile")}
    except Exception as error:
        # Whatever is wrong with the compiler, the bot can still play. What may not recur is kept out of the cache.
        if os.environ.get("CHICKENSIM_DEBUG") or isinstance(error, MemoryError | OSError):
            raise
        return None, {"obstacle": (0, 0, f"the compiler failed on it, which is a bug: {_described(error)}")}


def _described(error: Exception) -> str:
    """An error of the compiler's own, on one line, with the place in the compiler that raised it."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    words = textwrap.shorten(f"{type(error).__name__}: {error}", _LONGEST_ERROR)
    return f"{words} ({Path(frame.filename).name}:{frame.lineno})"
