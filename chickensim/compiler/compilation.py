"""A bot's native code, or the reason that it has none."""

import ctypes
from collections.abc import Callable, Mapping

from chickensim.compiler.frontend.capture import capture
from chickensim.compiler.frontend.program import Uncompilable
from chickensim.compiler.linker import NativeFunction
from chickensim.compiler.native import native_bot, program_key
from chickensim.compiler.runtime.support import Parameter


class Compilation:
    """A bot's native code for one mask width, or the reason that it has none. Other parameters share that code."""

    def __init__(
        self, choose: object, parameters: Mapping[str, float], words: int, on_compile: Callable[[], None]
    ) -> None:
        program = capture(choose, [type(value) for value in parameters.values()])
        self._parameters = (Parameter * len(parameters))()
        for slot, value in zip(self._parameters, parameters.values(), strict=True):
            setattr(slot, "real" if isinstance(value, float) else "whole", value)
        self.parameters_address = ctypes.addressof(self._parameters)
        self.key = program_key(program, words)
        self.place = f"{program.sources[0]}:{program.first_line}"
        self.native: NativeFunction | None = None
        self.obstacle = ""
        try:
            self.native = native_bot(program, self.key, words, on_compile)
        except Uncompilable as obstacle:
            self.obstacle = f"{program.place(obstacle)}: {obstacle.reason}"
