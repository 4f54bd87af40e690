"""`PythonPlayer`: a Python bot whose code is loaded in this process, and may be compiled."""

import copy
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
from chickensim.players.memory.import_state import ImportState, Spoilt
from chickensim.players.memory.seats import Seats
from chickensim.players.player import Player
from chickensim.roster.parameters import is_bot_class
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules


class PythonPlayer(Player):
    """It plays as plain Python until `compile` gives it native code.

    It has a memory for each seat of each lane, which lasts until another game begins there.
    """

    def __init__(self, bot: PreparedBot, state: ImportState) -> None:
        super().__init__(bot)
        self.seats, self.sources = Seats(state, bot), state.loaded.sources
        self.choose = self.seats.answer
        self.is_class = is_bot_class(state.loaded.strategy)
        self.hears_of_rounds = self.is_class and hasattr(state.loaded.strategy, "round_over")
        self._to_compile: Any = None

    def find_what_to_compile(self, rules: Rules) -> None:
        """The first step of compiling, and the only one that runs the bot's code: of a class, it makes an instance."""
        if bar := self.seats.state.bar_to_compiling:
            self.obstacle = f"{self.bot.source.shown}: {bar}"
        else:
            self._to_compile = self._start_of_each_seat(rules) if self.is_class else self.seats.state.loaded.strategy

    def compile(self, rules: Rules, on_compile: Callable[[], None]) -> None:
        """The second step, which gives it `native` code or else an `obstacle`."""
        if self._to_compile is not None:
            is_instance = self.is_class and not isinstance(self._to_compile, type)
            parameters = {} if is_instance else self.bot.parameters
            try:
                self._use(Compilation(self._to_compile, parameters, mask_words(rules), on_compile))
            except Exception as error:
                if isinstance(error, InputError) or os.environ.get("CHICKENSIM_DEBUG"):
                    raise
                self.obstacle = compiler_failure(f"raised {type(error).__name__}: {error}")

    def for_other_tables(self, lanes: int) -> "PythonPlayer":
        """A player of the same loaded bot, whose seats have memories of their own."""
        other = copy.copy(self)
        other.seats, other.is_playing = Seats(self.seats.state, self.bot), False
        other.choose = other.seats.answer
        if self.native and self.compilation:
            other._use(self.compilation.for_other_tables(lanes))
        return other

    def run_audit(self, table: Table) -> object:
        return self._show(functools.partial(self.seats.answer, is_audit=bool(self.native)), view_of(table, table.seat))

    def forget_audits(self) -> None:
        self.seats.forget_audits()

    def run_round_over(self, table: Table) -> None:
        # The view is of a copy in which no tile fits, so that it offers no moves.
        ended = Table()
        copy_table(ended, table)
        ended.fit_low = ended.fit_high = 0
        self._show(self.seats.answer, view_of(ended, table.seat))

    def forget_games(self) -> None:
        self.seats.forget()

    def may_remember(self) -> bool:
        return bool(self.seats.questions())

    def hurry(self) -> None:
        state, parameters = self.seats.state, self.bot.parameters
        # Python is then there only to check compiled code or to catch up with it, and must not be what is in doubt.
        if self.native and self.compilation and self.compilation.remembers:
            return
        state.watcher.hurry()
        if not (self.native or self.is_class or state.loaded.folder):
            choose = functools.partial(state.loaded.strategy, **parameters) if parameters else state.loaded.strategy
            self.choose = state.short_cut(choose) or self.seats.answer

    def slow_down(self) -> bool:
        self.choose = self.seats.answer
        if has_slipped := self.seats.state.slow_down():
            self.seats.mend()
        return has_slipped

    def _use(self, compilation: Compilation) -> None:
        self.compilation, self.native, self.obstacle = compilation, compilation.native, compilation.obstacle
        self.seats.compilation = compilation if compilation.native else None

    def _start_of_each_seat(self, rules: Rules) -> Any:
        """The `choose` of one instance, if every seat would make the same and change nothing else. Else the class."""
        table = new_table(rules)

        def make(view: View) -> Any:
            sitting = self.seats.new_sitting()
            sitting.state.run(sitting.changes, sitting.make_instance)
            return None if sitting.changes.are_its_own or table.streams[0].position else sitting.instance.choose

        try:
            choose = self._show(make, view_of(table, 0))
        except Spoilt:
            self.seats.mend()
            choose = None
        except Exception as error:
            self.obstacle = f"{place_of(error, self.sources.__contains__)}: making an instance fails"
            return None
        return choose or self.seats.state.loaded.strategy


def compiler_failure(what: str) -> str:
    """Why a bot plays as plain Python, when compiling it has failed in this way."""
    return f"the compiler {what}, which is no fault of the bot's"
