"""CMA-ES over a bot's parameters. A generation is one job, whose candidates all play the same deals in one field."""

import dataclasses
import itertools
import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from chickensim.analysis.tally import MEASURES, Tally, units
from chickensim.faults.fault import FaultError
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.job import Job
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.text.escaping import printable
from chickensim.text.progress import note, portion
from chickensim.workbench.search_space import Axis
from chickensim.workers.pool import Pool

_REPORTS = 8
_WIDEST_STEP = 20


class Search:
    """One search, whose `best` can be asked for at any moment. It plays no deal from `fresh_from` on."""

    def __init__(
        self, bot: PreparedBot, field: PreparedBot, axes: Sequence[Axis], rules: Rules, seed: int, rounds: int, by: str
    ):
        self._by = by
        self._bot, self._field, self._axes, self._rules, self._seed = bot, field, axes, rules, seed
        # Twice the usual population, because each candidate's score is noisy.
        self._population = 2 * (4 + int(3 * math.log(len(axes))))
        deals = rounds // (self._population * rules.players * len(rules.doubles))
        self._plan = _plan(deals, generations=min(20 + 4 * len(axes), max(deals // 4, 1)))
        self._centres = [np.zeros(len(axes))]
        self._told_of_fault = False
        self.fresh_from = self._plan[-1].stop
        self.rounds = 0

    @property
    def generations(self) -> int:
        return len(self._centres) - 1

    @property
    def best(self) -> PreparedBot:
        """The top scorer of a generation is mostly lucky. The centre of the last few generations is not."""
        return self._candidate(np.mean(self._centres[-max(self.generations // 5, 1) :], axis=0))

    def run(self, pool: Pool) -> None:
        strategy = _strategy(self._axes, self._population, self._seed)
        for deals in self._plan:
            positions = strategy.ask()
            with portion(deals.start / self.fresh_from, deals.stop / self.fresh_from):
                scores = self._scores(pool, [self._candidate(position) for position in positions], deals)
            sound = [score for score in scores if score is not None]
            strategy.tell(positions, [1 - min(sound) if score is None else -score for score in scores])
            self._centres.append(np.array(strategy.result.xfavorite[: len(self._axes)]))
            if self.generations % math.ceil(len(self._plan) / _REPORTS) == 0:
                where = f", around {printable(self.best.spec)}" if len(self._axes) <= 3 else ""
                generation = f"Generation {self.generations} of {len(self._plan)}"
                mean = f"{np.mean(sound):.1%} of games won" if self._by == "wins" else f"margin {np.mean(sound):+z.2f}"
                note(f"{generation}: {mean} on average{where}")

    def _candidate(self, position: Any) -> PreparedBot:
        values = {axis.name: axis.value_at(along) for axis, along in zip(self._axes, position, strict=False)}
        candidate = dataclasses.replace(self._bot, parameters={**self._bot.parameters, **values})
        return dataclasses.replace(candidate, name=f"{candidate.spec} (candidate)")

    def _scores(self, pool: Pool, candidates: list[PreparedBot], deals: range) -> list[float | None]:
        """Each candidate's mean, or None if it breaks, as values that make no sense may have it do."""
        playing = {candidate.name: candidate for candidate in candidates}
        while True:
            job = Job.of_versions(self._rules, self._seed, tuple(playing.values()), self._field)
            try:
                tally = tally_of(pool, job, deals)
                break
            except FaultError as error:
                if playing.pop(error.fault.bot, None) is None or not playing:
                    raise
                if not self._told_of_fault:
                    note(f"{error.fault}\nCandidates that break rank last. --range keeps the search off them.")
                self._told_of_fault = True
        self.rounds += tally.rounds
        means = tally.sums[MEASURES.index(self._by)] / (units(self._rules)[self._by] * tally.deals)
        scores = dict(zip(playing, means.tolist(), strict=True))
        return [scores.get(candidate.name) for candidate in candidates]


def tally_of(pool: Pool, job: Job, deals: range) -> Tally:
    tallies = (played.tally for played in deals_in_order(pool, job, deals))
    return sum(tallies, Tally.empty(job.schedule.ranked))


def _plan(deals: int, generations: int) -> list[range]:
    """Each generation's deals. The last gets three times the first's, since its candidates are closer together."""
    growth = np.linspace(1, 3, generations)
    sizes = [max(round(size), 1) for size in growth * deals / growth.sum()]
    return [range(*ends) for ends in itertools.pairwise([0, *itertools.accumulate(sizes)])]


def _strategy(axes: Sequence[Axis], population: int, seed: int) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import cma

    # The library does not search a single dimension, so a lone axis gets an idle partner.
    idle = len(axes) == 1
    limits = [axis.limits for axis in axes] + [(-math.inf, math.inf)] * idle
    generator = np.random.default_rng(seed)
    options = {
        "popsize": population,
        "bounds": [list(ends) for ends in zip(*limits, strict=True)],
        "minstd": [axis.least_step for axis in axes] + [0.0] * idle,
        "maxstd": _WIDEST_STEP,
        # With these two, the library neither seeds NumPy's global generator nor draws from it.
        "seed": math.nan,
        "randn": lambda *shape: generator.standard_normal(shape),
        "verbose": -9,
    }
    return cma.CMAEvolutionStrategy(np.zeros(len(limits)), 1.0, options)
