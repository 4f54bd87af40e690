"""`PythonPlayer`: a Python bot whose code is loaded in this process, and may be compiled."""

import contextlib
import ctypes
import functools
import os
from collections.abc import Callable
from typing import Any

from chickensim.bot.view import View, view_of
from chickensim.compiler import Compilation
from chickensim.engine.codes import mask_words
from chickensim.engine.table import Table, copy_table, new_table
from chickensim.errors import InputError
from chickensim.faults.fault import place_of
from chickensim.players.memory import dump_memory, load_memory
from chickensim.players.player import Player
from chickensim.roster.loader import LoadedBot
from chickensim.roster.parameters import is_bot_class
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules


class PythonPlayer(Player):
    """It plays as plain Python until `compile` gives it native code.

    Of a class, it keeps an instance for each seat that it holds, until another game begins at that table.
    """

    def __init__(self, bot: PreparedBot, loaded: LoadedBot) -> None:
        super().__init__(bot)
        self.loaded, self.sources, self.namespaces = loaded, loaded.sources, loaded.namespaces
        self.is_class = is_bot_class(loaded.strategy)
        self.hears_of_rounds = self.is_class and hasattr(loaded.strategy, "round_over")
        self._to_compile: Any = None
        # By the address of the table and the seat: which game it is for, and the instance.
        self._instances: dict[tuple[int, int], tuple[tuple[int, int], Any]] = {}
        with_parameters = functools.partial(loaded.strategy, **bot.parameters) if bot.parameters else loaded.strategy
        self.choose = self._in_its_folder(self._choose_by_instance if self.is_class else with_parameters)

    def find_what_to_compile(self, rules: Rules) -> None:
        """The first step of compiling, and the only one that runs the bot's code: of a class, it makes an instance."""
        self._to_compile = self._method_for_all_games(rules) if self.is_class else self.loaded.strategy

    def compile(self, rules: Rules, on_compile: Callable[[], None]) -> None:
        """The second step, which gives it `native` code or else an `obstacle`."""
        if self._to_compile is not None:
            parameters = {} if self.is_class else self.bot.parameters
            try:
                self.compilation = Compilation(self._to_compile, parameters, mask_words(rules), on_compile)
            except Exception as error:
                if isinstance(error, InputError) or os.environ.get("CHICKENSIM_DEBUG"):
                    raise
                self.obstacle = compiler_failure(f"raised {type(error).__name__}")
            else:
                self.native, self.obstacle = self.compilation.native, self.compilation.obstacle

    def run_round_over(self, table: Table) -> None:
        # The view is of a copy in which no tile fits, so that it offers no moves.
        seat, ended = table.seat, Table()
        copy_table(ended, table)
        ended.fit_low = ended.fit_high = 0
        self._show(self._in_its_folder(lambda view: self._instance(table, seat).round_over(view)), view_of(ended, seat))

    def forget_games(self) -> None:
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

    def _choose_by_instance(self, view: View) -> Any:
        return self._instance(view._table, view.seat).choose(view)

    def _instance(self, table: Table, seat: int) -> Any:
        place, game = (ctypes.addressof(table), seat), (table.game_key, table.game)
        if place not in self._instances or self._instances[place][0] != game:
            self._instances[place] = game, self.loaded.strategy(**self.bot.parameters)
        return self._instances[place][1]

    def _method_for_all_games(self, rules: Rules) -> Any:
        """The `choose` of one instance that can stand for them all, if there is such a one."""
        cls: Any = self.loaded.strategy
        if self.hears_of_rounds:
            self.obstacle = f"{_place_of_function(cls.round_over)}: it remembers from round to round"
            return None
        table = new_table(rules)
        try:
            instance = self._show(self._in_its_folder(lambda view: cls(**self.bot.parameters)), view_of(table, 0))
        except Exception as error:
            self.obstacle = f"{place_of(error, self.sources.__contains__)}: making an instance fails"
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


def _place_of_function(function: object) -> str:
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else "Bot"
