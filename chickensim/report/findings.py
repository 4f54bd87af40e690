"""All that a report knows about a run, as tables with the best bot first."""

import functools

import numpy as np
import pandas as pd

from chickensim.analysis.claims import clear_of_zero, deals_to_separate
from chickensim.analysis.intervals import Estimate
from chickensim.analysis.sample import with_intervals
from chickensim.analysis.tally import PAIR_MOMENTS
from chickensim.jobs.job import Job
from chickensim.jobs.move_timer import seconds_a_move
from chickensim.report.advice import RunAdvice, coach_run, is_shipped
from chickensim.report.palette import NEUTRAL, bot_colours
from chickensim.report.replayed_sample import NoReplay, Sample, replay_sample
from chickensim.store.run import Run
from chickensim.text.progress import note
from chickensim.tournament.result import Result


class Findings:
    """A run's figures. Making one replays a sample of the run. Where there is none, `missing` says why."""

    def __init__(self, run: Run, jobs: object = None) -> None:
        self._jobs = jobs
        self.run, self.job, self.result = run, Job.of_run(run), Result(run)
        self.deals = run.tally.deals
        self.standings = self.job.standings(run.tally)
        self.order = self.standings.order
        self.names = [run.bots[index].name for index in self.order]
        self.colours = bot_colours(self.names) | ({run.against.name: NEUTRAL} if run.against else {})
        self.sample: Sample | None = None
        self.missing = ""
        if self.deals:
            try:
                self.sample = replay_sample(run, jobs)
            except NoReplay as reason:
                self.missing = f"The deals could not be replayed: {reason}."
                note(f"{self.missing} The report gives only what the run's tallies hold.")
        for name, why in self.left_out.items():
            note(f"{name} could not be replayed, and is left out of the sections that need that: {why}.")

    @property
    def left_out(self) -> dict[str, str]:
        """Why each bot that the sample lacks could not be replayed."""
        return self.sample.left_out if self.sample else {}

    @property
    def sampled(self) -> dict[str, int]:
        """Each bot's place in the sample's arrays, best first."""
        entrants = [bot.name for bot in self.sample.job.entrants] if self.sample else []
        return {name: entrants.index(name) for name in self.names if name in entrants}

    @functools.cached_property
    def coached(self) -> RunAdvice:
        """Asking for this runs the coach. The weakest bots have most to gain, so they come first."""
        bots = [self.run.bots[index] for index in self.order[::-1]]
        coached = coach_run(self.run, [bot for bot in bots if bot.name not in self.left_out], self._jobs)
        coached.broke |= self.left_out
        return coached

    @property
    def own_names(self) -> list[str]:
        """The bots that are the user's and not shipped, best first."""
        return [self.run.bots[index].name for index in self.order if not is_shipped(self.run.bots[index])]

    @property
    def bots_met(self) -> bool:
        return self.deals > 0 and len(self.names) > 1 and not self.run.against

    @functools.cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that this run can give, by name."""
        if not self.deals:
            return {}
        tables = {"standings": self.result.standings}
        if len(self.names) > 1:
            tables["gaps"] = self._gaps()
        times = seconds_a_move(self.run.move_times, len(self.run.entrants))
        if not np.isnan(times.mean).all():
            by_rank = Estimate(*(part[self.order] for part in times))
            tables["move_time"] = with_intervals({"seconds": by_rank}).set_axis(self._index())
        if self.bots_met:
            tables["head_to_head"] = self._head_to_head()
        if self.sample:
            scores, play = self.sample.scores, self.sample.play
            by_bot = {
                "round_spread": scores.round_spread(),
                "game_spread": scores.game_spread(),
                "sources": play.sources(),
                "style": play.style(),
            }
            places, index = list(self.sampled.values()), pd.Index(list(self.sampled), name="bot")
            tables |= {name: frame.iloc[places].set_axis(index) for name, frame in by_bot.items()}
            tables["turn_order"], tables["openings"] = scores.by_turn_order(), scores.by_opening()
            tables["endings"], tables["lengths"] = scores.by_ending(), scores.lengths()
        return tables

    def square(self, column: str) -> pd.DataFrame:
        """A column of the head-to-head table, by bot and opponent."""
        pairs = self.tables["head_to_head"].pivot(columns="opponent", values=column)
        return pairs.loc[self.names, self.names]

    def _index(self) -> pd.Index:
        return pd.Index(self.names, name="bot")

    def _gaps(self) -> pd.DataFrame:
        """How far each bot is ahead of the next one down, in the measure that ranks them."""
        above, below = self.order[:-1], self.order[1:]
        estimate, variances = self.standings.gaps(above, below), self.standings.difference_variances[above, below]
        frame, gaps = with_intervals({"gap": estimate}).set_axis(self._index()[:-1]), estimate.mean
        frame.insert(0, "next", self.names[1:])
        frame["clear"] = self.standings.better[above, below]
        needed = [deals_to_separate(*pair, self.deals, len(self.names)) for pair in zip(gaps, variances, strict=True)]
        frame["rounds_needed"] = np.where(frame["clear"], np.nan, needed) * self.job.rounds_per_deal
        return frame

    def _head_to_head(self) -> pd.DataFrame:
        """A row for each bot and opponent."""
        count = len(self.names)
        places, other_places = np.nonzero(~np.eye(count, dtype=bool))
        pairs = self.order[places], self.order[other_places]
        lead = Estimate(*(part[pairs] for part in self.standings.head_to_head()))
        deals = self.run.tally.pairs[PAIR_MOMENTS.index("deals")][pairs]
        frame = with_intervals({"lead": lead}).set_axis(self._index()[places])
        frame.insert(0, "opponent", self._index()[other_places])
        frame["deals"] = deals
        frame["clear"] = clear_of_zero(lead, deals, count * (count - 1) // 2)
        return frame
