"""Bots that play in the learner's own process, where no supervisor watches them."""

import copy

from chickensim.errors import InputError
from chickensim.players.audit import as_trusted
from chickensim.players.player import Player
from chickensim.players.preparation import new_player, prepare_bot
from chickensim.players.python_player import PythonPlayer
from chickensim.roster.loader import keeping_random_states
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import note


class Opponent:
    """A player with its own copy of the bot's modules, which can be copied and pickled with all that it remembers."""

    def __init__(self, bot: PreparedBot, rules: Rules) -> None:
        self.name, self._rules = bot.name, rules
        with keeping_random_states():
            self.player: Player = new_player(bot, rules)

    @property
    def remembering(self) -> PythonPlayer | None:
        """Its player, if that has a memory to copy. A compiled bot has none, and a program's is out of reach."""
        return self.player if isinstance(self.player, PythonPlayer) and not self.player.native else None

    def __getstate__(self) -> tuple[PreparedBot, Rules, bytes]:
        if not (player := self.remembering):
            return self.player.bot, self._rules, b""
        try:
            return self.player.bot, self._rules, player.memory()
        except Exception as error:
            raise InputError(f"what {self.name} keeps from move to move cannot be copied: {error}") from error

    def __setstate__(self, state: tuple[PreparedBot, Rules, bytes]) -> None:
        bot, rules, memory = state
        Opponent.__init__(self, bot, rules)
        if memory and self.remembering:
            self.remembering.recall(memory)

    def __deepcopy__(self, memo: dict[int, object]) -> "Opponent":
        # One that remembers nothing can serve both environments, which spares loading it again.
        return self if self.player.native else copy.copy(self)

    @classmethod
    def of(cls, spec: BotSpec, rules: Rules) -> "Opponent":
        with keeping_random_states():
            bot = as_trusted(prepare_bot(spec, rules))
        if bot.why_plain:
            note(f"{bot.name} plays as plain Python, which is slower: {bot.why_plain}")
        return cls(bot, rules)
