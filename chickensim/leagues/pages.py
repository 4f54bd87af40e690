"""What a teacher hands out: the leaderboard, the CSV, and a page for each entry. None holds the seed."""

import functools
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from chickensim.leagues.register import Register
from chickensim.leagues.result import League, estimate_at, rank_text
from chickensim.rules.spelling import rules_name
from chickensim.store.league_folder import page_of
from chickensim.store.logs import read_log
from chickensim.text.escaping import csv_text, printable, printable_lines
from chickensim.text.wording import counted, estimate_text

STANDINGS, INDEX = "standings.csv", "index.html"

_LOG_LINES, _LOG_CHARACTERS = 40, 4000


def publish(register: Register, league: League) -> None:
    content, table = league.to_dict(), league._table
    bots = [bot | {"entry": register.entries[bot["name"]]} for bot in content["bots"]]
    margins, wins = table.against_each("margin"), table.against_each("wins")
    for bot, own in zip(bots, table.order, strict=True):
        bot["against"] = [
            {"name": other["name"], "rank": other["rank"], "is_self": own == place}
            | {"margin": estimate_at(margins, (own, place)), "wins": estimate_at(wins, (own, place))}
            for other, place in zip(bots, table.order, strict=True)
        ]
    common = {
        "setting": f"{rules_name(register.rules)} · {counted(len(bots), 'bot')} · {content['rounds']:,} rounds a pair",
        "count": len(bots),
        "is_isolated": register.isolate,
        "widest": float(abs(margins.mean).max(initial=0)) or 1.0,
    }

    def write(name: str, template: str, **values: Any) -> None:
        register.folder.write(name, _templates().get_template(template).render(**common, **values).encode())

    by_name = {bot["name"]: bot for bot in bots}
    for entry in register.entries.values():
        log = read_log(register.folder.log_of(entry))
        shown = "\n".join(log[:_LOG_CHARACTERS].split("\n")[:_LOG_LINES])
        values = {"bot": by_name.get(entry.name), "log": shown, "is_log_cut": len(shown) < len(log.rstrip())}
        write(page_of(entry), "feedback.html.jinja", entry=entry, **values)
    write(INDEX, "index.html.jinja", bots=bots, refused=league.refused)
    register.folder.write(STANDINGS, _standings_csv(league).encode())


def _standings_csv(league: League) -> str:
    import pandas as pd

    ranked = league.standings.rename_axis("name").reset_index().assign(status="ranked", reason="")
    refused = [each | {"status": "refused", "reason": each["reason"].splitlines()[0]} for each in league.refused]
    first = ["name", "path", "status"]
    columns = [*first, *(column for column in ranked if column not in first)]
    frame = pd.DataFrame([*ranked.to_dict("records"), *refused], columns=columns)
    return csv_text(frame.astype({"rank_low": "Int64", "rank_high": "Int64"}), index=False)


@functools.cache
def _templates() -> Environment:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader("chickensim.leagues"), PackageLoader("chickensim.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"text": printable, "lines": printable_lines, "estimate": estimate_text, "rank": rank_text}
    return templates
