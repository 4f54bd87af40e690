"""What an entrant's own page says of its submissions. It is given nothing about any other entrant."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import Markup

from chickensim.jobs.qualifying import QUALIFYING_ROUNDS
from chickensim.leagues.register import Register
from chickensim.records.reading import parse_record
from chickensim.report.viewer import ShownRound, viewer_fragment
from chickensim.roster.parameters import with_settings
from chickensim.rules.spelling import rules_arguments
from chickensim.store.league_folder import Entry, LostRound
from chickensim.store.logs import read_log
from chickensim.text.escaping import printable
from chickensim.text.wording import command_text, counted
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT

_LOG_LINES, _LOG_CHARACTERS = 40, 4000


def feedback_for(
    register: Register,
    own: Sequence[Entry],
    entry: Entry | None,
    graded: Entry | None,
    history: Sequence[dict[str, Any]],
    without_folders: Callable[[str], str],
) -> dict[str, Any]:
    """The values for its template. Of its `own` submissions, `entry` plays and `graded` gives the grades.

    `history` is as the league's JSON has it.
    """
    latest = own[-1]
    log = without_folders(read_log(register.folder.log_of(latest)))
    shown = "\n".join(log[:_LOG_CHARACTERS].split("\n")[:_LOG_LINES])
    is_limited = bool(entry and (entry.is_program or not entry.was_trusted))
    rows = [
        row | {"date": each.date, "number": number, "plays": each is entry}
        for number, (each, row) in enumerate(zip(own, history, strict=True), 1)
    ]
    return {
        "latest": latest,
        "entry": entry,
        "commands": _check_commands(register, latest) if latest.state == "refused" and latest.file else None,
        "history": rows,
        "grade": rows[own.index(graded)] if graded else None,
        "replays": _replays(entry.practice.lost_rounds) if entry and entry.practice else "",
        "mean_move_time": register.saved.mean_move_time if is_limited else None,
        "move_timeout": register.saved.move_timeout,
        "log": shown,
        "is_log_cut": len(shown) < len(log.rstrip()),
    }


def _check_commands(register: Register, entry: Entry) -> tuple[str, str]:
    """The `check` for any system, and the one that isolates. Both are for the folder that holds the entry's file."""
    saved, options = register.saved, list[object]()
    if saved.move_timeout != DEFAULT_MOVE_TIMEOUT:
        options += ["--move-timeout", saved.move_timeout]
    if entry.position:
        options += ["--position", entry.position]
    else:
        options += rules_arguments(register.rules)
        if entry.is_program or not entry.was_trusted:
            options += ["--mean-move-time", saved.mean_move_time]
        options += ["--rounds", entry.rounds_to_fault or QUALIFYING_ROUNDS]
    file = entry.shipped or ("./" * entry.is_program + entry.file)
    # Only as a folder does an isolated bot get its other files.
    isolated = with_settings("." if len(entry.files) > 1 else file, entry.settings)
    return (
        command_text("check", [with_settings(file, entry.settings)], *options),
        "" if entry.was_trusted else command_text("check", [isolated], "--isolate", *options),
    )


def _replays(rounds: Sequence[LostRound]) -> Markup | str:
    shown = []
    for number, lost in enumerate(rounds, 1):
        record = parse_record(json.loads(lost.record))
        names = ["Your bot" if seat == lost.seat else printable(lost.opponent) for seat in range(len(record.hands))]
        title = f"Replay {number}: your bot is left with {counted(record.points[lost.seat], 'point')}"
        shown.append(ShownRound(title, names, record, own_seat=lost.seat))
    return viewer_fragment(shown) if shown else ""
