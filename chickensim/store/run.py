"""A tournament: what was asked for, and how far it has come."""

from dataclasses import dataclass, field
from pathlib import Path

from chickensim.analysis.tally import Tally
from chickensim.faults.fault import Fault
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.tournament.job import Detail, Job
from chickensim.workers.supervisor import DEFAULT_MOVE_TIMEOUT

# Raise this with any change to what a seed gives: the deals, the seatings, a seat's random stream or the play.
ENGINE_VERSION = 1


@dataclass(frozen=True)
class Options:
    """What a run remembers of how it is to be played."""

    on_fault: str = "stop"
    move_timeout: float = DEFAULT_MOVE_TIMEOUT
    keep_rounds: bool = False
    plain: bool = False


@dataclass
class Plan:
    """A run whose bots have not been loaded yet."""

    rules: Rules
    seed: int
    rounds: int
    bots: tuple[BotSpec, ...]
    against: BotSpec | None
    options: Options


@dataclass
class Run:
    """`tally` always covers exactly the first `tally.deals` deals, so a stopped run is a shorter run."""

    rules: Rules
    seed: int
    rounds: int  # as asked for
    bots: tuple[PreparedBot, ...]
    against: PreparedBot | None
    tally: Tally
    dropped: tuple[Fault, ...] = ()
    timing: dict[str, float] = field(default_factory=lambda: {"startup": 0.0, "play": 0.0})
    out: Path | None = None
    engine_version: int = ENGINE_VERSION  # its rounds can be played again only if this is ENGINE_VERSION
    options: Options = field(default_factory=Options)
    first_deal: str = ""  # a digest of how it came out, by which `resume` can tell that play has changed

    def job(self, *details: Detail) -> Job:
        return Job.of(self.rules, self.seed, self.bots, self.against, *details)

    @property
    def complete(self) -> bool:
        return self.tally.deals >= self.job().deals_for(self.rounds)
