"""Writes a league's pages and tables: the teacher's, each entrant's, and the public ones. None holds the seed."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment

from chickensim.coaching.advice import HOW_THE_CODE_PLAYS
from chickensim.compiler import cache
from chickensim.leagues.agreement import ALIKE, is_comparable
from chickensim.leagues.feedback import feedback_for
from chickensim.leagues.register import Register
from chickensim.leagues.result import League, estimate_at, rank_text
from chickensim.leagues.spreadsheets import public_csv, teachers_csv
from chickensim.report.templating import content_policy, script_of, templates_of
from chickensim.report.viewer import VIEWER_SCRIPT
from chickensim.roster.shipped import shipped_folder
from chickensim.rules.spelling import rules_name
from chickensim.store.league_folder import page_of
from chickensim.text.escaping import printable, printable_lines
from chickensim.text.paths import hiding_folders
from chickensim.text.wording import counted, estimate_text

STANDINGS, INDEX, PUBLIC = "standings.csv", "index.html", "public"

_PUBLIC_KEYS = ("rank", "margin", "points", "wins")


def publish(register: Register, league: League) -> None:
    """Only the teacher's own page is given the league's whole content. The others know the class by `public`."""
    content, table = league.to_dict(), league._table
    margins, wins, clear = table.against_each("margin"), table.against_each("wins"), table.clear_pairs
    public = [{"name": bot["alias"]} | {key: bot[key] for key in _PUBLIC_KEYS} for bot in content["bots"]]
    for bot, own in zip(public, table.order, strict=True):
        bot["against"] = [
            {"name": other["name"], "rank": other["rank"], "is_self": own == place, "is_clear": clear[own, place]}
            | {"margin": estimate_at(margins, (own, place)), "wins": estimate_at(wins, (own, place))}
            for other, place in zip(public, table.order, strict=True)
        ]
    setting = [rules_name(register.rules), counted(len(public), "bot"), f"{content['rounds']:,} rounds a pair"]
    common = {
        "setting": " · ".join(setting),
        "count": len(public),
        "widest": float(abs(margins.mean).max(initial=0)) or 1.0,
    }

    without_folders = hiding_folders(_folders_of_this_machine(register))
    templates = _templates(without_folders)

    def write(name: str, template: str, **values: Any) -> None:
        register.folder.write(name, templates.get_template(template).render(**common, **values).encode())

    playing, graded, submissions = register.playing, register.graded, register.submissions
    bots = {own["name"]: shown | own for shown, own in zip(public, content["bots"], strict=True)}
    baselines = [baseline.entered_as for baseline in register.baselines]
    feedback = {
        name: feedback_for(register, submissions[name], playing.get(name), graded.get(name), history, without_folders)
        for name, history in content["history"].items()
    }
    for name, own in feedback.items():
        write(page_of(submissions[name][-1]), "feedback.html.jinja", bot=bots.get(name), baselines=baselines, **own)
    write(
        INDEX,
        "index.html.jinja",
        league=content,
        bots=[*bots.values()],
        entries=playing,
        baselines=baselines,
        pages={name: page_of(own[-1]) for name, own in submissions.items()},
        grades={name: each["grade"] for name, each in feedback.items()},
        uncompared=[name for name in bots if (done := playing[name].practice) and not is_comparable(done.choices)],
    )
    write(f"{PUBLIC}/{INDEX}", "public.html.jinja", bots=public)
    register.folder.write(STANDINGS, teachers_csv(register, league).encode())
    register.folder.write(f"{PUBLIC}/{STANDINGS}", public_csv(league, [bot["name"] for bot in public]).encode())


def _folders_of_this_machine(register: Register) -> list[str | Path]:
    """Those that a message or a bot's log may name."""
    python = [sys.prefix, sys.base_prefix, *filter(None, sys.path)]
    ours: list[str | Path] = [Path(__file__).parents[1], shipped_folder(), cache.folder(), tempfile.gettempdir()]
    entries = [Path(entry.path).parent for entry in register.entries.values()]
    copies = map(register.folder.folder_of, register.entries.values())
    return [os.path.expanduser("~"), ".", register.folder.root, *python, *ours, *entries, *copies]  # noqa: PTH111


def _templates(without_folders: Callable[[str], str]) -> Environment:
    """All that comes from a user or a bot passes through the filter `text` or `lines`."""
    templates = templates_of("chickensim.leagues")
    templates.filters["text"] = lambda text: printable(without_folders(text))
    templates.filters["lines"] = lambda text: printable_lines(without_folders(text))
    templates.filters |= {"estimate": estimate_text, "rank": rank_text}
    script = script_of(templates, "copy.js")
    templates.globals |= {"copy_script": script, "policy": content_policy(script, VIEWER_SCRIPT), "alike": ALIKE}
    templates.globals["how_the_code_plays"] = HOW_THE_CODE_PLAYS
    return templates
