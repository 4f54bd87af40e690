"""Whose fault a failed task was. A bot is blamed only when it fails twice at the same thing."""

from collections.abc import Sequence
from pathlib import Path

from chickensim.engine.codes import encode_rules
from chickensim.engine.table import CHOICE, Table
from chickensim.roster.entrant import Entrant, Nominee
from chickensim.tournament import board
from chickensim.tournament.faults import Fault, FaultError, fault_at
from chickensim.tournament.job import Job
from chickensim.tournament.supervisor import WorkerLost


def suspicion(
    failure: FaultError | WorkerLost, bots: Sequence[Entrant | Nominee], job: Job | None = None
) -> Fault | None:
    """The fault that a failure would be if it recurred. None if no bot was running."""
    if isinstance(failure, FaultError):
        return failure.fault
    if failure.activity == board.IMPORTING:
        bot = bots[failure.entrant]
        return Fault(bot.name, f"{failure.what}, while it was imported", _place(failure, bot))
    if failure.activity != board.PLAYING or job is None:
        return None
    table = Table.from_buffer_copy(failure.table)
    table.rules = encode_rules(job.rules)
    seated = table.entrants[: job.rules.players]
    # A worker that was killed from outside may have been anywhere, even half way through a move.
    if table.step != CHOICE or table.seat >= len(seated) or max(seated) >= len(bots):
        return None
    try:
        return fault_at(job, table, failure.what, _place(failure, bots[seated[table.seat]]))
    except (LookupError, ValueError):
        return None


def _place(lost: WorkerLost, bot: Entrant | Nominee) -> str:
    own = {Path(path).name for path in (bot.bundle.path, *bot.bundle.files)}
    harness = Path(__file__).parents[1]
    frames = ((file, line) for file, line in lost.stack if Path(file).name in own)
    return next((f"{file}:{line}" for file, line in frames if not Path(file).is_relative_to(harness)), "")
