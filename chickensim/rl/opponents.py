"""Bots that play in the learner's own process, where no supervisor watches them."""

import contextlib
import copy
import random
from collections.abc import Iterator

import numpy as np

from chickensim.bot.position_text import position_text
from chickensim.bot.view import view_of
from chickensim.engine.moves import is_legal_code
from chickensim.engine.table import Table
from chickensim.errors import InputError
from chickensim.faults.fault import Fault, FaultError, describe_answer, describe_error
from chickensim.roster.player import Player, code_of_answer, place_of, playing
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import note
from chickensim.tournament.audit import as_trusted
from chickensim.tournament.players import new_player, prepare_bot


class Opponent:
    """A bot with its own copy of its modules. Its methods raise FaultError if it breaks."""

    def __init__(self, bot: PreparedBot, rules: Rules) -> None:
        self.name, self._bot, self._rules = bot.name, bot, rules
        with _keeping_random_states():
            self.player: Player = new_player(bot, rules)

    def __getstate__(self) -> tuple[PreparedBot, Rules, bytes]:
        """A bot that has compiled remembers nothing."""
        if self._bot.source.is_program or self.player.native:
            return self._bot, self._rules, b""
        try:
            return self._bot, self._rules, self.player.memory()
        except Exception as error:
            raise InputError(f"what {self.name} keeps from move to move cannot be copied: {error}") from error

    def __setstate__(self, state: tuple[PreparedBot, Rules, bytes]) -> None:
        bot, rules, memory = state
        Opponent.__init__(self, bot, rules)
        if memory:
            self.player.recall(memory)

    def __deepcopy__(self, memo: dict[int, object]) -> "Opponent":
        # One that remembers nothing can serve both environments, which spares loading it again.
        return self if self.player.native else copy.copy(self)

    @classmethod
    def of(cls, spec: BotSpec, rules: Rules) -> "Opponent":
        with _keeping_random_states():
            bot = as_trusted(prepare_bot(spec, rules))
        if bot.why_plain:
            note(f"{bot.name} plays as plain Python, which is slower: {bot.why_plain}")
        return cls(bot, rules)

    def ask(self, table: Table) -> int:
        """The code of its legal move for the seat to move."""
        if self.player.native:
            stream = table.streams[table.seat]
            position, code = stream.position, self.player.ask_native(table)
            if code >= 0 and is_legal_code(table, code):
                return code
            stream.position = position
        with playing([self.player]):
            return self.ask_plain(table)

    def ask_plain(self, table: Table) -> int:
        """`ask`, as plain Python. Call this inside `playing`."""
        try:
            answer = self.player.ask_plain(table)
        except (Exception, SystemExit) as error:
            raise self._fault_of(error, table, table.seat) from error
        if not is_legal_code(table, code := code_of_answer(answer)):
            raise self._fault(describe_answer(answer), "", table, table.seat)
        return code

    def tell_round_over(self, table: Table, seat: int) -> None:
        """Call this inside `playing`."""
        try:
            self.player.tell_round_over(table, seat)
        except (Exception, SystemExit) as error:
            raise self._fault_of(error, table, seat) from error

    def _fault_of(self, error: BaseException, table: Table, seat: int) -> FaultError:
        return self._fault(describe_error(error), place_of(error, self.player.loaded.sources.__contains__), table, seat)

    def _fault(self, what: str, place: str, table: Table, seat: int) -> FaultError:
        position = position_text(view_of(table, seat))
        return FaultError(Fault(self.name, what, place, table.deal + 1, table.round + 1, seat, position))


@contextlib.contextmanager
def _keeping_random_states() -> Iterator[None]:
    """Loading a bot seeds `random` and `np.random`, which here are the learner's."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
