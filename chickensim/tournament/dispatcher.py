"""Spreads a job's deals over a pool, and hands them back in order, whatever happens to the workers."""

import collections
import contextlib
import heapq
import queue
from collections.abc import Generator
from concurrent.futures import Future

from chickensim.errors import ChickensimError
from chickensim.faults.attribution import PROOF, suspicion, weight
from chickensim.faults.fault import Fault, FaultError
from chickensim.text.progress import Observer
from chickensim.tournament.batch import play_deals
from chickensim.tournament.job import Job, Played
from chickensim.tournament.reenactment import located
from chickensim.workers.pool import Pool
from chickensim.workers.supervisor import WorkerLost

MOST_BLAMELESS_FAILURES = 10

_GROWTH = 16
# These bound a worker's memory.
_MOST_GAMES = 20_000
_MOST_RECORDS = 2_000

Failure = FaultError | WorkerLost


def deals_in_order(pool: Pool, job: Job, start: int, stop: int, observer: Observer) -> Generator[Played, None, None]:
    """Batches that cover the deals exactly. Raises FaultError on reaching the first deal whose fault recurs.

    Batch sizes follow the clock, so a caller's figures must not depend on where batches end.
    """
    dealer = _Dealer(pool, job, start, stop, observer)
    try:
        while dealer.handed < stop:
            dealer.keep_busy()
            dealer.collect()
            while dealer.handed in dealer.ready:
                outcome = dealer.ready.pop(dealer.handed)
                if not isinstance(outcome, Played):
                    raise FaultError(dealer.verdict(*outcome))
                dealer.handed = outcome.stop
                dealer.keep_busy()
                yield outcome
    finally:
        dealer.recall(0)


def deals_at_once(job: Job) -> int:
    """The most that a worker holds in memory."""
    games = job.schedule.games_per_deal
    most = [_MOST_GAMES // games]
    if "records" in job.details:
        most.append(_MOST_RECORDS // (games * len(job.rules.doubles)))
    return max(1, min(most))


def play_stretch(job: Job, start: int, stop: int) -> Played:
    """In a worker. A batch with no details may be of any length, since it is added up piece by piece."""
    step = deals_at_once(job)
    total = play_deals(job, start, min(start + step, stop))
    while total.stop < stop:
        piece = play_deals(job, total.stop, min(total.stop + step, stop))
        total = Played(start, piece.stop, total.tally + piece.tally, {}, total.seconds + piece.seconds)
    return total


class _Dealer:
    def __init__(self, pool: Pool, job: Job, start: int, stop: int, observer: Observer) -> None:
        self.pool, self.job, self.stop, self.observer = pool, job, stop, observer
        self.handed = self.fresh = self.played = start
        self.size = 1
        self.most = deals_at_once(job) if job.details else stop
        self.rounds_per_deal = job.schedule.games_per_deal * len(job.rules.doubles)
        self.running: dict[Future[Played], tuple[int, int]] = {}
        self.finished: queue.SimpleQueue[Future[Played]] = queue.SimpleQueue()
        self.again: list[tuple[int, int]] = []
        self.ready: dict[int, Played | tuple[Fault, Failure]] = {}
        self.suspects: dict[int, list[tuple[Fault, int]]] = {}  # each fault and its weight, by the deal
        self.blameless: collections.Counter[int] = collections.Counter()
        self.excused: set[str] = set()

    def keep_busy(self) -> None:
        """Each slot has a batch to play and one in waiting, unless a suspect would make that work a waste."""
        slots = self.pool.slots
        while len(self.running) < 2 * slots:
            if self.again and self.again[0][0] <= min(self.suspects, default=self.stop):
                span = heapq.heappop(self.again)
            elif self.fresh < self.stop and not self.suspects and len(self.ready) < 8 * slots:
                # Smaller towards the end, so that the slots finish together.
                share = max((self.stop - self.fresh) // slots, self.size // 8, 1)
                span = (self.fresh, min(self.fresh + min(self.size, share), self.stop))
                self.fresh = span[1]
            else:
                return
            future = self.pool.submit(play_stretch, self.job, *span)
            self.running[future] = span
            future.add_done_callback(self.finished.put)

    def collect(self) -> None:
        with contextlib.suppress(queue.Empty):
            future = self.finished.get(timeout=0.1)
            if span := self.running.pop(future, None):
                try:
                    self._succeed(future.result())
                except (FaultError, WorkerLost) as failure:
                    self._fail(*span, failure)
        deals = self.played + self.pool.rounds_under_way() / self.rounds_per_deal
        self.observer.progress(min(deals / self.stop, 1.0))

    def recall(self, deal: int) -> None:
        """Take back the batches that start at a deal or later."""
        for future, span in sorted(self.running.items(), key=lambda item: item[1], reverse=True):
            if span[0] >= deal and future.cancel():
                heapq.heappush(self.again, self.running.pop(future))

    def verdict(self, fault: Fault, failure: Failure) -> Fault:
        self.recall(0)
        if isinstance(failure, FaultError):
            return fault
        bot = next(entrant for entrant in self.job.entrants if entrant.name == fault.bot)
        return located(self.pool, fault, failure, bot, self.job)

    def _succeed(self, played: Played) -> None:
        count = played.stop - played.start
        self.ready[played.start] = played
        self.played += count
        fitting = int(count * self.pool.batch_seconds / max(played.seconds, 1e-6))
        self.size = max(1, min(max(fitting, self.size // 2), max(_GROWTH * count, self.size), self.most))
        for fault, _ in self.suspects.pop(played.start, []):
            if fault.bot not in self.excused:
                self.excused.add(fault.bot)
                self.observer.note(
                    f"A batch was lost when {fault.bot} {fault.what}, but that did not happen again when deal "
                    f"{played.start + 1} was replayed. Nobody is blamed, and the run goes on."
                )

    def _fail(self, start: int, stop: int, failure: Failure) -> None:
        fault = suspicion(failure, self.job.entrants, self.job)
        deal = start if fault is None or fault.deal is None else fault.deal - 1
        if fault is None or not start <= deal < stop:
            self._excuse(start, failure)
            heapq.heappush(self.again, (start, stop))
            return
        # All but the first come from the deal played alone, so the verdict does not depend on where batches end.
        faults = self.suspects.setdefault(deal, [])
        faults.append((fault, weight(failure)))
        if _is_proven(faults):
            self.ready[deal] = (fault, failure)
            return
        if isinstance(failure, WorkerLost) and failure.cause == "killed":
            self._excuse(deal, failure)
        else:
            self.recall(deal + 1)
        for span in ((start, deal), (deal, deal + 1), (deal + 1, stop)):
            if span[0] < span[1]:
                heapq.heappush(self.again, span)

    def _excuse(self, deal: int, failure: Failure) -> None:
        self.blameless[deal] += 1
        if self.blameless[deal] >= MOST_BLAMELESS_FAILURES:
            raise ChickensimError(f"{failure}, {MOST_BLAMELESS_FAILURES} times over, with no bot to blame.")


def _is_proven(faults: list[tuple[Fault, int]]) -> bool:
    """The last one has recurred in the very same position, or else its bot keeps failing somewhere in the deal."""
    last = faults[-1][0]
    own = [(fault, weight) for fault, weight in faults if fault.bot == last.bot]
    same = sum(weight for fault, weight in own if (fault.round, fault.position) == (last.round, last.position))
    return same >= PROOF or sum(2 * weight >= PROOF for _, weight in own) >= 3
