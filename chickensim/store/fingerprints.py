"""The hashes by which stored figures are tied to what was played.

None of them covers chickensim's version number, so a new release keeps what has been played. One that plays
differently raises `ENGINE_VERSION`. A change to a recipe here needs a migration.
"""

import dataclasses
import functools
import hashlib
from collections.abc import Collection, Sequence

from chickensim.engine import ENGINE_VERSION
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules


def defining_options(rules: Rules) -> dict[str, int | str]:
    """The options that a hash of the rules covers: all but those that `Rules` gives a default, while they have it.

    A new option takes as its default what was played without it, so adding one changes no hash.
    """
    defaults = {field.name: field.default for field in dataclasses.fields(rules)}
    return {option: value for option, value in rules.options().items() if value != defaults[option]}


@dataclasses.dataclass(frozen=True)
class CellIdentity:
    """All that decides what a deal adds to the totals of a study's cell."""

    rules: Rules
    seed: int
    schedule: str  # who sits where, as the `repr` of a schedule gives it
    bots: Sequence[PreparedBot]
    measures: Collection[str]
    engine_version: int = ENGINE_VERSION

    @functools.cached_property
    def fingerprint(self) -> str:
        """The hash under which the cell's totals are saved."""
        table = (self.rules.players, defining_options(self.rules), self.seed, self.schedule)
        # What a bot played before it failed an audit is not to be built on, and isolated bots play other tiles.
        bots = [(bot.source.digest, dict(bot.parameters), bot.differs, bot.source.isolated) for bot in self.bots]
        return hashlib.sha256(repr((self.engine_version, table, bots, sorted(self.measures))).encode()).hexdigest()
