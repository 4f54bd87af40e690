"""A bot's native code, or the reason that it has none."""

from collections.abc import Callable, Iterable

from chickensim.compiler.frontend.capture import capture
from chickensim.compiler.frontend.program import Uncompilable
from chickensim.compiler.linker import NativeFunction
from chickensim.compiler.native import native_bot, program_key


class Compilation:
    """A loaded bot's native code for one mask width, or the reason that it has none. It serves any parameters."""

    def __init__(self, choose: object, kinds: Iterable[type], words: int, on_compile: Callable[[], None]) -> None:
        program = capture(choose, list(kinds))
        self.key = program_key(program, words)
        self.place = f"{program.sources[0]}:{program.first_line}"
        self.native: NativeFunction | None = None
        self.obstacle = ""
        try:
            self.native = native_bot(program, self.key, words, on_compile)
        except Uncompilable as obstacle:
            self.obstacle = f"{program.place(obstacle)}: {obstacle.reason}"
