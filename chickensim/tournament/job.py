"""What a worker is asked to play, and what it sends back."""

import uuid
from dataclasses import dataclass, field
from typing import Any, Literal

from chickensim.analysis.tally import Tally
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.tournament.schedule import Against, Mixed, Schedule

# What a batch may return beside its tally:
#   observations  `engine.totals.Observation`s, by [measure, deal, bot]
#   games         `engine.totals.Game`s, by [deal, game]
#   rows          `engine.batch.RoundRow`s, by [deal, game, round]
#   records       a list of `Record`s, in that same order
Detail = Literal["observations", "games", "rows", "records"]


@dataclass(frozen=True, eq=False)
class Job:
    rules: Rules
    seed: int
    entrants: tuple[PreparedBot, ...]
    schedule: Schedule
    details: frozenset[Detail] = frozenset()
    # Lets a worker that has the job already be spared another copy.
    key: str = field(init=False, default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(
        cls, rules: Rules, seed: int, bots: tuple[PreparedBot, ...], against: PreparedBot | None, *details: Detail
    ) -> "Job":
        if against is None:
            return cls(rules, seed, bots, Mixed(len(bots), rules.players), frozenset(details))
        schedule = Against(tuple(bot.is_same_bot(against) for bot in bots), rules.players)
        return cls(rules, seed, (*bots, against), schedule, frozenset(details))

    @property
    def rounds_per_deal(self) -> int:
        """As `--rounds` counts them."""
        return self.schedule.games_asked_for * len(self.rules.doubles)

    def deals_for(self, rounds: int) -> int:
        return -(-rounds // self.rounds_per_deal)


@dataclass(frozen=True, eq=False)
class Played:
    """The deals from `start` up to `stop`."""

    start: int
    stop: int
    tally: Tally
    details: dict[Detail, Any]
    seconds: float
