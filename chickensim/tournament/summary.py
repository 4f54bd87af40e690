"""The standings as a person reads them in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from chickensim.faults.fault import Fault
from chickensim.rules import Rules
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.wording import columns_text, counted, estimate_text


def summary_text(result: Mapping[str, Any], rules: Rules, dropped: Sequence[Fault]) -> str:
    """The table that `tourney` prints, from `Result.to_dict()`."""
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
    if result["by"] == "wins":
        notes.append("The bots are ranked by games won.")
    if any(bot["rank"][0] != bot["rank"][1] for bot in result["bots"]):
        notes.append("A range of ranks means that these rounds cannot tell those bots apart.")
    if not result["complete"]:
        notes.append("The run was stopped before its end.")
    notes += [f"Dropped: {fault.headline}" for fault in dropped]
    return "\n\n".join([heading, columns_text(rows, left=(0, 1)), "\n".join(notes)])
