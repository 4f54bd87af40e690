"""A loaded bot with its parameters set, which can be asked for a move as plain Python or as native code."""

import contextlib
import ctypes
import functools
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from chickensim.bot import draws
from chickensim.bot.randomness import seat_randomness
from chickensim.bot.view import View, view_of
from chickensim.compiler import Compilation, NativeFunction
from chickensim.core.numbering import NO_MOVE
from chickensim.engine.codes import mask_words
from chickensim.engine.table import Table, copy_table, new_table
from chickensim.errors import InputError
from chickensim.roster.loader import LoadedBot
from chickensim.roster.memory import dump_memory, load_memory
from chickensim.roster.parameters import ParameterValue, is_bot_class
from chickensim.rules import Rules
from chickensim.tiles import Move


class Player:
    """A bot that can be asked. It plays as plain Python until `compile` gives it native code.

    Of a class, it keeps an instance for each seat that it holds, until another game begins at that table.
    """

    def __init__(self, loaded: LoadedBot, parameters: Mapping[str, ParameterValue]) -> None:
        self.loaded, self.parameters = loaded, parameters
        self.is_class = is_bot_class(loaded.strategy)
        self.hears_of_rounds = self.is_class and hasattr(loaded.strategy, "round_over")
        self.compilation: Compilation | None = None
        self.native: NativeFunction | None = None
        self.obstacle = ""  # "mine.py:12: ...", if it could not be compiled
        self._to_compile: Any = None
        self._instances: dict[tuple[int, int], tuple[tuple[int, int], Any]] = {}
        with_parameters = functools.partial(loaded.strategy, **parameters) if parameters else loaded.strategy
        self.choose = self._in_its_folder(self._choose_by_instance if self.is_class else with_parameters)

    def find_what_to_compile(self, rules: Rules) -> None:
        """The first step of compiling, and the only one that runs the bot's code: of a class, it makes an instance."""
        self._to_compile = self._method_for_all_games(rules) if self.is_class else self.loaded.strategy

    def compile(self, rules: Rules, on_compile: Callable[[], None]) -> None:
        """The second step, which gives it `native` code or else an `obstacle`."""
        if self._to_compile is not None:
            parameters = {} if self.is_class else self.parameters
            try:
                self.compilation = Compilation(self._to_compile, parameters, mask_words(rules), on_compile)
            except Exception as error:
                if isinstance(error, InputError) or os.environ.get("CHICKENSIM_DEBUG"):
                    raise
                self.obstacle = compiler_failure(f"raised {type(error).__name__}")
            else:
                self.native, self.obstacle = self.compilation.native, self.compilation.obstacle

    def ask_native(self, table: Table) -> int:
        """The code of its move for the seat to move, which may be illegal, or negative if Python must be asked."""
        assert self.native and self.compilation
        return self.native(ctypes.addressof(table), self.compilation.parameters_address)

    def why_handed_back(self, code: int) -> str:
        """The place and the reason that a negative code from its compiled form stands for."""
        assert self.compilation
        return self.compilation.why_handed_back(code)

    def ask_plain(self, table: Table) -> object:
        """Whatever it returns for the seat to move. Call this inside `playing`."""
        return _shown_to(self.choose, view_of(table, table.seat))

    def tell_round_over(self, table: Table, seat: int) -> None:
        """Call its `round_over`, if it has one. Call this inside `playing`."""
        if self.hears_of_rounds:
            # So that a draw at random is from this seat's stream, and the view offers no moves.
            ended = Table()
            copy_table(ended, table)
            ended.seat, ended.fit_low, ended.fit_high = seat, 0, 0
            _shown_to(
                self._in_its_folder(lambda view: self._instance(table, seat).round_over(view)), view_of(ended, seat)
            )

    def forget_games(self) -> None:
        """Have every seat start with a new instance, even in a game that it has played before."""
        self._instances.clear()

    def memory(self) -> bytes:
        """All that it remembers, for `recall`."""
        return dump_memory(self.loaded, self._instances)

    def recall(self, memory: bytes) -> None:
        """Take over the memory of another player of the same bot."""
        self._instances = load_memory(self.loaded, memory)

    def move_tables(self, distance: int) -> None:
        """Have its games go on at copies of their tables, which lie so many bytes further on."""
        self._instances = {(table + distance, seat): each for (table, seat), each in self._instances.items()}

    def close(self) -> None:
        """Let go of whatever it holds outside this process."""

    def _choose_by_instance(self, view: View) -> Any:
        return self._instance(view._table, view.seat).choose(view)

    def _instance(self, table: Table, seat: int) -> Any:
        place, game = (ctypes.addressof(table), seat), (table.game_key, table.game)
        if place not in self._instances or self._instances[place][0] != game:
            self._instances[place] = game, self.loaded.strategy(**self.parameters)
        return self._instances[place][1]

    def _method_for_all_games(self, rules: Rules) -> Any:
        """The `choose` of one instance that can stand for them all, if there is such a one."""
        cls: Any = self.loaded.strategy
        if self.hears_of_rounds:
            self.obstacle = f"{_place_of_function(cls.round_over)}: it remembers from round to round"
            return None
        table = new_table(rules)
        try:
            with playing([self]):
                instance = _shown_to(self._in_its_folder(lambda view: cls(**self.parameters)), view_of(table, 0))
        except Exception as error:
            self.obstacle = f"{place_of(error, self.loaded.sources.__contains__)}: making an instance fails"
            return None
        if table.streams[0].position:
            self.obstacle = f"{_place_of_function(cls.__init__)}: each instance draws at random"
            return None
        return instance.choose

    def _in_its_folder(self, call: Callable[[View], Any]) -> Callable[[View], Any]:
        folder = self.loaded.folder
        if folder is None:
            return call

        def call_there(view: View) -> Any:
            with contextlib.chdir(folder):
                return call(view)

        return call_there


def compiler_failure(what: str) -> str:
    """Why a bot plays as plain Python, when compiling it has failed in this way."""
    return f"the compiler {what}, which is no fault of the bot's"


def _shown_to(call: Callable[[View], Any], view: View) -> Any:
    draws.set_asked_table(view._table)
    references = sys.getrefcount(view)
    answer = call(view)
    if sys.getrefcount(view) > references:
        freeze(view)
    return answer


def freeze(view: View) -> None:
    """Give a view that a bot has kept its own copy of the table, so that it stays as it is while play goes on."""
    table = Table()
    copy_table(table, view._table)
    object.__setattr__(view, "_table", table)


def _place_of_function(function: object) -> str:
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else "Bot"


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
