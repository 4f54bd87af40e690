"""The bots that a worker is to play with."""

import uuid
from dataclasses import dataclass, field

from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules


@dataclass(frozen=True, eq=False)
class Roster:
    """Bots, with the rules and the seed that they play under. A table names each by its place among `entrants`."""

    rules: Rules
    seed: int
    entrants: tuple[PreparedBot, ...]
    # Lets a worker that has it already be spared another copy.
    key: str = field(init=False, default_factory=lambda: uuid.uuid4().hex)
