"""Plays amendments of one bot in a field, always on deals that no earlier tryout has seen."""

import contextlib
from collections.abc import Iterable, Sequence

import numpy as np

from chickensim.analysis.intervals import Floats
from chickensim.analysis.tally import MEASURES, units
from chickensim.coaching.amendment import Amendment, prepare_amended, with_weights
from chickensim.coaching.paste import Base
from chickensim.coaching.tips import Tip
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.job import Job
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.text.progress import portion
from chickensim.workers.pool import Pool


class Tryouts:
    """The empty amendment is the bot itself."""

    def __init__(self, pool: Pool, rules: Rules, seed: int) -> None:
        self.rules, self.rounds_played = rules, 0
        self._pool, self._seed, self._next_deal, self._stage = pool, seed, 0, [0.0, 1.0]

    def seat(self, base: Base, field: PreparedBot, tips: Iterable[Tip]) -> None:
        """From now on, try these tips on this bot."""
        self._base, self._field, self.tips = base, field, list(tips)
        unweighted = dict.fromkeys({tip.name: tip for tip in self.tips}.values(), 0)
        self._amended = prepare_amended(self._pool, base, unweighted, self.rules)

    def expect(self, rounds: float) -> None:
        """Show progress from here on as the share that has been played of so many more rounds."""
        self._stage = [self.rounds_played, self.rounds_played + rounds]

    def settle_on(self, amendment: Amendment) -> None:
        """Before an amendment is measured. A bot that calls itself does so with the weights that its code gives."""
        if self._base.calls_itself and not self._base.is_replaced:
            self._amended = prepare_amended(self._pool, self._base, amendment, self.rules)

    def deals_for(self, rounds: float, versions: int) -> int:
        """The deals that so many versions can play in so many rounds, and at least two."""
        return max(int(rounds / (versions * self.rules.players * len(self.rules.doubles))), 2)

    def margins(self, versions: Sequence[Amendment | PreparedBot], deals: int) -> Floats:
        """Each one's margin a round, by [deal, version]."""
        bots = [self._bot_of(version) for version in versions]
        # Among copies of itself, a bot has no margin over its seats together.
        played = [place for place, bot in enumerate(bots) if not bot.is_same_bot(self._field)]
        entrants = tuple(bots[place] for place in played)
        job = Job.of_versions(self.rules, self._seed, entrants, self._field, "observations")
        fresh = range(self._next_deal, self._next_deal + deals)
        before, self._next_deal = self.rounds_played, fresh.stop
        self.rounds_played += deals * job.all_rounds_per_deal
        with (
            portion(*np.interp([before, self.rounds_played], self._stage, [0, 1])),
            contextlib.closing(deals_in_order(self._pool, job, fresh)) as batches,
        ):
            observed = np.concatenate([batch.details["observations"] for batch in batches], axis=1)
        margins = np.zeros((deals, len(bots)))
        margins[:, played] = observed[MEASURES.index("margin")] / units(self.rules)["margin"]
        return margins

    def _bot_of(self, version: Amendment | PreparedBot) -> PreparedBot:
        if isinstance(version, PreparedBot):
            return version
        return with_weights(self._base, self._amended, version) if version else self._base.bot
