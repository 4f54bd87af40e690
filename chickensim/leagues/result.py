"""How a league stands."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from chickensim.analysis.intervals import Estimate
from chickensim.analysis.tally import MEASURES
from chickensim.leagues.register import Register
from chickensim.leagues.standings import LeagueTable
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.paths import as_text
from chickensim.text.wording import columns_text, counted, estimate_text

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1


class League:
    """How a league stands. Printing it gives the leaderboard."""

    def __init__(self, register: Register, played: int) -> None:
        self._register, self._played = register, played
        names = [entry.name for entry in register.in_state("admitted")]
        pairs = [pair for pair in register.pairs.values() if set(names).issuperset(pair.names)]
        self._table = LeagueTable(names, pairs, register.deals, register.rules)

    @property
    def played(self) -> int:
        """How many rounds this call played between pairs of entrants."""
        return self._played

    @property
    def refused(self) -> list[dict[str, str]]:
        """The entries that do not play, each with its `name`, its `path` and the `reason`."""
        register = self._register
        refused = [(entry.name, entry.path, entry.reason) for entry in register.in_state("refused")]
        for clash in register.saved.clashes:
            reason = f"{clash.name} was not entered, since another entry was given with the same name. Rename one."
            refused.append((clash.name, clash.path, reason))
        return [
            {"name": name, "path": as_text(path), "reason": as_text(reason)} for name, path, reason in sorted(refused)
        ]

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each entrant, best first, indexed by its name.

        It has the columns of `Result.standings`, and also the `path` that was entered and the `file` that played.
        """
        import pandas as pd

        table = self._table
        columns: dict[str, Any] = dict(zip(("rank_low", "rank_high"), table.ranks, strict=True))
        for measure in MEASURES:
            columns |= dict(zip((measure, f"{measure}_low", f"{measure}_high"), table.estimate(measure), strict=True))
        entries = [self._register.entries[name] for name in table.names]
        columns["compiled"] = [entry.compiled for entry in entries]
        columns |= {"path": [as_text(entry.path) for entry in entries], "file": [entry.file for entry in entries]}
        return pd.DataFrame(columns, pd.Index(table.names, name="bot")).iloc[table.order]

    @property
    def head_to_head(self) -> pd.DataFrame:
        """The margin of the row's bot, in points a round, at the table that it shared with the column's."""
        import pandas as pd

        table, order = self._table, self._table.order
        names = pd.Index([table.names[place] for place in order], name="bot")
        return pd.DataFrame(table.against_each("margin").mean[order][:, order], names, names.rename(None))

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim league --json` prints."""
        register, table = self._register, self._table
        estimates = {measure: table.estimate(measure) for measure in MEASURES}
        bots = []
        for place in table.order:
            entry = register.entries[table.names[place]]
            rank = [int(bound[place]) for bound in table.ranks]
            figures = {measure: estimate_at(estimate, place) for measure, estimate in estimates.items()}
            origin = {"path": as_text(entry.path), "file": entry.file}
            bots.append({"name": entry.name, **origin, "rank": rank, "compiled": entry.compiled, **figures})
        return {
            "format": FORMAT,
            "rules": register.rules.options(),
            "players": register.rules.players,
            "seed": register.saved.seed,
            "rounds": register.deals * register.rounds_per_deal,
            "deals": register.deals,
            "played": self.played,
            "out": str(register.folder.path),
            "bots": bots,
            "refused": self.refused,
        }

    def __repr__(self) -> str:
        content = self.to_dict()
        heading = f"{rules_name(self._register.rules)}: {counted(len(content['bots']), 'bot')}"
        rows = [["rank", "bot", "margin", "points", "games won", "file"]]
        for bot in content["bots"]:
            figures = (
                estimate_text(bot["margin"], "+"),
                estimate_text(bot["points"]),
                estimate_text(bot["wins"], "", True),
            )
            rows.append([rank_text(bot["rank"]), printable(bot["name"]), *figures, printable(bot["file"])])
        notes = ["Margin: points a round ahead of the other seats, over all opponents. ± gives a 95% interval."]
        if any(bot["rank"][0] != bot["rank"][1] for bot in content["bots"]):
            notes.append("A range of ranks means that these rounds cannot tell those bots apart.")
        refusals = [f"Refused: {printable(each['reason'].splitlines()[0])}" for each in self.refused]
        table = [columns_text(rows, left=(0, 1, 5)), "\n".join(notes)] if content["bots"] else []
        heading += f", {content['rounds']:,} rounds a pair. This call played {self.played:,}."
        return "\n\n".join(filter(None, [heading, *table, "\n".join(refusals)]))


def estimate_at(estimate: Estimate, place: Any) -> dict[str, float | None]:
    """One of an array of estimates, as JSON holds it."""
    parts = {name: float(values[place]) for name, values in estimate._asdict().items()}
    return {name: value if math.isfinite(value) else None for name, value in parts.items()}


def rank_text(rank: list[int]) -> str:
    return str(rank[0]) if rank[0] == rank[1] else f"{rank[0]}-{rank[1]}"
