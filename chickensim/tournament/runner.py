"""The loop that takes a run to its end, saving as it goes."""

import contextlib
import hashlib
import signal
import threading
import time
from collections.abc import Iterator

from chickensim.analysis.tally import Tally
from chickensim.faults.fault import Fault, FaultError
from chickensim.store.run import Plan, Run
from chickensim.store.run_folder import Folder
from chickensim.text.progress import Observer, Pace, duration_text
from chickensim.tournament.dispatcher import deals_in_order
from chickensim.tournament.entries import enter
from chickensim.tournament.job import Played
from chickensim.workers.pool import Pool

SAVE_SECONDS = 2.0

_MOST_SHARE_SAVING = 0.01
_MOST_UNSAVED_ROWS = 500_000
_FORECAST_AFTER_SECONDS = 4
_LONG_RUN_SECONDS = 600


def enter_run(plan: Plan, pool: Pool, observer: Observer) -> Run:
    """Load the bots. Raises InputError or FaultError."""
    field = [plan.against] if plan.against else []
    outcomes = enter(pool, [*plan.bots, *field], plan.rules, observer, plan.options.plain)
    against = outcomes.pop() if field else None
    entrants = tuple(outcome for outcome in outcomes if not isinstance(outcome, Fault))
    faults = tuple(outcome for outcome in outcomes if isinstance(outcome, Fault))
    if isinstance(against, Fault):
        raise FaultError(against)
    if faults and (plan.options.on_fault == "stop" or not entrants):
        raise FaultError(faults[0])
    for fault in faults:
        observer.note(f"{fault}\n{fault.bot} is dropped.")
    return Run(
        plan.rules, plan.seed, plan.rounds, entrants, against, Tally.empty(len(entrants)), faults, options=plan.options
    )


def play_run(run: Run, pool: Pool, observer: Observer, folder: Folder | None = None) -> None:
    """Play until the run is complete. Raises FaultError. However it ends, what was played is saved."""
    keeper = _Keeper(run, observer, folder)
    try:
        while not run.complete:
            job = run.job("games", "rows") if run.options.keep_rounds else run.job()
            batches = deals_in_order(pool, job, run.tally.deals, job.deals_for(run.rounds), keeper)
            try:
                with contextlib.closing(batches):
                    for played in batches:
                        keeper.add(played)
            except FaultError as error:
                if run.options.on_fault == "stop" or not can_drop(run, error.fault):
                    raise
                keeper.drop(error.fault)
    finally:
        keeper.save()


def can_drop(run: Run, fault: Fault) -> bool:
    return len(run.bots) > 1 and any(bot.name == fault.bot for bot in run.bots)


def outcome_digest(tally: Tally) -> str:
    return hashlib.sha256(repr((tally.turns, tally.blocked, tally.sums.tolist())).encode()).hexdigest()[:16]


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C waits until the block is over."""
    if threading.current_thread() is not threading.main_thread() or not callable(signal.getsignal(signal.SIGINT)):
        yield
        return
    held: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, frame: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if held:
        signal.raise_signal(signal.SIGINT)


class _Keeper(Observer):
    """Adds up the batches. As an observer it is called between them too, so a save never waits for a slow deal."""

    def __init__(self, run: Run, observer: Observer, folder: Folder | None) -> None:
        self._run, self._observer, self._folder = run, observer, folder
        self._began = time.perf_counter() - run.timing["play"]
        self._save_at = time.perf_counter() + SAVE_SECONDS
        self._saved_deals = run.tally.deals
        self._has_saved = False
        self._unsaved: list[Played] = []
        self._unsaved_rows = 0
        self._pace: Pace | None = Pace()

    def note(self, text: str) -> None:
        self._observer.note(text)

    def progress(self, fraction: float) -> None:
        self._observer.progress(fraction)
        self._forecast(fraction)
        if time.perf_counter() >= self._save_at:
            self.save()

    def add(self, played: Played) -> None:
        run = self._run
        with uninterrupted():
            run.tally += played.tally
            run.timing["play"] = time.perf_counter() - self._began
            if played.stop == 1:
                run.first_deal = outcome_digest(played.tally)
            if played.details:
                self._unsaved.append(played)
                self._unsaved_rows += played.tally.rounds
        if self._unsaved_rows >= _MOST_UNSAVED_ROWS:
            self.save()

    def drop(self, fault: Fault) -> None:
        """Rounds with that bot at the table would colour the others' figures, so they start afresh."""
        run = self._run
        self.note(f"{fault}\n{fault.bot} is dropped, and the run starts again without it.")
        with uninterrupted():
            run.bots = tuple(bot for bot in run.bots if bot.name != fault.bot)
            run.tally, run.dropped, run.first_deal = Tally.empty(len(run.bots)), (*run.dropped, fault), ""
            self._saved_deals, self._unsaved, self._unsaved_rows = 0, [], 0
            if self._folder:
                self._folder.start_afresh(run)

    def save(self) -> None:
        began = time.thread_time()
        is_first = not self._has_saved
        if self._folder and self._run.tally.deals > self._saved_deals:
            self._has_saved = True
            with uninterrupted():
                self._folder.save(self._run, self._unsaved)
                self._saved_deals, self._unsaved, self._unsaved_rows = self._run.tally.deals, [], 0
        # The first save's cost is mostly that of importing pyarrow, which says nothing of the next.
        cost = 0.0 if is_first or self._run.options.keep_rounds else time.thread_time() - began
        self._save_at = time.perf_counter() + max(SAVE_SECONDS, cost / _MOST_SHARE_SAVING)

    def _forecast(self, fraction: float) -> None:
        if self._pace is None:
            return
        left = self._pace.seconds_left(fraction)
        if left is not None and self._pace.elapsed >= _FORECAST_AFTER_SECONDS:
            self._pace = None
            if left >= _LONG_RUN_SECONDS:
                self.note(f"At this pace the run needs about {duration_text(left)}. Fewer --rounds would shorten it.")
