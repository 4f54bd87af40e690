"""Spreads a job's deals over a pool, and hands them back in order, whatever happens to the workers."""

import collections
import heapq
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from chickensim.errors import ChickensimError
from chickensim.tournament.batch import play_deals
from chickensim.tournament.blame import suspicion
from chickensim.tournament.faults import Fault, FaultError
from chickensim.tournament.job import Job, Played
from chickensim.tournament.observer import Observer
from chickensim.tournament.pool import Pool
from chickensim.tournament.supervisor import WorkerLost

BATCH_SECONDS = 0.2
MOST_BLAMELESS_FAILURES = 10

_GROWTH = 16
# These bound a worker's memory.
_MOST_GAMES = 20_000
_MOST_RECORDS = 2_000
_MOST_PAIR_CELLS = 1_000_000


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
                if isinstance(outcome, Fault):
                    raise FaultError(outcome)
                dealer.handed = outcome.stop
                dealer.keep_busy()
                yield outcome
    finally:
        for future in dealer.running:
            future.cancel()


class _Dealer:
    def __init__(self, pool: Pool, job: Job, start: int, stop: int, observer: Observer) -> None:
        self.pool, self.job, self.stop, self.observer = pool, job, stop, observer
        self.handed = self.fresh = self.played = start
        self.size = 1
        self.running: dict[Future[Played], tuple[int, int]] = {}
        self.again: list[tuple[int, int]] = []
        self.ready: dict[int, Played | Fault] = {}
        self.suspects: dict[int, Fault] = {}  # by the deal that is being played again
        self.failures: collections.Counter[int] = collections.Counter()

        games, rounds = job.schedule.games_per_deal, len(job.rules.doubles)
        self.rounds_per_deal = games * rounds
        most = [_MOST_GAMES // games, _MOST_PAIR_CELLS // job.schedule.ranked**2]
        self.most = max(
            1, min(*most, _MOST_RECORDS // self.rounds_per_deal if "records" in job.details else _MOST_GAMES)
        )

    def keep_busy(self) -> None:
        """Each slot has a batch to play and one in waiting, unless a suspect would make that work a waste."""
        while len(self.running) < 2 * self.pool.slots:
            if self.again and self.again[0][0] <= min(self.suspects, default=self.stop):
                span = heapq.heappop(self.again)
            elif self.fresh < self.stop and not self.suspects and len(self.ready) < 8 * self.pool.slots:
                # Smaller towards the end, so that the slots finish together.
                share = max((self.stop - self.fresh) // self.pool.slots, self.size // 8, 1)
                span = (self.fresh, min(self.fresh + min(self.size, share), self.stop))
                self.fresh = span[1]
            else:
                return
            self.running[self.pool.submit(play_deals, self.job, *span)] = span

    def collect(self) -> None:
        done, _ = wait(self.running, timeout=0.1, return_when=FIRST_COMPLETED)
        for future in done:
            start, stop = self.running.pop(future)
            try:
                self._succeed(future.result())
            except (FaultError, WorkerLost) as failure:
                self._fail(start, stop, failure)
        self.observer.progress((self.played + self.pool.rounds_under_way() / self.rounds_per_deal) / self.stop)

    def _succeed(self, played: Played) -> None:
        count = played.stop - played.start
        self.ready[played.start] = played
        self.played += count
        fitting = int(count * BATCH_SECONDS / max(played.seconds, 1e-6))
        self.size = max(1, min(max(fitting, self.size // 2), _GROWTH * max(count, self.size), self.most))
        if suspect := self.suspects.pop(played.start, None):
            self.observer.note(
                f"A batch was lost while {suspect.bot} was to move ({suspect.what}), but that did not happen again"
                f" on deal {suspect.deal}. Nobody is blamed, and the run goes on."
            )

    def _fail(self, start: int, stop: int, failure: FaultError | WorkerLost) -> None:
        fault = suspicion(failure, self.job.entrants, self.job)
        deal = start if fault is None or fault.deal is None else fault.deal - 1
        if fault is None or not start <= deal < stop:
            self.failures[start] += 1
            if self.failures[start] >= MOST_BLAMELESS_FAILURES:
                raise ChickensimError(f"{failure}, {MOST_BLAMELESS_FAILURES} times over, with no bot to blame.")
            heapq.heappush(self.again, (start, stop))
            return
        before = self.suspects.get(deal)
        if (before and (before.bot, before.position) == (fault.bot, fault.position)) or self.failures[deal] >= 2:
            self.suspects[deal] = self.ready[deal] = fault
            return
        self.failures[deal] += 1
        self.suspects[deal] = fault
        for span in ((start, deal), (deal, deal + 1), (deal + 1, stop)):
            if span[0] < span[1]:
                heapq.heappush(self.again, span)
