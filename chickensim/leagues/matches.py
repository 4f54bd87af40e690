"""Plays many short jobs side by side, and gives what comes of them in their own order, whatever the workers do."""

import collections
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from chickensim.engine.batch import LANES
from chickensim.engine.mailbox import SLOTS
from chickensim.faults.fault import FaultError
from chickensim.jobs.dispatcher import Dispatcher
from chickensim.jobs.job import Job, Played
from chickensim.players.redo import Mismatch
from chickensim.text.progress import Display, display, shown_on
from chickensim.workers.pool import Pool

K = TypeVar("K")
Outcome = Played | FaultError | Mismatch

_POLLING_SECONDS = 0.01
_MOST_AHEAD = 16  # jobs for each slot


@dataclass
class _Match(Generic[K]):
    key: K
    dispatcher: Dispatcher
    outcomes: collections.deque[Outcome] = field(default_factory=collections.deque)
    has_failed: bool = False

    @property
    def is_over(self) -> bool:
        return self.has_failed or self.dispatcher.is_done

    def poll(self) -> None:
        try:
            self.outcomes.extend(self.dispatcher.next_batches(wait=0))
        except (FaultError, Mismatch) as failure:
            self.outcomes.append(failure)
            self.has_failed = True
            self.dispatcher.close()


class _NotesOnly(Display):
    def __init__(self) -> None:
        self.note = display().note  # type: ignore[method-assign]


def outcomes_in_order(
    pool: Pool, keys: Sequence[K], job_of: Callable[[K], tuple[Job, range]], is_wanted: Callable[[K], bool]
) -> Generator[tuple[K, Outcome], None, None]:
    """Each job's batches, up to any failure. A job that is no longer wanted when its turn comes gives nothing."""
    waiting, under_way = collections.deque(keys), collections.deque[_Match[K]]()
    try:
        while waiting or under_way:
            while waiting and _has_room(pool, under_way):
                if is_wanted(key := waiting.popleft()):
                    under_way.append(_Match(key, _dispatcher(pool, *job_of(key))))
                    under_way[-1].poll()
            for match in under_way:
                if not match.is_over:
                    match.poll()
            while under_way:
                first = under_way[0]
                while first.outcomes and is_wanted(first.key):
                    yield first.key, first.outcomes.popleft()
                if is_wanted(first.key) and not first.is_over:
                    time.sleep(_POLLING_SECONDS)
                    break
                under_way.popleft().dispatcher.close()
            share_left = sum(1 - match.dispatcher.fraction_played for match in under_way if not match.is_over)
            display().progress(1 - (len(waiting) + share_left) / len(keys))
    finally:
        for match in under_way:
            match.dispatcher.close()


def _has_room(pool: Pool, under_way: Sequence[_Match[K]]) -> bool:
    """Not after a failure whose turn has yet to come, since the next jobs may be those of the same bot."""
    playing = [match for match in under_way if not match.is_over]
    is_full = len(playing) >= 2 * pool.slots or len(under_way) >= _MOST_AHEAD * pool.slots
    return not is_full and not any(match.has_failed for match in under_way)


def _dispatcher(pool: Pool, job: Job, deals: range) -> Dispatcher:
    # Enough games to fill the lanes. A slow bot gets fewer at a time, so that its work is shared out and saved.
    games = SLOTS if all(entrant.compiled for entrant in job.entrants) else LANES
    with shown_on(_NotesOnly()):
        return Dispatcher(pool, job, deals, least_batch=games // job.schedule.games_per_deal)
