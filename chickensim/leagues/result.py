"""How a league stands."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from chickensim.analysis.intervals import Estimate
from chickensim.analysis.tally import MEASURES
from chickensim.leagues.agreement import alike_pairs
from chickensim.leagues.register import Register
from chickensim.leagues.standings import LeagueTable
from chickensim.rules.spelling import rules_name
from chickensim.store.league_folder import Entry
from chickensim.text.escaping import printable
from chickensim.text.paths import as_text
from chickensim.text.wording import columns_text, counted, estimate_text

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
SHIPPED_MARK = " (shipped)"

_MOST_SIMILAR_PRINTED = 5


class League:
    """How a league stands. Printing it gives the leaderboard."""

    def __init__(self, register: Register, played: int) -> None:
        self._register, self._played = register, played
        self._entries = register.ranked
        numbers = [entry.number for entry in self._entries]
        pairs = [pair for pair in register.pairs.values() if set(numbers).issuperset(pair.numbers)]
        self._table = LeagueTable(numbers, pairs, register.deals, register.rules)
        self._baselines, self._graded = register.baselines, register.graded

    @property
    def played(self) -> int:
        """How many rounds this call played between pairs of entrants, and against the baselines."""
        return self._played

    @property
    def refused(self) -> list[dict[str, str]]:
        """The latest submissions that do not play, each with its `name`, its `path` and the `reason`.

        If an earlier submission of that name works, it is in the standings.
        """
        register = self._register
        latest = [own[-1] for own in register.submissions.values()]
        refused = [(entry.name, entry.path, entry.reason) for entry in latest if entry.state == "refused"]
        for clash in register.saved.clashes:
            reason = f"{clash.name} was not entered, since another entry was given with the same name. Rename one."
            refused.append((clash.name, clash.path, reason))
        return [
            {"name": name, "path": as_text(path), "reason": as_text(reason)} for name, path, reason in sorted(refused)
        ]

    @property
    def unmatched(self) -> list[dict[str, str]]:
        """The files that the roster ties to no one student, each with its `name`, its `path` and the `reason`."""
        return [
            {"name": as_text(each.handed_in[0]), "path": as_text(each.path), "reason": as_text(each.reason)}
            for each in self._register.saved.unmatched
        ]

    @property
    def missing(self) -> list[str]:
        """The names of the students on the roster from whom the league has nothing, unless they were withdrawn."""
        saved = self._register.saved
        known = {*self._register.submissions, *(each.name for each in saved.withdrawn)}
        return [each.name for each in saved.students if each.name not in known]

    @property
    def similar(self) -> list[dict[str, Any]]:
        """The pairs that choose alike in 90% of the same positions or more, each with `names` and `agreement`.

        The second name may be a shipped bot's. Simple bots that were written apart agree too.
        """
        register, names = self._register, self._register.submissions
        own = {entry.name: entry.practice.choices for entry in self._entries if entry.practice}
        entered = {entry.name for entry in self._entries if entry.name == entry.shipped}
        # A student may call a file champion.py.
        shipped = {
            name + (SHIPPED_MARK if name in names else ""): choices
            for name, choices in register.saved.shipped_choices.items()
            if name not in entered
        }
        trivial = {(entry.name, entry.shipped) for entry in self._entries}
        pairs = sorted(
            (pair for pair in alike_pairs(own, shipped) if pair[:2] not in trivial), key=lambda pair: -pair[2]
        )
        return [{"names": [one, other], "agreement": share} for one, other, share in pairs]

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each entrant, best first, indexed by its name.

        It has the columns of `Result.standings`, and also the `path` that was entered and the `file` that played.
        For a baseline `heaviest`, the columns `vs_heaviest`, `vs_heaviest_low` and `vs_heaviest_high` have the grades.
        """
        import pandas as pd

        table = self._table
        columns: dict[str, Any] = dict(zip(("rank_low", "rank_high"), table.ranks, strict=True))
        for measure in MEASURES:
            columns |= dict(zip((measure, f"{measure}_low", f"{measure}_high"), table.estimate(measure), strict=True))
        entries, grades = self._entries, [self._grade_columns(entry.name) for entry in self._entries]
        columns["compiled"] = [entry.compiled for entry in entries]
        columns |= {"path": [as_text(entry.path) for entry in entries], "file": [entry.file for entry in entries]}
        columns |= {column: [own[column] for own in grades] for column in self._grade_columns("")}
        return pd.DataFrame(columns, pd.Index([entry.name for entry in entries], name="bot")).iloc[table.order]

    @property
    def head_to_head(self) -> pd.DataFrame:
        """The margin of the row's bot, in points a round, at the table that it shared with the column's."""
        import pandas as pd

        table, order = self._table, self._table.order
        names = pd.Index([self._entries[place].name for place in order], name="bot")
        return pd.DataFrame(table.against_each("margin").mean[order][:, order], names, names.rename(None))

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim league --json` prints."""
        register, table = self._register, self._table
        estimates = {measure: table.estimate(measure) for measure in MEASURES}
        bots = []
        for place in table.order:
            entry = self._entries[place]
            rank = [int(bound[place]) for bound in table.ranks]
            figures = {measure: estimate_at(estimate, place) for measure, estimate in estimates.items()}
            origin = {"path": as_text(entry.path), "file": entry.file}
            names, grades = {"name": entry.name, "alias": register.public_name(entry)}, self._grades_of(entry.name)
            bots.append({**names, **origin, "rank": rank, "compiled": entry.compiled, **figures, "baselines": grades})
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
            "unmatched": self.unmatched,
            "missing": self.missing,
            "similar": self.similar,
            "history": {
                name: [
                    {"path": as_text(each.path), "refused": each.state == "refused", "baselines": self._grades(each)}
                    for each in own
                ]
                for name, own in register.submissions.items()
                if not own[0].is_baseline
            },
        }

    def _grades(self, entry: Entry) -> dict[str, dict[str, float | None]]:
        """Its margin against each baseline with which it has played all the graded deals."""
        register, grades = self._register, {}
        for baseline in self._baselines:
            if register.deals_played(numbers := (entry.number, baseline.number)) == register.deals:
                table = LeagueTable(numbers, [register.pairs[numbers]], register.deals, register.rules)
                grades[baseline.entered_as] = estimate_at(table.against_each("margin"), (0, 1))
        return grades

    def _grades_of(self, name: str) -> dict[str, dict[str, float | None]]:
        """Those that count for an entrant."""
        return self._grades(self._graded[name]) if name in self._graded else {}

    def _grade_columns(self, name: str) -> dict[str, float | None]:
        grades = self._grades_of(name)
        return {
            f"vs_{baseline.entered_as}{ending}": grades.get(baseline.entered_as, {}).get(part)
            for baseline in self._baselines
            for part, ending in (("mean", ""), ("low", "_low"), ("high", "_high"))
        }

    def __repr__(self) -> str:
        content = self.to_dict()
        heading = f"{rules_name(self._register.rules)}: {counted(len(content['bots']), 'bot')}"
        baselines = [baseline.entered_as for baseline in self._baselines]
        rows = [
            ["rank", "bot", "margin", "points", "games won", *(f"vs {printable(name)}" for name in baselines), "file"]
        ]
        for bot in content["bots"]:
            figures = (
                estimate_text(bot["margin"], "+"),
                estimate_text(bot["points"]),
                estimate_text(bot["wins"], "", True),
                *(estimate_text(bot["baselines"][name], "+") for name in baselines),
            )
            rows.append([rank_text(bot["rank"]), printable(bot["name"]), *figures, printable(bot["file"])])
        notes = ["Margin: points a round ahead of the other seats, over all opponents. ± gives a 95% interval."]
        if any(bot["rank"][0] != bot["rank"][1] for bot in content["bots"]):
            notes.append("A range of ranks means that these rounds cannot tell those bots apart.")
        table = [columns_text(rows, left=(0, 1, len(rows[0]) - 1)), "\n".join(notes)] if content["bots"] else []
        heading += f", {content['rounds']:,} rounds a pair. This call played {self.played:,}."
        return "\n\n".join(filter(None, [heading, *table, "\n".join(map(printable, _remarks(content)))]))


def _remarks(content: dict[str, Any]) -> Iterator[str]:
    ranked = {bot["name"] for bot in content["bots"]}
    for each in content["refused"]:
        yield f"Refused: {each['reason'].splitlines()[0]}"
        if each["name"] in ranked:
            yield "  An earlier submission is ranked in its place."
    yield from (f"Not entered: {each['path']}. {each['reason']}" for each in content["unmatched"])
    if content["missing"]:
        yield f"Nothing from: {'; '.join(content['missing'])}"
    for each in content["similar"][:_MOST_SIMILAR_PRINTED]:
        yield f"Alike: {' and '.join(each['names'])} make the same choice in {each['agreement']:.1%} of positions."
    if rest := len(content["similar"][_MOST_SIMILAR_PRINTED:]):
        yield f"  index.html has {counted(rest, 'more such pair')}."


def estimate_at(estimate: Estimate, place: Any) -> dict[str, float | None]:
    """One of an array of estimates, as JSON holds it."""
    parts = {name: float(values[place]) for name, values in estimate._asdict().items()}
    return {name: value if math.isfinite(value) else None for name, value in parts.items()}


def rank_text(rank: list[int]) -> str:
    return str(rank[0]) if rank[0] == rank[1] else f"{rank[0]}-{rank[1]}"
