"""A tournament: what was asked for, how far it has come, and the loop that takes it further."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from chickensim.roster.entrant import Entrant
from chickensim.rules import Rules
from chickensim.tournament.dealing import deals_in_order
from chickensim.tournament.faults import Fault, FaultError
from chickensim.tournament.job import Detail, Job
from chickensim.tournament.observer import Observer
from chickensim.tournament.pool import Pool
from chickensim.tournament.tally import Tally


@dataclass
class Run:
    """`tally` always covers exactly the first `tally.deals` deals, so a stopped run is a shorter run."""

    rules: Rules
    seed: int
    rounds: int  # as asked for
    bots: tuple[Entrant, ...]
    against: Entrant | None
    tally: Tally
    dropped: tuple[Fault, ...] = ()
    timing: dict[str, float] = field(default_factory=lambda: {"startup": 0.0, "play": 0.0})
    out: Path | None = None

    def job(self, *details: Detail) -> Job:
        return Job.of(self.rules, self.seed, self.bots, self.against, *details)

    @property
    def complete(self) -> bool:
        return self.tally.deals >= self.job().deals_for(self.rounds)


def play_run(run: Run, pool: Pool, observer: Observer, drops_faulty: bool) -> None:
    """Play until the run is complete. Raises FaultError."""
    began, before = time.perf_counter(), run.timing["play"]
    while not run.complete:
        job = run.job()
        try:
            for played in deals_in_order(pool, job, run.tally.deals, job.deals_for(run.rounds), observer):
                run.tally += played.tally
                run.timing["play"] = before + time.perf_counter() - began
        except FaultError as error:
            others = tuple(bot for bot in run.bots if bot.name != error.fault.bot)
            if not drops_faulty or not others or len(others) == len(run.bots):
                raise
            # Rounds with that bot at the table would colour the others' figures, so they start afresh.
            observer.note(f"{error.fault}\n{error.fault.bot} is dropped, and the run starts again without it.")
            run.bots, run.tally, run.dropped = others, Tally.empty(len(others)), (*run.dropped, error.fault)
