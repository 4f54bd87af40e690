"""The dispatcher hands a job's deals out to a pool in batches, and back in order, whatever happens to the workers."""

import collections
import contextlib
import heapq
import queue
from collections.abc import Generator, Iterator
from concurrent.futures import Future

from chickensim.errors import ChickensimError
from chickensim.faults.attribution import Failure, is_proven, suspicion, weight
from chickensim.faults.fault import Fault, FaultError, SlowBotError
from chickensim.jobs.batch import deals_at_once, play_stretch
from chickensim.jobs.hand_backs import HandBacks
from chickensim.jobs.job import Job, Played
from chickensim.jobs.reenactment import with_traced_line
from chickensim.text.progress import display
from chickensim.workers.pool import Pool
from chickensim.workers.supervisor import WorkerLost

MOST_BLAMELESS_FAILURES = 10
# A bot in a process of its own is blamed for this many faults in one job, even if none of them recurs.
MOST_STRAY_FAULTS = 3

_GROWTH = 16
_WAIT_SECONDS = 0.1
# As a batch ends its lanes run empty, and another process takes as long to wake for few views as for many.
_EXTERNAL_BATCH_SECONDS = 1.0


def deals_in_order(pool: Pool, job: Job, deals: range, least_batch: int = 1) -> Generator[Played, None, None]:
    """Every batch of a `Dispatcher`, for a caller with nothing to do between them."""
    with contextlib.closing(Dispatcher(pool, job, deals, least_batch)) as dispatcher:
        while not dispatcher.is_done:
            yield from dispatcher.next_batches()


class Dispatcher:
    """Has a range of deals played. Batch sizes follow the clock, so no figure may depend on where they end."""

    def __init__(self, pool: Pool, job: Job, deals: range, least_batch: int = 1) -> None:
        self._pool, self._job, self._deals, self._display = pool, job, deals, display()
        self._returned_up_to = self._sent_up_to = deals.start
        self._deals_played = 0
        self._batch_size, self._least_batch = 1, least_batch
        is_external = any(entrant.source.is_external for entrant in job.entrants)
        self._batch_seconds = max(pool.batch_seconds, _EXTERNAL_BATCH_SECONDS * is_external)
        self._largest_batch = deals_at_once(job) if job.details else deals.stop
        self._running: dict[Future[Played], tuple[int, int]] = {}
        self._finished: queue.SimpleQueue[Future[Played]] = queue.SimpleQueue()
        self._to_resend: list[tuple[int, int]] = []  # a heap
        self._ready: dict[int, Played | tuple[Fault, Failure]] = {}  # by first deal
        self._suspects: dict[int, list[tuple[Fault, int]]] = {}  # each fault and its weight, by the deal
        self._blameless: collections.Counter[int] = collections.Counter()
        self._excused: set[str] = set()
        self._strays: collections.Counter[str] = collections.Counter()
        self._hand_backs = HandBacks(pool)

    @property
    def is_done(self) -> bool:
        return self._returned_up_to >= self._deals.stop

    @property
    def fraction_played(self) -> float:
        under_way = self._pool.rounds_under_way() / self._job.all_rounds_per_deal
        return min((self._deals_played + under_way) / len(self._deals), 1.0)

    def next_batches(self, wait: float = _WAIT_SECONDS) -> Iterator[Played]:
        """Wait a moment, and give the batches that are next in order, if any.

        Raises FaultError on reaching the first deal whose fault recurs, and Mismatch if a bot fails an audit.
        """
        self._hand_out()
        self._collect(wait)
        self._display.progress(self.fraction_played)
        while self._returned_up_to in self._ready:
            outcome = self._ready.pop(self._returned_up_to)
            if not isinstance(outcome, Played):
                kind = SlowBotError if isinstance(outcome[1], SlowBotError) else FaultError
                raise kind(self._verdict(*outcome))
            self._returned_up_to = outcome.stop
            self._hand_out()
            yield outcome

    def close(self) -> None:
        self._recall(0)

    def _hand_out(self) -> None:
        """Give each slot a batch to play and one in waiting, unless a suspect would make that work a waste."""
        slots, stop = self._pool.slots, self._deals.stop
        while len(self._running) < 2 * slots:
            if self._to_resend and self._to_resend[0][0] <= min(self._suspects, default=stop):
                span = heapq.heappop(self._to_resend)
            elif self._sent_up_to < stop and not self._suspects and len(self._ready) < 8 * slots:
                # Smaller towards the end, so that the slots finish together.
                share = max((stop - self._sent_up_to) // slots, self._batch_size // 8, 1)
                size = max(min(self._batch_size, share), self._least_batch)
                span = (self._sent_up_to, min(self._sent_up_to + size, stop))
                self._sent_up_to = span[1]
            else:
                return
            future = self._pool.submit(play_stretch, self._job, *span)
            self._running[future] = span
            future.add_done_callback(self._finished.put)

    def _collect(self, wait: float) -> None:
        with contextlib.suppress(queue.Empty):
            future = self._finished.get(timeout=wait)
            if span := self._running.pop(future, None):
                try:
                    self._succeed(future.result())
                except (FaultError, WorkerLost) as failure:
                    self._fail(*span, failure)

    def _recall(self, deal: int) -> None:
        """Take back the batches that start at a deal or later."""
        for future, span in sorted(self._running.items(), key=lambda item: item[1], reverse=True):
            if span[0] >= deal and future.cancel():
                heapq.heappush(self._to_resend, self._running.pop(future))

    def _verdict(self, fault: Fault, failure: Failure) -> Fault:
        self._recall(0)
        if isinstance(failure, FaultError):
            return fault
        bot = next(entrant for entrant in self._job.entrants if entrant.name == fault.bot)
        return with_traced_line(self._pool, fault, failure, bot, self._job)

    def _succeed(self, played: Played) -> None:
        count = played.stop - played.start
        self._ready[played.start] = played
        self._hand_backs.add(played)
        self._deals_played += count
        fitting = int(count * self._batch_seconds / max(played.seconds, 1e-6))
        self._batch_size = max(
            1, min(max(fitting, self._batch_size // 2), max(_GROWTH * count, self._batch_size), self._largest_batch)
        )
        for fault, _ in self._suspects.pop(played.start, []):
            self._strays[fault.bot] += 1
            if fault.bot not in self._excused:
                self._excused.add(fault.bot)
                self._display.note(
                    f"A batch was lost when {fault.bot} {fault.what}, but that did not happen again when deal "
                    f"{played.start + 1} was replayed. Nobody is blamed, and the run goes on."
                )

    def _fail(self, start: int, stop: int, failure: Failure) -> None:
        if isinstance(failure, SlowBotError):
            self._ready[start] = (failure.fault, failure)
            return
        fault = suspicion(failure, self._job.entrants, self._job)
        deal = start if fault is None or fault.deal is None else (fault.deal - 1) // self._job.shuffles_per_deal
        if fault is None or not start <= deal < stop:
            self._excuse(start, failure)
            heapq.heappush(self._to_resend, (start, stop))
            return
        # All but the first come from the deal played alone, so the verdict does not depend on where batches end.
        faults = self._suspects.setdefault(deal, [])
        faults.append((fault, weight(failure)))
        if is_proven(faults) or self._keeps_failing(fault.bot):
            self._ready[deal] = (fault, failure)
            return
        if isinstance(failure, WorkerLost) and failure.cause == "killed":
            self._excuse(deal, failure)
        else:
            self._recall(deal + 1)
        for span in ((start, deal), (deal, deal + 1), (deal + 1, stop)):
            if span[0] < span[1]:
                heapq.heappush(self._to_resend, span)

    def _keeps_failing(self, bot: str) -> bool:
        is_external = any(entrant.name == bot and entrant.source.is_external for entrant in self._job.entrants)
        return is_external and self._strays[bot] + 1 >= MOST_STRAY_FAULTS

    def _excuse(self, deal: int, failure: Failure) -> None:
        self._blameless[deal] += 1
        if self._blameless[deal] >= MOST_BLAMELESS_FAILURES:
            raise ChickensimError(f"{failure}, {MOST_BLAMELESS_FAILURES} times over, with no bot to blame.")
