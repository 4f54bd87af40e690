"""Counts, estimates, tiles, tables and commands as text for a terminal."""

import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence

import mslex
from rich.cells import cell_len

from chickensim.text.escaping import left_to_right

# By the measure that bots are ranked by, what a lead is multiplied by for a person to read, and its unit then.
LEAD_UNITS = {"margin": (1, "points a round"), "wins": (100, "games in a hundred")}
_MOST_LOPSIDED = 0.1


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def columns_text(rows: Sequence[Sequence[str]], left: Sequence[int]) -> str:
    """Rows in aligned columns. Those in `left` are flush left, and the rest flush right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        padding = " " * (widths[index] - cell_len(cell))
        return left_to_right(cell) + padding if index in left else padding + left_to_right(cell)

    return "\n".join("  ".join(padded(*item) for item in enumerate(row)).rstrip() for row in rows)


def estimate_text(estimate: Mapping[str, float | None], sign: str = "", percent: bool = False) -> str:
    """Such as `+8.21 ± 0.09`. A share's interval is spelled out where a ± would mislead."""
    mean, low, high = estimate["mean"], estimate["low"], estimate["high"]
    if mean is None:
        return "?"
    scale, digits, unit = (100, 1, "%") if percent else (1, 2, "")
    if percent and low is not None and high is not None:
        furthest, lopsidedness = max(high - mean, mean - low), abs(high + low - 2 * mean)
        if furthest > min(mean, 1 - mean) or lopsidedness > min(furthest / 2, _MOST_LOPSIDED):
            return f"{mean:.1%} ({low:.1%} to {high:.1%})"
    reach = "?" if low is None or high is None else f"{max(high - mean, mean - low) * scale:.{digits}f}"
    return f"{mean * scale:{sign}z.{digits}f}{unit} ± {reach}"


def tiles_text(tiles: Iterable[object]) -> str:
    return " ".join(map(str, tiles)) or "none"


def command_text(command: str, bots: Iterable[str], *arguments: object) -> str:
    paths = (f"./{bot}" if bot.startswith("-") else bot for bot in bots)
    return " ".join(map(shell_word, ["chickensim", command, *paths, *map(str, arguments)]))


def shell_word(word: str) -> str:
    """The word, quoted if need be for this system's shell: cmd.exe on Windows."""
    return mslex.quote(word) if sys.platform == "win32" else shlex.quote(word)
