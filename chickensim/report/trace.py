"""In a worker: counts what happened turn by turn in a batch's rounds, so that only the counts need travel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chickensim.analysis.habits import RoundCounts
from chickensim.analysis.tally import Counts
from chickensim.jobs.job import Job, Played
from chickensim.records.record import Record
from chickensim.records.tables import record_of


@dataclass(frozen=True)
class Highlight:
    """One bot's round. Deals and rounds count from 0."""

    margin: float
    deal: int  # as `watch` counts them, which for isolated bots is one for each game
    round: int
    seat: int
    entrants: tuple[int, ...]
    record: Record


@dataclass(frozen=True)
class Trace:
    """The arrays of `RoundCounts`, summed by [deal, bot, ...], and each bot's first best and worst rounds by margin."""

    points: Counts
    chances: Counts
    taken: Counts
    best: list[Highlight]
    worst: list[Highlight]


def trace_rounds(job: Job, played: Played) -> Trace:
    """The summary of a batch that kept its games, rows and tables."""
    start, stop = played.start, played.stop
    tables, players, bots = played.details["tables"], job.rules.players, job.schedule.ranked
    shape = (stop - start, job.schedule.games_per_deal, len(job.rules.doubles), players)
    entrants = np.broadcast_to(played.details["games"]["entrants"][:, :, None, :players], shape)
    counts = [RoundCounts(table) for table in tables]
    scores = played.details["rows"]["points"][..., :players].astype(np.int64)
    margins = (scores.sum(axis=-1, keepdims=True) - players * scores) / (players - 1)

    def summed(by_seat: list[Any]) -> Counts:
        values = np.reshape(by_seat, (*shape, -1))
        sums = np.zeros((stop - start, bots + 1, values.shape[-1]), np.int64)
        np.add.at(sums, (np.arange(stop - start)[:, None, None, None], entrants), values)
        return sums[:, :bots]

    def highlight(bot: int, sign: int) -> Highlight:
        place = int(np.where(entrants == bot, sign * margins, -np.inf).argmax())
        deal, game, round_, seat = map(int, np.unravel_index(place, shape))
        seated = tuple(entrants[deal, game, round_].tolist())
        table = tables[place // players]
        return Highlight(float(margins.flat[place]), table.deal, round_, seat, seated, record_of(table))

    return Trace(
        points=summed([each.points for each in counts]),
        chances=summed([each.chances for each in counts]),
        taken=summed([each.taken for each in counts]),
        best=[highlight(bot, +1) for bot in range(bots)],
        worst=[highlight(bot, -1) for bot in range(bots)],
    )
