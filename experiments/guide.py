"""Writes the strategy guide from guide.md.jinja and the studies' tables: `python -m experiments.guide`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from chickensim.rules import load_rules

HERE = Path(__file__).resolve().parent
RESULTS = HERE.parent / "results"
ROUNDS_IN_A_GAME = len(load_rules("texas").doubles)


@dataclass(frozen=True)
class Figure:
    """One row of a study's table. It is always written as a link to that table."""

    mean: float
    low: float
    high: float
    address: str

    @property
    def reach(self) -> float:
        return max(self.high - self.mean, self.mean - self.low)

    @property
    def a_game(self) -> str:
        return self._link(f"{self.mean * ROUNDS_IN_A_GAME:+z.1f} ± {self.reach * ROUNDS_IN_A_GAME:.1f}")

    @property
    def a_round(self) -> str:
        return self._link(f"{self.mean:+z.1f} ± {max(self.reach, 0.1):.1f}")

    @property
    def plain(self) -> str:
        return self._link(f"{self.mean:.1f}")

    @property
    def percent(self) -> str:
        return self._link(f"{self.mean:.0%}")

    def share_of(self, whole: "Figure") -> str:
        """The range runs between the far ends of both intervals."""
        low, high = self.low / whole.high, self.high / whole.low
        return self._link(f"{self.mean / whole.mean:.0%} ({low:.0%} to {high:.0%})")

    def __lt__(self, other: "Figure | float") -> bool:
        """Surely less: the intervals do not meet."""
        return self.high < (other.low if isinstance(other, Figure) else other)

    def __gt__(self, other: "Figure | float") -> bool:
        return self.low > (other.high if isinstance(other, Figure) else other)

    def _link(self, text: str) -> str:
        return f"[{text}]({self.address})"


class Table:
    def __init__(self, results: Path, study: str) -> None:
        self._study, self._rows = study, pd.read_csv(results / study / "results.csv")

    def __len__(self) -> int:
        return len(self._rows)

    def __call__(self, part: str, measure: str, **where: Any) -> Figure:
        rows = self._rows
        for column, value in {"part": part, "measure": measure, **where}.items():
            rows = rows[rows[column if column in rows else f"bot.{column}"] == value]
        if len(rows) != 1:
            raise LookupError(f"{self._study} has {len(rows)} rows for {part}, {measure}, {where}")
        figures = rows.iloc[0][["mean", "joint_low", "joint_high"] if measure == "gain" else ["mean", "low", "high"]]
        mean, low, high = map(float, figures)
        return Figure(mean, low, high, f"{self._study}/README.md#{re.sub('[^a-z0-9]+', '-', part.lower())}")


def claim(*conditions: bool) -> None:
    """Stands beside the words that it backs, so that new figures cannot leave old conclusions in place."""
    if not all(conditions):
        raise ValueError(f"the tables no longer bear out condition {conditions.index(False) + 1} of this claim")


def guide_text(results: Path = RESULTS) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        extensions=["jinja2.ext.do"],
    )
    studies = {"ladder": "ladder", "folk": "folk-advice", "house": "house-rules", "luck": "luck-and-skill"}
    tables = {name: Table(results, study) for name, study in studies.items()}
    return environment.get_template("guide.md.jinja").render(claim=claim, **tables)


def write_guide() -> None:
    (RESULTS / "README.md").write_text(guide_text(), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_guide()
