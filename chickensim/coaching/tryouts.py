"""Plays amendments of one bot in a field, always on deals that no earlier tryout has seen."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from chickensim.analysis.intervals import Floats
from chickensim.analysis.tally import MEASURES, units
from chickensim.coaching.amendment import Amendment, Base, amended_spec, with_weights
from chickensim.coaching.tips import Tip
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.entrants import prepare_all
from chickensim.jobs.job import Detail, Job
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.text.progress import portion
from chickensim.workers.pool import Pool


class Tryouts:
    """`rounds` is the budget that progress is shown against. The empty amendment is the bot itself."""

    def __init__(
        self, pool: Pool, base: Base, field: PreparedBot, rules: Rules, seed: int, tips: Sequence[Tip], rounds: int
    ) -> None:
        self.rules, self.tips, self.rounds = rules, tips, rounds
        self.rounds_played = 0
        self._pool, self._bot, self._field, self._seed = pool, base.bot, field, seed
        self._next_deal = 0
        (self._amended,) = prepare_all(pool, [amended_spec(base, tips)], rules, plain=not base.bot.compiled)

    def deals_for(self, rounds: float, versions: int) -> int:
        """The deals that so many versions can play in so many rounds, and at least two."""
        return max(int(rounds / (versions * self.rules.players * len(self.rules.doubles))), 2)

    def margins(self, amendments: Sequence[Amendment], deals: int) -> Floats:
        """Each one's margin a round, by [deal, amendment]."""
        observed = np.concatenate(self.play(amendments, deals, "observations"), axis=1)
        return observed[MEASURES.index("margin")] / units(self.rules)["margin"]

    def play(
        self, amendments: Sequence[Amendment], deals: int, detail: Detail, always_amended: bool = False
    ) -> list[Any]:
        """That detail of each batch. With `always_amended`, even the empty amendment takes each seat in turn."""
        versions = tuple(
            with_weights(self._amended, each) if each or always_amended else self._bot for each in amendments
        )
        job = Job.of_versions(self.rules, self._seed, versions, self._field, detail)
        fresh = range(self._next_deal, self._next_deal + deals)
        before, self._next_deal = self.rounds_played, fresh.stop
        self.rounds_played += deals * job.all_rounds_per_deal
        with (
            portion(min(before / self.rounds, 1), min(self.rounds_played / self.rounds, 1)),
            contextlib.closing(deals_in_order(self._pool, job, fresh)) as batches,
        ):
            return [played.details[detail] for played in batches]
