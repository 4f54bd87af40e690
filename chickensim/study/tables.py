"""A part's findings as people read them: a row for each cell and bot, and a column for each measure."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from chickensim.roster.parameters import spell, with_settings
from chickensim.study.findings import PARAMETER_PREFIX
from chickensim.study.measures import GAIN, Measure
from chickensim.study.plan import Part, Study
from chickensim.text.escaping import printable
from chickensim.text.wording import columns_text, estimate_text

Row = Mapping[str, Any]


def rows_of(frame: pd.DataFrame, part: Part) -> list[Row]:
    return frame[frame["part"] == part.title].to_dict("records")


def parameters_of(row: Row) -> dict[str, Any]:
    return {
        key.removeprefix(PARAMETER_PREFIX): value
        for key, value in row.items()
        if key.startswith(PARAMETER_PREFIX) and value is not None
    }


def bot_label(row: Row, without: str = "") -> str:
    return with_settings(row["bot"], {key: spell(value) for key, value in parameters_of(row).items() if key != without})


def interval_of(row: Row) -> tuple[float, float]:
    """The interval to show. A gain gets its joint one, since a study is a hunt through many of them."""
    return (row["joint_low"], row["joint_high"]) if row["measure"] == GAIN.name else (row["low"], row["high"])


def figure_text(row: Row, measure: Measure) -> str:
    figures = zip(("mean", "low", "high"), (row["mean"], *interval_of(row)), strict=True)
    estimate = {key: value if math.isfinite(value) else None for key, value in figures}
    return estimate_text(estimate, sign="+" * measure.is_signed, percent=measure.is_share) + measure.unit


def setting_text(part: Part, rows: list[Row]) -> str:
    """What all the rows have in common."""
    first = part.cells[0]
    words = [first.rules_label] * ("rules" not in part.varied)
    for option in part.options:
        # One that is fixed may still follow the number of players.
        values = dict.fromkeys(str(getattr(cell.rules, option)) for cell in part.cells)
        words += [f"{option}={'/'.join(values)}"] * (option not in part.varied)
    words += [f"{first.rules.players} players"] * ("players" not in part.varied)
    words += [f"each bot alone in a field of {part.against.name}"] if part.against else []
    words += [f"gains over {part.baseline.name}"] if part.baseline and GAIN in part.measures else []
    if rows:
        words.append(f"{'at least ' * (len({row['rounds'] for row in rows}) > 1)}{min(r['rounds'] for r in rows):,}")
        words[-1] += " rounds a row" if part.against else " rounds a cell"
    return ", ".join(words)


def table_of(part: Part, rows: list[Row]) -> tuple[list[str], list[list[str]], range]:
    """The header, the lines, and the columns that hold words."""
    measures = {measure.name: measure for measure in part.measures}
    lines: dict[tuple[str, ...], dict[str, str]] = {}
    for row in rows:
        key = (*(str(row[name]) for name in part.varied), bot_label(row))
        lines.setdefault(key, {})[row["measure"]] = figure_text(row, measures[row["measure"]])
    body = [[*key, *(figures.get(name, "baseline") for name in measures)] for key, figures in lines.items()]
    return [*part.varied, "bot", *measures], body, range(len(part.varied) + 1)


def interval_note(frame: pd.DataFrame) -> str:
    gains = int((frame["measure"] == GAIN.name).sum())
    joint = f" Those of the {gains} gains are widened so that all of them hold together, 95 times in 100."
    return "± gives a 95% interval." + joint * (gains > 1)


def terminal_text(study: Study, frame: pd.DataFrame) -> str:
    blocks = []
    for part in study.parts:
        rows = rows_of(frame, part)
        header, body, words = table_of(part, rows)
        blocks.append(printable(f"{part.title}: {setting_text(part, rows)}"))
        blocks.append(columns_text([[printable(cell) for cell in line] for line in (header, *body)], words))
    return "\n\n".join([*blocks, f"{interval_note(frame)} Seed {study.seed}."])
