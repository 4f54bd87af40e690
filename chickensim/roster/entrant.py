"""A bot as plain data, which can be sent to a worker or saved with a run."""

import functools
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

ParameterValue = float | int | bool


@dataclass(frozen=True)
class Bundle:
    """All that it takes to load a bot. `files` is empty until the bot has been loaded once."""

    path: str  # absolute; empty for a function given from Python
    shown: str  # the path as messages give it
    working_folder: str
    shipped_folder: str
    files: Mapping[str, bytes] = field(default_factory=dict)  # by absolute path: its source, siblings and data
    reads_while_playing: bool = False
    pickled: bytes = b""  # a function given from Python, whose sources are then in `files`

    @functools.cached_property
    def digest(self) -> str:
        hashes = [(path, hashlib.sha256(content).digest()) for path, content in sorted(self.files.items())]
        return hashlib.sha256(repr((self.path, hashes)).encode() + self.pickled).hexdigest()


@dataclass(frozen=True)
class Nominee:
    """A bot that has been named, but not yet loaded."""

    name: str
    source: str  # as a command takes it, without parameters; empty for a function
    bundle: Bundle
    settings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Entrant:
    """A bot that has been loaded, and is ready to play under one set of rules."""

    name: str
    source: str
    bundle: Bundle
    description: str
    defaults: Mapping[str, ParameterValue]
    parameters: Mapping[str, ParameterValue]  # every one, in the order of `choose`
    compiled: bool
    why_plain: str = ""  # "mine.py:12: ...", unless it is compiled or was asked to play plain

    @property
    def spec(self) -> str:
        """The BOT to paste into a command."""
        changed = {name: value for name, value in self.parameters.items() if value != self.defaults[name]}
        return with_settings(self.source or self.name, {name: spell(value) for name, value in changed.items()})

    def is_same_bot(self, other: "Entrant") -> bool:
        return self.bundle.digest == other.bundle.digest and self.parameters == other.parameters


def spell(value: ParameterValue) -> str:
    return str(value).lower()


def with_settings(name: str, settings: Mapping[str, str]) -> str:
    return f"{name}:{','.join(f'{key}={value}' for key, value in settings.items())}" if settings else name
