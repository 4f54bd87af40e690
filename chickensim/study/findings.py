"""From the totals of every cell to one tidy table: a row for each cell, bot and measure."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from chickensim.analysis.intervals import ALPHA, critical_value
from chickensim.rules.options import OPTIONS
from chickensim.study.cell_totals import CellTotals
from chickensim.study.lineup import Lineup
from chickensim.study.measures import GAIN

PARAMETER_PREFIX = "bot."
FIGURES = ("mean", "low", "high", "joint_low", "joint_high")


def findings(played: Sequence[tuple[Lineup, CellTotals]]) -> pd.DataFrame:
    lineups = [lineup for lineup, _ in played]
    options = [option for option in OPTIONS if any(option in lineup.part.options for lineup in lineups)]
    gains = sum(len(lineup.variants) - 1 for lineup in lineups if lineup.baseline is not None)
    rows = [row for lineup, totals in played for row in _rows(lineup, totals, options, gains)]
    parameters = list(dict.fromkeys(key for row in rows for key in row if key.startswith(PARAMETER_PREFIX)))
    columns = ["part", "rules", "players", *options, "against", "bot", *parameters, "measure", *FIGURES]
    frame = pd.DataFrame(rows, columns=[*columns, "rounds", "deals"])
    for column in parameters:
        if frame[column].hasnans:
            # Gaps, for the bots that lack the parameter, must not turn its whole numbers into floats.
            frame[column] = pd.Series([row.get(column) for row in rows], dtype=object)
    return frame


def _rows(lineup: Lineup, totals: CellTotals, options: Sequence[str], gains: int) -> list[dict[str, Any]]:
    part, rules, job = lineup.part, lineup.cell.rules, lineup.job
    cell = {
        "part": part.title,
        "rules": lineup.cell.rules_label,
        "players": rules.players,
        **{option: getattr(rules, option) for option in options},
        "against": part.against.name if part.against else "",
        "rounds": totals.tally.deals * job.rounds_per_deal,
        "deals": totals.tally.deals,
    }
    figures = {
        measure: _gains(lineup, totals, gains) if measure == GAIN else totals.estimate(measure, job)
        for measure in part.measures
    }
    return [
        {
            **cell,
            "bot": variant.bot,
            **{PARAMETER_PREFIX + name: value for name, value in variant.values.items()},
            "measure": measure.name,
            **{figure: float(by_bot[index]) for figure, by_bot in zip(FIGURES, figures[measure], strict=False)},
        }
        for index, variant in enumerate(lineup.variants)
        for measure in part.measures
        if not (measure == GAIN and index == lineup.baseline)
    ]


def _gains(lineup: Lineup, totals: CellTotals, gains: int) -> tuple[Any, ...]:
    """The joint intervals are Bonferroni's: all the study's gains lie within theirs, 95 times in 100."""
    standings = lineup.job.standings(totals.tally)
    gain = standings.gaps(slice(None), lineup.baseline)
    variance = standings.difference_variances[lineup.baseline]
    reach = critical_value(standings.deals, ALPHA / 2 / max(gains, 1)) * np.sqrt(variance / standings.deals)
    return *gain, gain.mean - reach, gain.mean + reach
