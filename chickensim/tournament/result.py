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
from chickensim.rules import Rules
from chickensim.store.run import Run
from chickensim.tournament.summary import summary_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from chickensim.report.findings import Findings

FORMAT = 1


class Result:
    """What a tournament found. `standings` and `head_to_head` are DataFrames, and printing it gives the table."""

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
        """How many independent observations there are. A deal is a whole game's tiles, played in every seating."""
        return self._run.tally.deals

    @property
    def rounds(self) -> int:
        """How many rounds were played; with `against`, how many for each challenger."""
        return self.deals * Job.of_run(self._run).rounds_per_deal

    @property
    def complete(self) -> bool:
        """False for a run that was stopped before it had played the rounds asked for."""
        return not deals_left(self._run)

    @property
    def dropped(self) -> dict[str, str]:
        """The fault of each bot that was dropped, by its name."""
        return {fault.bot: str(fault) for fault in self._run.dropped}

    @property
    def out(self) -> Path | None:
        """The run's folder, if it has one."""
        return self._run.out

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each bot, best first.

        `points`, `margin`, `wins` and `outs` each come with `_low` and `_high`, a 95% interval, which is infinite
        where there is too little to tell. `rank_low` and `rank_high` are the best and worst places that it could hold.
        """
        import pandas as pd

        return pd.DataFrame(self._rows()).set_index("name").rename_axis("bot")

    @property
    def head_to_head(self) -> pd.DataFrame:
        """The column's points minus the row's, per round, at the tables where both sat.

        With `against`, the one column is the field. Two bots that never met, in a very short run, have no value.
        """
        import pandas as pd

        if self._run.against:
            return self.standings[["margin"]].rename(columns={"margin": self._run.against.name})
        order = self._figures.order
        names = pd.Index([self._run.bots[index].name for index in order], name="bot")
        return pd.DataFrame(self._figures.head_to_head().mean[order][:, order], names, names.rename(None))

    def report(self, out: str | os.PathLike[str] | None = None, format: str | None = None) -> Path:
        """Write the page that says who won and why, and return its path. This replays some deals with the run's bots.

        `format` is `html` or `md` for a page, and `csv`, `png` or `svg` for a folder of its tables or its charts.
        By default it follows the end of `out`, and the report goes into the run's folder, or else the current one.
        """
        from chickensim.report.formats import write_report

        return write_report(lambda: self._findings, out, format, self.out)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The report's tables, by the names of their CSV files."""
        return {name: table.copy() for name, table in self._findings.tables.items()}

    def charts(self) -> dict[str, Figure]:
        """The report's charts, newly drawn, by the names of their image files."""
        from chickensim.report.charts import draw_charts

        return draw_charts(self._findings)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        run, tally = self._run, self._run.tally
        return {
            "format": FORMAT,
            "rules": run.rules.options(),
            "players": run.rules.players,
            "seed": run.seed,
            "against": run.against and run.against.name,
            "rounds": self.rounds,
            "deals": self.deals,
            "complete": self.complete,
            "dropped": [{"name": name, "fault": fault} for name, fault in self.dropped.items()],
            "blocked": tally.blocked / tally.rounds if tally.rounds else None,
            "turns": tally.turns / tally.rounds if tally.rounds else None,
            "out": run.out and str(run.out),
            "timing": {name: round(seconds, 4) for name, seconds in run.timing.items()},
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
        return Standings(self._run.tally, self.rules, Job.of_run(self._run).schedule.alone)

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
