"""What a teacher hands out: the leaderboard, the CSV, and a page for each entry. None holds the seed."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

from jinja2 import Environment

from chickensim.coaching.advice import HOW_THE_CODE_PLAYS
from chickensim.compiler import cache
from chickensim.jobs.qualifying import QUALIFYING_ROUNDS
from chickensim.leagues.register import Register
from chickensim.leagues.result import League, estimate_at, rank_text
from chickensim.report.templating import content_policy, script_of, templates_of
from chickensim.roster.parameters import with_settings
from chickensim.roster.shipped import shipped_bots, shipped_folder
from chickensim.rules.spelling import rules_arguments, rules_name
from chickensim.store.league_folder import Entry, page_of
from chickensim.store.logs import read_log
from chickensim.text.escaping import csv_text, printable, printable_lines
from chickensim.text.paths import hiding_folders
from chickensim.text.wording import command_text, counted, estimate_text
from chickensim.workers.bot_limits import DEFAULT_MEAN_MOVE_TIME, DEFAULT_MOVE_TIMEOUT

STANDINGS, INDEX = "standings.csv", "index.html"

_LOG_LINES, _LOG_CHARACTERS = 40, 4000


def publish(register: Register, league: League) -> None:
    content, table = league.to_dict(), league._table
    bots = [bot | {"entry": register.entries[bot["name"]]} for bot in content["bots"]]
    margins, wins = table.against_each("margin"), table.against_each("wins")
    clear = table.clear_pairs
    for bot, own in zip(bots, table.order, strict=True):
        bot["against"] = [
            {"name": other["name"], "rank": other["rank"], "is_self": own == place, "is_clear": clear[own, place]}
            | {"margin": estimate_at(margins, (own, place)), "wins": estimate_at(wins, (own, place))}
            for other, place in zip(bots, table.order, strict=True)
        ]
    common = {
        "setting": f"{rules_name(register.rules)} · {counted(len(bots), 'bot')} · {content['rounds']:,} rounds a pair",
        "count": len(bots),
        "widest": float(abs(margins.mean).max(initial=0)) or 1.0,
    }

    without_folders = hiding_folders(_folders_of_this_machine(register))
    templates = _templates(without_folders)

    def write(name: str, template: str, **values: Any) -> None:
        register.folder.write(name, templates.get_template(template).render(**common, **values).encode())

    by_name = {bot["name"]: bot for bot in bots}
    for entry in register.entries.values():
        log = without_folders(read_log(register.folder.log_of(entry)))
        shown = "\n".join(log[:_LOG_CHARACTERS].split("\n")[:_LOG_LINES])
        values = {"bot": by_name.get(entry.name), "log": shown, "is_log_cut": len(shown) < len(log.rstrip())}
        command = "" if entry.name in by_name else _check_command(register, entry)
        write(page_of(entry), "feedback.html.jinja", entry=entry, command=command, **values)
    write(INDEX, "index.html.jinja", bots=bots, refused=league.refused)
    register.folder.write(STANDINGS, _standings_csv(league).encode())


def _check_command(register: Register, entry: Entry) -> str:
    """The `check` that does to an entry what the league did, for the folder that holds it. Empty if there is none."""
    saved, rounds = register.saved, entry.rounds_to_fault or QUALIFYING_ROUNDS
    # Only with --isolate does it read a folder as an entry.
    place = entry.shown if entry.was_trusted else PurePath(entry.path).name or entry.name
    if not place:
        return ""
    place = entry.shipped or (f"./{place}" if place in shipped_bots() else place)
    options = ["--isolate"] * (not entry.was_trusted) + rules_arguments(register.rules)
    if saved.move_timeout != DEFAULT_MOVE_TIMEOUT:
        options += ["--move-timeout", str(saved.move_timeout)]
    # Without --isolate these two have no default, and the mean time binds only a program.
    needs_mean_time = entry.is_program if entry.was_trusted else saved.mean_move_time != DEFAULT_MEAN_MOVE_TIME
    if needs_mean_time:
        options += ["--mean-move-time", str(saved.mean_move_time)]
    if rounds != QUALIFYING_ROUNDS or entry.was_trusted:
        options += ["--rounds", str(rounds)]
    return command_text("check", [with_settings(place, entry.settings)], *options)


def _folders_of_this_machine(register: Register) -> list[str | Path]:
    """Those that a message or a bot's log may name."""
    python = [sys.prefix, sys.base_prefix, *filter(None, sys.path)]
    ours: list[str | Path] = [Path(__file__).parents[1], shipped_folder(), cache.folder(), tempfile.gettempdir()]
    entries = [Path(entry.path).parent for entry in register.entries.values()]
    copies = map(register.folder.folder_of, register.entries.values())
    return [os.path.expanduser("~"), ".", register.folder.root, *python, *ours, *entries, *copies]  # noqa: PTH111


def _standings_csv(league: League) -> str:
    import pandas as pd

    ranked = league.standings.rename_axis("name").reset_index().assign(status="ranked", reason="")
    refused = [each | {"status": "refused", "reason": each["reason"].splitlines()[0]} for each in league.refused]
    first = ["name", "path", "status"]
    columns = [*first, *(column for column in ranked if column not in first)]
    frame = pd.DataFrame([*ranked.to_dict("records"), *refused], columns=columns)
    return csv_text(frame.astype({"rank_low": "Int64", "rank_high": "Int64"}), index=False)


def _templates(without_folders: Callable[[str], str]) -> Environment:
    """All that comes from a user or a bot passes through the filter `text` or `lines`."""
    templates = templates_of("chickensim.leagues")
    templates.filters["text"] = lambda text: printable(without_folders(text))
    templates.filters["lines"] = lambda text: printable_lines(without_folders(text))
    templates.filters |= {"estimate": estimate_text, "rank": rank_text}
    script = script_of(templates, "copy.js")
    templates.globals |= {"copy_script": script, "policy": content_policy(script)}
    templates.globals["how_the_code_plays"] = HOW_THE_CODE_PLAYS
    return templates
