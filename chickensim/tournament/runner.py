"""The runner takes a run from wherever it stands to its end: it loads the bots, adds up the batches, and saves."""

import contextlib
import dataclasses
import time
from collections.abc import Sequence

from chickensim.analysis.tally import Tally
from chickensim.errors import BotError, ChickensimError, InputError
from chickensim.faults.fault import Fault, FaultError
from chickensim.jobs.dispatcher import Dispatcher
from chickensim.jobs.entrants import prepare_bots
from chickensim.jobs.job import Job, Played, deals_left
from chickensim.players.audit import as_trusted, distrust
from chickensim.players.redo import Mismatch
from chickensim.roster.prepared import PreparedBot
from chickensim.store.checkpoints import Checkpoints, uninterrupted
from chickensim.store.parquet import MOST_ROWS, KeptRounds
from chickensim.store.run import Plan, Run
from chickensim.store.run_folder import RunFolder, command_for
from chickensim.text.progress import Pace, duration_text, note, portion
from chickensim.tournament.result import Result
from chickensim.workers.pool import Cluster, Pool

_FORECAST_AFTER_SECONDS = 4
_LONG_RUN_SECONDS = 600


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the standings so far, if there are any, and the command that goes on, if the run was saved."""

    def __init__(self, result: Result | None, advice: str) -> None:
        super().__init__(advice)
        self.result, self.advice = result, advice


def finish(
    start: Plan | Run, folder: RunFolder | None, pool: Pool, began: float, jobs: object, cluster: Cluster
) -> Result:
    """Play a run to its end. An error says how to go on, and a new folder is removed if the run cannot begin."""

    def advice(lead: str, *arguments: str) -> str:
        # A run remembers all its other options.
        where = ["--jobs", str(jobs)] * (jobs is not None) + ["--cluster", cluster] * isinstance(cluster, str)
        return f"{lead}:\n  {command_for('resume', folder.path, *where, *arguments)}" if folder else ""

    run = start if isinstance(start, Run) else None
    try:
        if isinstance(start, Plan):
            if folder and folder.is_for_a_new_run:
                folder.describe(start)
            start = load_bots(start, pool)
        if folder:
            folder.describe(start)
            start.out = folder.path
        run = start
        run.timing["startup"] = time.perf_counter() - began
        Runner(run, pool, folder).play()
    except KeyboardInterrupt:
        raise Interrupted(Result(run) if run and run.tally.deals else None, advice("To go on")) from None
    except ChickensimError as error:
        if folder and folder.is_for_a_new_run and run is None:
            folder.discard()
        elif folder and run and isinstance(error, FaultError) and _can_drop(run, error.fault):
            raise BotError(f"{error}\n{advice('To go on without it', '--on-fault', 'drop')}") from None
        elif folder and not isinstance(error, BotError):
            kind = InputError if isinstance(error, InputError) else ChickensimError
            raise kind(f"{error}\n{advice('What was saved is sound. To go on')}") from error
        raise
    return Result(run)


def load_bots(plan: Plan, pool: Pool) -> Run:
    """The planned run, ready for its first deal. Raises InputError or FaultError."""
    field = [plan.against] if plan.against else []
    lenient = plan.options.on_fault == "drop" and len(plan.bots) > 1
    outcomes = prepare_bots(pool, [*plan.bots, *field], plan.rules, plan.options.plain, lenient=lenient)
    against = outcomes.pop() if field else None
    bots = tuple(outcome for outcome in outcomes if not isinstance(outcome, Fault))
    faults = tuple(outcome for outcome in outcomes if isinstance(outcome, Fault))
    if isinstance(against, Fault):
        raise FaultError(against)
    if faults and (plan.options.on_fault == "stop" or not bots):
        raise FaultError(faults[0])
    for fault in faults:
        note(f"{fault}\n{fault.bot} is dropped.")
    return Run(plan.rules, plan.seed, plan.rounds, bots, against, Tally.empty(len(bots)), faults, options=plan.options)


class Runner:
    def __init__(self, run: Run, pool: Pool, folder: RunFolder | None = None) -> None:
        self._run, self._pool, self._folder = run, pool, folder
        self._began = time.perf_counter() - run.timing["play"]
        self._checkpoints = Checkpoints(self._save, paced=not run.options.keep_rounds)
        self._unsaved: list[KeptRounds] = []
        self._pace: Pace | None = Pace()

    def play(self) -> None:
        """Play until the run is complete. Raises FaultError. However it ends, what was played is saved."""
        with self._checkpoints:
            while deals := deals_left(self._run):
                try:
                    with portion(deals.start / deals.stop, 1):
                        self._play_deals(deals)
                except FaultError as error:
                    if self._run.options.on_fault == "stop" or not _can_drop(self._run, error.fault):
                        raise
                    self._drop(error.fault)
                except Mismatch as mismatch:
                    distrust(mismatch)
                    self._restart(self._run.bots, self._run.dropped)

    def _play_deals(self, deals: range) -> None:
        job = Job.of_run(self._run, "games", "rows") if self._run.options.keep_rounds else Job.of_run(self._run)
        job = dataclasses.replace(job, is_timed=True)
        with contextlib.closing(Dispatcher(self._pool, job, deals)) as dispatcher:
            while not dispatcher.is_done:
                for played in dispatcher.next_batches():
                    self._add(played)
                self._checkpoints.save_if_due()
                self._warn_if_long(dispatcher)

    def _add(self, played: Played) -> None:
        run = self._run
        with self._checkpoints.changing():
            run.tally += played.tally
            run.move_times = run.move_times + played.move_times
            run.timing["play"] = time.perf_counter() - self._began
            if played.stop == 1:
                run.first_deal = played.tally.digest
            if played.details:
                self._unsaved.append(KeptRounds(played.details["games"], played.details["rows"]))
        if sum(kept.rows.size for kept in self._unsaved) >= MOST_ROWS:
            self._checkpoints.save()

    def _save(self) -> None:
        if self._folder and self._run.tally.deals:
            self._folder.save(self._run, self._unsaved)
        self._unsaved = []

    def _drop(self, fault: Fault) -> None:
        note(f"{fault}\n{fault.bot} is dropped, and the run starts again without it.")
        self._restart([bot for bot in self._run.bots if bot.name != fault.bot], (*self._run.dropped, fault))

    def _restart(self, bots: Sequence[PreparedBot], dropped: tuple[Fault, ...]) -> None:
        """Start from the first deal, since rounds with a dropped or distrusted bot would colour all the figures."""
        run = self._run
        with uninterrupted():
            run.bots, run.dropped = tuple(map(as_trusted, bots)), dropped
            run.against = run.against and as_trusted(run.against)
            run.restart()
            self._unsaved = []
            if self._folder:
                self._folder.start_afresh(run)

    def _warn_if_long(self, dispatcher: Dispatcher) -> None:
        if self._pace is None:
            return
        left = self._pace.seconds_left(dispatcher.fraction_played)
        if left is not None and self._pace.elapsed >= _FORECAST_AFTER_SECONDS:
            self._pace = None
            if left >= _LONG_RUN_SECONDS:
                note(f"At this pace the run needs about {duration_text(left)}. Fewer --rounds would shorten it.")


def _can_drop(run: Run, fault: Fault) -> bool:
    return len(run.bots) > 1 and any(bot.name == fault.bot for bot in run.bots)
