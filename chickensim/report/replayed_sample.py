"""Plays a run's first deals again. Deals are independent, so those are a fair sample of it."""

import contextlib
import dataclasses
import functools
import math
import operator
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from chickensim.analysis.intervals import critical_value, spread
from chickensim.analysis.sample import Play, Scores
from chickensim.analysis.tally import MEASURES, units
from chickensim.engine import ENGINE_VERSION
from chickensim.errors import ChickensimError
from chickensim.faults.fault import FaultError
from chickensim.jobs.batch import play_deals
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.entrants import warm_up
from chickensim.jobs.job import Job, Played
from chickensim.report.trace import Highlight, Trace, trace_rounds
from chickensim.store.run import Run
from chickensim.workers.pool import Pool, open_pool

# Following a round turn by turn costs some hundreds of times more than keeping its scores.
SCORED_ROUNDS = 80_000
FOLLOWED_ROUNDS = 8_000
# For slow bots, the sample ends after half of the run's own time, within these bounds.
SECONDS = (20.0, 120.0)

_FALSE_ALARM = 1e-9


class NoReplay(Exception):
    """A run's deals cannot be played again. The message completes "The deals could not be replayed:"."""


@dataclass(frozen=True)
class Sample:
    """Its figures are by `job`'s entrants, which are the run's less any that are `left_out`."""

    job: Job
    left_out: dict[str, str]  # the reason, by the bot's name
    scores: Scores
    play: Play  # of the first deals among those scored
    best: list[Highlight]
    worst: list[Highlight]
    cut_short: bool


def replay_sample(run: Run, jobs: object) -> Sample:
    """Play the first deals again, without any bot that cannot be. Raises NoReplay, and InputError for `jobs`."""
    if run.engine_version != ENGINE_VERSION:
        raise NoReplay(f"version {run.engine_version} of the engine played them, and this is version {ENGINE_VERSION}")
    left_out: dict[str, str] = {}
    with open_pool(jobs, run.options.move_timeout) as pool:
        while True:
            bots = tuple(bot for bot in run.bots if bot.name not in left_out)
            job = Job.of_run(dataclasses.replace(run, bots=bots), "games", "rows")
            try:
                return _replay(pool, run, job, left_out)
            except FaultError as error:
                reason, culprits = _reason(error), {error.fault.bot: _reason(error)}
            except (ChickensimError, NoReplay) as error:
                reason, culprits = _reason(error), _unrepeatable(pool, job)
            if not culprits or not culprits.keys() < {bot.name for bot in bots}:
                raise NoReplay(reason)
            left_out |= culprits


def _reason(error: Exception) -> str:
    return (error.fault.headline if isinstance(error, FaultError) else str(error)).rstrip(".")


def _unrepeatable(pool: Pool, job: Job) -> dict[str, str]:
    """The bots that fail when each plays by itself, or that do not play a deal the same way twice."""
    tries = {bot.name: pool.submit(_repeats, Job.of(job.rules, job.seed, (bot,), None)) for bot in job.entrants}
    culprits = {}
    for name, repeats in tries.items():
        try:
            if not repeats.result():
                culprits[name] = f"{name} does not play a deal the same way twice"
        except ChickensimError as error:
            culprits[name] = _reason(error)
    return culprits


def _repeats(job: Job) -> bool:
    """Whether the first deal comes out the same with others played in between."""
    digests = [play_deals(job, deal, deal + 1).tally.digest for deal in (0, 1, 0, 2, 0)]
    return len(set(digests[::2])) == 1


def _replay(pool: Pool, run: Run, job: Job, left_out: dict[str, str]) -> Sample:
    to_follow, to_score = (
        min(math.ceil(rounds / job.all_rounds_per_deal), run.tally.deals) for rounds in (FOLLOWED_ROUNDS, SCORED_ROUNDS)
    )
    allowance = _Allowance(float(np.clip(run.timing["play"] / 2, *SECONDS)))
    warm_up(pool, job.entrants, run.rules)
    close = allowance.play(pool, job.summarising(trace_rounds), range(to_follow))
    batches = close + allowance.play(pool, job, range(close[-1].stop, to_score))
    if not left_out and not _agrees(batches, run):
        raise NoReplay(
            "they came out differently this time, so a bot depends on the clock or on something that has changed"
        )

    def joined(detail: Any) -> Any:
        return np.concatenate([batch.details[detail] for batch in batches])

    followed: list[Trace] = [batch.details["tables"] for batch in close]
    counts = [np.concatenate([getattr(each, name) for each in followed]) for name in ("points", "chances", "taken")]
    # Without a bot the tables are not the run's, so the run's means do not hold for them.
    whole = functools.reduce(operator.add, (batch.tally for batch in batches)) if left_out else run.tally
    means = whole.sums[MEASURES.index("points")] / (units(run.rules)["points"] * whole.deals)
    margin = operator.attrgetter("margin")
    return Sample(
        job=job,
        left_out=left_out,
        scores=Scores(joined("games"), joined("rows"), run.rules, job.schedule.ranked),
        play=Play(counts[0], counts[1], counts[2], run.rules, means, whole.deals),
        best=[max(own, key=margin) for own in zip(*(each.best for each in followed), strict=True)],
        worst=[min(own, key=margin) for own in zip(*(each.worst for each in followed), strict=True)],
        cut_short=batches[-1].stop < to_score,
    )


def _agrees(batches: list[Played], run: Run) -> bool:
    """Whether the replay matches the run: exactly for its first deal or the whole, and otherwise to within chance."""
    if run.first_deal and batches[0].stop == 1 and batches[0].tally.digest != run.first_deal:
        return False
    sample, whole = functools.reduce(operator.add, (batch.tally for batch in batches)), run.tally
    if sample.deals == whole.deals:
        return all(map(np.array_equal, dataclasses.astuple(sample), dataclasses.astuple(whole)))
    if (sample.squares > whole.squares).any():
        return False
    variance = spread(whole.deals, whole.sums, whole.sums, whole.squares)
    reach = critical_value(max(sample.deals, 2), _FALSE_ALARM) * np.sqrt(variance / sample.deals)
    return bool((np.abs(sample.sums / sample.deals - whole.sums / whole.deals) <= reach + 1e-9).all())


class _Allowance:
    """Seconds to spend. They count from the first batch's return, since loading the bots cannot be cut short."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._end = seconds, math.inf

    def play(self, pool: Pool, job: Job, deals: range) -> list[Played]:
        batches: list[Played] = []
        with contextlib.closing(deals_in_order(pool, job, deals)) as coming:
            while time.monotonic() < self._end and (batch := next(coming, None)):
                batches.append(batch)
                self._end = min(self._end, time.monotonic() + self._seconds)
        return batches
