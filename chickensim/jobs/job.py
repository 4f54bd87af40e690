"""What a worker is asked to play, and what it sends back."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from chickensim.analysis.intervals import Floats
from chickensim.analysis.standings import Standings
from chickensim.analysis.tally import Tally
from chickensim.jobs.schedule import Against, Mixed, Schedule
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.rules import Rules
from chickensim.store.run import Run

# What a batch may return beside its tally:
#   observations  `engine.totals.Observation`s, by [measure, deal, bot]
#   games         `engine.totals.Game`s, by [deal, game]
#   rows          `engine.batch.RoundRow`s, by [deal, game, round]
#   tables        each round's finished `Table`, in that same order. They cannot leave the worker: see `Job.summarise`
#   records       a list of `Record`s, in that same order
Detail = Literal["observations", "games", "rows", "tables", "records"]


@dataclass(frozen=True, eq=False)
class Played:
    """The deals from `start` up to `stop`."""

    start: int
    stop: int
    tally: Tally
    details: dict[Detail, Any]
    seconds: float
    # How often compiled bots left a choice to Python, by the bot's name and the reason with its place.
    handed_back: Counter[tuple[str, str]] = dataclasses.field(default_factory=Counter)
    move_times: Floats | float = 0.0  # as `MoveTimer.moments` gives them, if the job is timed


@dataclass(frozen=True, eq=False)
class Job(Roster):
    """A roster with a schedule, so that any of its deals can be played."""

    schedule: Schedule
    details: frozenset[Detail] = frozenset()
    # Runs in the worker, and what it returns takes the place of the detail `tables`.
    summarise: "Callable[[Job, Played], object] | None" = None
    # Whether each game of a deal has tiles of its own. Unless this is set, it has if any bot is isolated.
    fresh_tiles: bool | None = None
    by: str = "margin"  # the measure that the bots are ranked by
    is_timed: bool = False

    @classmethod
    def of(
        cls, rules: Rules, seed: int, bots: tuple[PreparedBot, ...], against: PreparedBot | None, *details: Detail
    ) -> "Job":
        if against is None:
            return cls(rules, seed, bots, Mixed(len(bots), rules.players), frozenset(details))
        schedule = Against(tuple(bot.is_same_bot(against) for bot in bots), rules.players)
        return cls(rules, seed, (*bots, against), schedule, frozenset(details))

    @classmethod
    def of_run(cls, run: Run, *details: Detail) -> "Job":
        return dataclasses.replace(cls.of(run.rules, run.seed, run.bots, run.against, *details), by=run.options.by)

    @classmethod
    def of_versions(
        cls,
        rules: Rules,
        seed: int,
        versions: tuple[PreparedBot, ...],
        field: PreparedBot,
        *details: Detail,
        by: str = "margin",
    ) -> "Job":
        """Versions of one bot, each alone in a field. They get the same tiles even if they are isolated.

        Otherwise luck would drown their small differences. And they are no rivals, so none gains by cheating.
        """
        return dataclasses.replace(cls.of(rules, seed, versions, field, *details), fresh_tiles=False, by=by)

    def summarising(self, summarise: "Callable[[Job, Played], object]") -> "Job":
        """The same job, whose batches come back with a summary of their finished tables."""
        return dataclasses.replace(self, details=self.details | {"tables"}, summarise=summarise)

    @property
    def rounds_per_deal(self) -> int:
        """The rounds in a deal, as `--rounds` counts them."""
        return self.schedule.games_asked_for * len(self.rules.doubles)

    @property
    def all_rounds_per_deal(self) -> int:
        """Counting every challenger's tables."""
        return self.schedule.games_per_deal * len(self.rules.doubles)

    @property
    def shuffles_per_deal(self) -> int:
        """How many of the seed's games of tiles a deal takes. A bot that saw one twice would know others' hands."""
        is_isolated = any(entrant.source.isolated for entrant in self.entrants)
        return self.schedule.games_per_deal if (is_isolated if self.fresh_tiles is None else self.fresh_tiles) else 1

    def standings(self, tally: Tally) -> Standings:
        return Standings(tally, self.rules, self.schedule.alone, self.by)

    def deals_for(self, rounds: int) -> int:
        return -(-rounds // self.rounds_per_deal)


def deals_left(run: Run) -> range:
    """The deals that a run has still to play."""
    return range(run.tally.deals, Job.of_run(run).deals_for(run.rounds))
