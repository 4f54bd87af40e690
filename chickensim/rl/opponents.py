"""Bots that play in the learner's own process, where no supervisor watches them."""

import copy

from chickensim.bot.randomness import keeping_random_states
from chickensim.engine.codes import encode_rules
from chickensim.engine.table import OVER, Table
from chickensim.errors import ChickensimError
from chickensim.faults.fault import Misplay
from chickensim.players.asking import ask, compiled_move, tell_seat
from chickensim.players.audit import as_trusted, audited_move, distrust
from chickensim.players.blame import raise_fault
from chickensim.players.memory.seats import Question, table_of
from chickensim.players.player import Player, playing
from chickensim.players.preparation import new_player, prepare_bot
from chickensim.players.python_player import PythonPlayer
from chickensim.players.redo import Mismatch
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import note
from chickensim.tiles import Move
from chickensim.workers.logs import unheard


class Opponent:
    """A player that can be copied and pickled with all that it remembers, unless it is a program.

    A copy is asked again all that its original has been asked in the games under way.
    """

    def __init__(self, bot: PreparedBot, rules: Rules) -> None:
        self.name, self._rules, self._lanes = bot.name, rules, 1
        with keeping_random_states():
            self.player: Player = new_player(bot, rules)

    def sit_at(self, lanes: int) -> None:
        """Make room for its memories of so many tables."""
        if lanes > self._lanes and isinstance(self.player, PythonPlayer):
            self.player, self._lanes = self.player.for_other_tables(lanes), lanes

    def move(self, table: Table, is_audited: bool = False) -> Move:
        """Raises FaultError, or ChickensimError if it fails an audit, since past steps cannot be taken back."""
        player = self.player
        try:
            # `ask` also signals to a supervisor. There is none here, and that takes longer than most compiled moves.
            return (audited_move if is_audited else compiled_move)(player, table) or ask(player, table)
        except Mismatch as mismatch:
            distrust(mismatch, quietly=True)
            advice = "Its moves so far are in doubt. In an environment that you make now, it plays as plain Python."
            raise ChickensimError(f"{mismatch} {advice}") from None

    @property
    def questions(self) -> list[Question]:
        return self.player.seats.questions() if isinstance(self.player, PythonPlayer) else []

    def __getstate__(self) -> tuple[PreparedBot, Rules, int, list[Question]]:
        return self.player.bot, self._rules, self._lanes, self.questions

    def __setstate__(self, state: tuple[PreparedBot, Rules, int, list[Question]]) -> None:
        bot, rules, lanes, questions = state
        Opponent.__init__(self, bot, rules)
        self.sit_at(lanes)
        self._ask_again(questions)

    def __deepcopy__(self, memo: dict[int, object]) -> "Opponent":
        """The two share one loaded bot, which spares importing it again."""
        if not isinstance(self.player, PythonPlayer):
            return copy.copy(self)
        other = object.__new__(Opponent)
        vars(other).update(vars(self), player=self.player.for_other_tables(self._lanes))
        other._ask_again(self.questions)
        return other

    def _ask_again(self, questions: list[Question]) -> None:
        if not questions:
            return
        with playing([self.player]), unheard():
            for table in map(table_of, questions):
                table.rules = encode_rules(self._rules)
                if table.step != OVER:
                    self.move(table)
                    continue
                try:
                    tell_seat(self.player, table)
                except Misplay as misplay:
                    raise_fault(self.player, table, misplay, None)

    @classmethod
    def of(cls, spec: BotSpec, rules: Rules) -> "Opponent":
        with keeping_random_states():
            bot = as_trusted(prepare_bot(spec, rules))
        if bot.why_plain:
            note(f"{bot.name} plays as plain Python, which is slower: {bot.why_plain}")
        return cls(bot, rules)
