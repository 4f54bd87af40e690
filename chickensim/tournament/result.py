"""What a tournament found."""

from __future__ import annotations

import functools
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chickensim.analysis.ranks import rank_ranges
from chickensim.analysis.standings import Standings
from chickensim.analysis.tally import MEASURES
from chickensim.jobs.job import Job, deals_left
from chickensim.jobs.move_timer import seconds_a_move
from chickensim.rules import Rules
from chickensim.store.run import Run
from chickensim.tournament.summary import summary_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from chickensim.report.findings import Findings

FORMAT = 1


class Result:
    """What a tournament found. Printing it gives the table of standings."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @property
    def rules(self) -> Rules:
        """The rules in force, with the number of players."""
        return self._run.rules

    @property
    def seed(self) -> int:
        """The seed that gives these same figures again."""
        return self._run.seed

    @property
    def deals(self) -> int:
        """How many deals were played. A deal is a whole game in every seating, and counts as one observation."""
        return self._run.tally.deals

    @property
    def rounds(self) -> int:
        """How many rounds were played. With `against`, this is the number for each bot."""
        return self.deals * Job.of_run(self._run).rounds_per_deal

    @property
    def complete(self) -> bool:
        """Whether the run has played all the rounds that were asked for."""
        return not deals_left(self._run)

    @property
    def dropped(self) -> dict[str, str]:
        """What went wrong with each bot that was dropped, by the bot's name."""
        return {fault.bot: str(fault) for fault in self._run.dropped}

    @property
    def out(self) -> Path | None:
        """The run's folder, or None if the run was not saved."""
        return self._run.out

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each bot, best first, indexed by its name.

        The columns `points`, `margin`, `wins` and `outs` each come with a `_low` and a `_high`. Those bound a 95%
        interval, and are infinite where there is too little to tell. `rank_low` and `rank_high` are the best and the
        worst place that the bot could hold, and `compiled` says whether it played compiled.
        """
        import pandas as pd

        return pd.DataFrame(self._rows()).set_index("name").rename_axis("bot")

    @property
    def head_to_head(self) -> pd.DataFrame:
        """By how many points a round the row's bot beat the column's, at the tables where both sat.

        With `against`, the only column is that bot. In a very short run, two bots that never met have NaN.
        """
        import pandas as pd

        if self._run.against:
            return self.standings[["margin"]].rename(columns={"margin": self._run.against.name})
        order = self._figures.order
        names = pd.Index([self._run.bots[index].name for index in order], name="bot")
        return pd.DataFrame(self._figures.head_to_head().mean[order][:, order], names, names.rename(None))

    def report(self, out: str | os.PathLike[str] | None = None, format: str | None = None) -> Path:
        """Write the report, which says who won and why.

        This replays some deals, so it runs the bots' code.

        Args:
            out: The file or folder to write. By default the report goes into the run's folder, or into the current one
                if the run was not saved.
            format: `"html"` or `"md"` gives a page, `"csv"` a folder of its tables, and `"png"` or `"svg"` a folder of
                its charts. By default the format follows the suffix of `out`, or else is HTML.

        Returns:
            The path of the page or the folder.

        Raises:
            InputError: The format is unknown or disagrees with `out`, there is nothing to export, or the files cannot
                be written.
        """
        from chickensim.report.formats import write_report

        return write_report(lambda: self._findings, out, format, self.out)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the report's tables, by the names of their CSV files. Like `report`, this runs the bots."""
        return {name: table.copy() for name, table in self._findings.tables.items()}

    def charts(self) -> dict[str, Figure]:
        """Draw the report's charts, and return them by the names of their image files. This runs the bots too."""
        from chickensim.report.charts import draw_charts

        return draw_charts(self._findings)

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim tourney --json` prints."""
        run, tally = self._run, self._run.tally
        seconds = seconds_a_move(run.move_times, len(run.entrants)).mean.tolist()
        per_move = {
            bot.name: None if math.isnan(each) else float(f"{each:.3g}")
            for bot, each in zip(run.bots, seconds, strict=False)
        }
        return {
            "format": FORMAT,
            "rules": run.rules.options(),
            "players": run.rules.players,
            "seed": run.seed,
            "against": run.against and run.against.name,
            "by": run.options.by,
            "rounds": self.rounds,
            "deals": self.deals,
            "complete": self.complete,
            "dropped": [{"name": name, "fault": fault} for name, fault in self.dropped.items()],
            "blocked": tally.blocked / tally.rounds if tally.rounds else None,
            "turns": tally.turns / tally.rounds if tally.rounds else None,
            "out": run.out and str(run.out),
            "timing": {**{name: round(seconds, 4) for name, seconds in run.timing.items()}, "per_move": per_move},
            "bots": [self._bot_entry(row) for row in self._rows()],
        }

    def __repr__(self) -> str:
        return summary_text(self.to_dict(), self.rules, self._run.dropped)

    @functools.cached_property
    def _findings(self) -> Findings:
        from chickensim.report.findings import Findings

        return Findings(self._run)

    @functools.cached_property
    def _figures(self) -> Standings:
        return Job.of_run(self._run).standings(self._run.tally)

    def _rows(self) -> list[dict[str, Any]]:
        bots = self._run.bots
        columns: dict[str, Any] = {"name": [bot.name for bot in bots]}
        columns["rank_low"], columns["rank_high"] = (ranks.tolist() for ranks in rank_ranges(self._figures.better))
        for measure in MEASURES:
            for suffix, values in zip(("", "_low", "_high"), self._figures.estimate(measure), strict=True):
                columns[measure + suffix] = values.tolist()
        columns["compiled"] = [bot.compiled for bot in bots]
        return [{name: values[index] for name, values in columns.items()} for index in self._figures.order]

    def _bot_entry(self, row: dict[str, Any]) -> dict[str, Any]:
        entry = {"name": row["name"], "rank": [row["rank_low"], row["rank_high"]], "compiled": row["compiled"]}
        for measure in MEASURES:
            parts = {"mean": row[measure], "low": row[f"{measure}_low"], "high": row[f"{measure}_high"]}
            entry[measure] = {
                name: value if self.deals and math.isfinite(value) else None for name, value in parts.items()
            }
        return entry
