"""A league's two CSV files."""

from collections.abc import Sequence

from chickensim.leagues.register import Register
from chickensim.leagues.result import League
from chickensim.store.league_folder import page_of
from chickensim.text.escaping import csv_text

_PUBLIC_COLUMNS = [
    *("rank_low", "rank_high"),
    *(f"{measure}{ending}" for measure in ("margin", "points", "wins") for ending in ("", "_low", "_high")),
]


def teachers_csv(register: Register, league: League) -> str:
    """A row for each entrant, each student who has handed in nothing, and each file that is nobody's."""
    import pandas as pd

    standings, submissions = league.standings.rename_axis("name").reset_index(), register.submissions
    ranked = {row["name"]: row | {"status": "ranked"} for row in standings.to_dict("records")}
    rows = list(ranked.values())
    for each in league.refused:
        reason, latest = each["reason"].splitlines()[0], submissions.get(each["name"], [None])[-1]
        if each["name"] in ranked:
            ranked[each["name"]]["reason"] = f"A later submission, {each['path']}, was refused: {reason}"
        elif not (latest and latest.is_baseline):
            rows.append(each | {"status": "refused", "reason": reason} | league._grade_columns(each["name"]))
    rows += [{"name": name, "status": "missing"} for name in league.missing]
    aliases = {student.name: student.public_name for student in register.saved.students}
    aliases |= {name: register.public_name(own[-1]) for name, own in submissions.items()}
    pages = {name: page_of(own[-1]) for name, own in submissions.items()}
    rows = [row | {"alias": aliases.get(row["name"]), "page": pages.get(row["name"])} for row in rows]
    rows += [each | {"status": "unmatched"} for each in league.unmatched]
    # Scripts may count on the places of the columns that every league has.
    columns = dict.fromkeys(
        ["name", "path", "status", *standings.loc[:, :"file"], "reason", "alias", "page", *standings]
    )
    frame = pd.DataFrame(rows, columns=list(columns))
    return csv_text(frame.astype({"rank_low": "Int64", "rank_high": "Int64"}), index=False)


def public_csv(league: League, public_names: Sequence[str]) -> str:
    frame = league.standings[_PUBLIC_COLUMNS].reset_index(drop=True)
    frame.insert(0, "name", list(public_names))
    return csv_text(frame, index=False)
