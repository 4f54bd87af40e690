"""A loaded bot with its parameters set, which can be asked for a move as plain Python or as native code."""

import contextlib
import ctypes
import functools
import traceback
from collections.abc import Callable, Iterable, Mapping

from chickensim.bot import draws
from chickensim.bot.randomness import seat_randomness
from chickensim.bot.view import view_of
from chickensim.compiler import Compilation
from chickensim.engine.table import Table
from chickensim.roster.loader import LoadedBot
from chickensim.roster.parameters import ParameterValue
from chickensim.tiles import NO_MOVE, Move


class Player:
    """A bot that can be asked. With no native code in its `compilation`, it plays as plain Python."""

    def __init__(
        self, loaded: LoadedBot, parameters: Mapping[str, ParameterValue], compilation: Compilation | None = None
    ) -> None:
        self.loaded, self.compilation = loaded, compilation
        self.native = compilation.native if compilation else None
        self.choose = functools.partial(loaded.choose, **parameters) if parameters else loaded.choose

    def ask_native(self, table: Table) -> int:
        """The code of its move for the seat to move, which may be illegal."""
        assert self.native and self.compilation
        return self.native(ctypes.addressof(table), self.compilation.parameters_address)

    def ask_plain(self, table: Table) -> object:
        """Whatever it returns for the seat to move. Call this inside `playing`."""
        draws.set_asked_table(table)
        return self.choose(view_of(table, table.seat))


def code_of_answer(answer: object) -> int:
    """The `move_code` of what a bot returned, or NO_MOVE."""
    return answer._key if isinstance(answer, Move) else NO_MOVE


def playing(players: Iterable[Player]) -> contextlib.AbstractContextManager[None]:
    """While these may be asked as plain Python, `random` and `np.random` draw from the asked seat's stream."""
    return seat_randomness(namespace for player in players for namespace in player.loaded.namespaces)


def place_of(error: BaseException, is_source: Callable[[str], bool]) -> str:
    """`mine.py:12`: the last line of the bot's own code that an exception passed through, if any."""
    lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return next((f"{file}:{line}" for file, line in reversed(lines) if is_source(file)), "")
