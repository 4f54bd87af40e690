"""The standings as a person reads them in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from chickensim.escapes import printable
from chickensim.rules import Rules
from chickensim.showing import rules_arguments

_MOST_LOPSIDED = 0.1


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def columns_text(rows: Sequence[Sequence[str]], left: Sequence[int]) -> str:
    """Rows in aligned columns. Those in `left` are flush left, and the rest flush right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        padding = " " * (widths[index] - cell_len(cell))
        return cell + padding if index in left else padding + cell

    return "\n".join("  ".join(padded(*item) for item in enumerate(row)).rstrip() for row in rows)


def rules_name(rules: Rules) -> str:
    """Such as `texas with arms=4, 4 players`."""
    preset, *changes = rules_arguments(rules)[1:-2:2]
    return f"{preset}{' with ' if changes else ''}{', '.join(changes)}, {rules.players} players"


def estimate_text(estimate: Mapping[str, float | None], sign: str = "", percent: bool = False) -> str:
    """Such as `+8.21 ± 0.09`. A share's interval is spelled out where it is far from even."""
    mean, low, high = estimate["mean"], estimate["low"], estimate["high"]
    if mean is None:
        return "?"
    scale, digits, unit = (100, 1, "%") if percent else (1, 2, "")
    if percent and low is not None and high is not None and abs(high + low - 2 * mean) > _MOST_LOPSIDED:
        return f"{mean:.1%} ({low:.0%} to {high:.0%})"
    reach = "?" if low is None or high is None else f"{max(high - mean, mean - low) * scale:.{digits}f}"
    return f"{mean * scale:{sign}z.{digits}f}{unit} ± {reach}"


def summary_text(result: Mapping[str, Any], rules: Rules) -> str:
    """From `Result.to_dict()`."""
    rounds = f"{result['rounds']:,} rounds" + (
        f" each against {printable(result['against'])}" if result["against"] else ""
    )
    heading = f"{rules_name(rules)}: {rounds} on {counted(result['deals'], 'deal')}, seed {result['seed']}"
    rows = [["rank", "bot", "margin", "points", "games won"]]
    for bot in result["bots"]:
        best, worst = bot["rank"]
        rows.append([
            str(best) if best == worst else f"{best}-{worst}",
            printable(bot["name"]) + ("" if bot["compiled"] else " (plain)"),
            estimate_text(bot["margin"], sign="+"),
            estimate_text(bot["points"]),
            estimate_text(bot["wins"], percent=True),
        ])  # fmt: skip
    notes = ["Margin: points a round ahead of the other seats. ± gives a 95% interval."]
    if any(bot["rank"][0] != bot["rank"][1] for bot in result["bots"]):
        notes.append("A range of ranks means that these rounds cannot tell those bots apart.")
    if not result["complete"]:
        notes.append("The run was stopped before its end.")
    notes += [f"Dropped: {printable(bot['fault'].splitlines()[0])}" for bot in result["dropped"]]
    return "\n\n".join([heading, columns_text(rows, left=(0, 1)), "\n".join(notes)])
