"""A run as its folder holds it: what was asked for, and how far it has come."""

from dataclasses import dataclass, field
from pathlib import Path

from chickensim.analysis.intervals import Floats
from chickensim.analysis.tally import Tally, ranked_measure
from chickensim.engine import ENGINE_VERSION
from chickensim.errors import InputError
from chickensim.faults.fault import Fault
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT


@dataclass(frozen=True)
class Options:
    """What a run remembers of how it is to be played."""

    on_fault: str = "stop"
    move_timeout: float = DEFAULT_MOVE_TIMEOUT
    keep_rounds: bool = False
    plain: bool = False
    by: str = "margin"

    def __post_init__(self) -> None:
        ranked_measure(self.by)
        if self.on_fault not in ("stop", "drop"):
            raise InputError(f"--on-fault must be 'stop' or 'drop', not {self.on_fault!r}.")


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
    """A run with its bots loaded. `tally` covers exactly the first deals, so a stopped run is a shorter run."""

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
    move_times: Floats | float = 0.0  # the sum of its batches' `Played.move_times`

    @property
    def entrants(self) -> tuple[PreparedBot, ...]:
        """The bots, and then any field."""
        return (*self.bots, self.against) if self.against else self.bots

    def restart(self) -> None:
        """Forget what has been played."""
        self.tally, self.first_deal, self.move_times = Tally.empty(len(self.bots)), "", 0.0
