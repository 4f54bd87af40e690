"""A loaded bot with its parameters set, which can be asked for a move as plain Python or as native code."""

import contextlib
import ctypes
import functools
import traceback
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from chickensim.bot import draws
from chickensim.bot.randomness import seat_randomness
from chickensim.bot.view import view_of
from chickensim.compiler import NativeFunction, Parameter, answer_code
from chickensim.engine.table import Table
from chickensim.roster.loader import LoadedBot
from chickensim.roster.parameters import ParameterValue


class Player:
    def __init__(
        self, loaded: LoadedBot, parameters: Mapping[str, ParameterValue], native: NativeFunction | None
    ) -> None:
        self.loaded = loaded
        self.native = native
        self.choose = functools.partial(loaded.choose, **parameters) if parameters else loaded.choose
        self._parameters = (Parameter * len(parameters))()
        for slot, value in zip(self._parameters, parameters.values(), strict=True):
            setattr(slot, "real" if isinstance(value, float) else "whole", value)
        self.parameters_address = ctypes.addressof(self._parameters)

    def ask(self, table: Table) -> int:
        """The code of its move for the seat to move, which may be illegal. What it raises passes through."""
        return self.ask_native(table) if self.native else answer_code(self.ask_plain(table))

    def ask_native(self, table: Table) -> int:
        assert self.native
        return self.native(ctypes.addressof(table), self.parameters_address)

    def ask_plain(self, table: Table) -> object:
        """Whatever it returns. Call this inside `playing`."""
        draws.set_asked_table(table)
        return self.choose(view_of(table, table.seat))


def playing(players: Iterable[Player]) -> contextlib.AbstractContextManager[None]:
    """While these may be asked as plain Python."""
    return seat_randomness(namespace for player in players for namespace in player.loaded.namespaces)


def place_of(error: BaseException, is_source: Callable[[str], bool]) -> str:
    """`mine.py:12`: the last line of the bot's own code that an exception passed through, if any."""
    frames: list[Any] = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return next((f"{file}:{line}" for file, line in reversed(frames) if is_source(file)), "")
