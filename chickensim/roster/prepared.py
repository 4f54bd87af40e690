"""A bot that is ready to sit, as plain data that can be sent to a worker or saved with a run."""

from collections.abc import Mapping
from dataclasses import dataclass

from chickensim.roster.parameters import ParameterValue, spell, with_settings
from chickensim.roster.source import BotSource


@dataclass(frozen=True)
class PreparedBot:
    """A bot that has been loaded, and is ready to play under one set of rules."""

    name: str
    argument: str
    source: BotSource
    description: str
    defaults: Mapping[str, ParameterValue]
    parameters: Mapping[str, ParameterValue]  # every one, in the order of `choose`
    compiled: bool
    why_plain: str = ""  # "mine.py:12: ...", unless it is compiled or was asked to play plain
    differs: bool = False  # whether an audit has found its compiled code to differ from plain Python

    @property
    def spec(self) -> str:
        """The BOT to paste into a command."""
        changed = {name: value for name, value in self.parameters.items() if value != self.defaults[name]}
        return with_settings(self.argument or self.name, {name: spell(value) for name, value in changed.items()})

    def is_same_bot(self, other: "PreparedBot") -> bool:
        return self.source.digest == other.source.digest and self.parameters == other.parameters
