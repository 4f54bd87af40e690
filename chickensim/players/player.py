"""`Player`: a loaded bot with its parameters set, wherever it runs."""

import abc
import contextlib
import ctypes
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from chickensim.bot import draws
from chickensim.bot.randomness import seat_randomness
from chickensim.bot.view import View, view_of
from chickensim.compiler import Compilation, NativeFunction
from chickensim.engine.batch import NativeBot
from chickensim.engine.table import Table, copy_table
from chickensim.roster.prepared import PreparedBot


class Player(abc.ABC):
    """A bot's code, ready to run. Its methods check nothing, so get a move through `players.asking`."""

    choose: Callable[[View], Any]
    is_class = False
    hears_of_rounds = False  # whether it has a `round_over`
    is_playing = False  # whether it is inside `playing`

    # The rest is empty for a bot whose code is not in this process.
    compilation: Compilation | None = None
    native: NativeFunction | None = None
    obstacle = ""  # "mine.py:12: ...", if it could not be compiled
    sources: Mapping[str, str] = {}  # the text of each file, by the name that its code objects carry

    def __init__(self, bot: PreparedBot) -> None:
        self.bot = bot

    @property
    def native_bot(self) -> NativeBot:
        """What the compiled engine calls it by. The address is 0 if it has no compiled code."""
        if self.native and self.compilation:
            return NativeBot(self.native.address, self.compilation.parameters_address, self.hears_of_rounds)
        return NativeBot(hears_of_rounds=self.hears_of_rounds)

    def run_compiled(self, table: Table) -> int:
        """The code of its move for the seat to move, which may be illegal. It is negative for a hand-back."""
        assert self.native and self.compilation
        return self.native(ctypes.addressof(table), self.compilation.parameters_address)

    def why_handed_back(self, code: int) -> str:
        """The place and the reason that a negative code from `run_compiled` stands for."""
        assert self.compilation
        return self.compilation.why_handed_back(code)

    def run_plain(self, table: Table) -> object:
        """Whatever its `choose` returns for the seat to move."""
        return self._show(self.choose, view_of(table, table.seat))

    def run_audit(self, table: Table) -> object:
        """The same, for a question that its compiled code has just answered. That code goes on with the game."""
        return self.run_plain(table)

    def forget_audits(self) -> None:  # noqa: B027
        """One was cut short. Its code may have caught that, and then remembered something wrong."""

    @abc.abstractmethod
    def run_round_over(self, table: Table) -> None:
        """Call its `round_over` for the seat that `table.seat` names."""

    @abc.abstractmethod
    def forget_games(self) -> None:
        """Have every seat start afresh, even in a game that it has played before."""

    def may_remember(self) -> bool:
        """False if it is sure that no call so far has left a trace at any seat."""
        return True

    def hurry(self) -> None:  # noqa: B027
        """From now on, watch less closely what its code changes. See `players.haste`."""

    def slow_down(self) -> bool:
        """End that, and tell whether a change has slipped by meanwhile."""
        return False

    def close(self) -> None:  # noqa: B027
        """Let go of whatever it holds outside this process."""

    def _show(self, call: Callable[[View], Any], view: View) -> Any:
        """Call the bot's code with a view, which it is free to keep."""
        if not (self.is_playing or self.bot.source.is_external):
            with playing([self]):
                return self._show(call, view)
        draws.set_asked_table(view._table)
        references = sys.getrefcount(view)
        answer = call(view)
        if sys.getrefcount(view) > references:
            freeze(view)
        return answer


@contextlib.contextmanager
def playing(players: Sequence[Player]) -> Iterator[None]:
    """Meanwhile, `random` and `np.random` draw from the stream of the seat that is asked.

    A player enters this by itself when it is asked. That takes longer than most moves, so put it around a loop too.
    """
    with seat_randomness():
        for player in players:
            player.is_playing = True
        try:
            yield
        finally:
            for player in players:
                player.is_playing = False


def freeze(view: View) -> None:
    """Give a view that a bot has kept its own copy of the table, so that it stays as it is while play goes on."""
    table = Table()
    copy_table(table, view._table)
    object.__setattr__(view, "_table", table)
