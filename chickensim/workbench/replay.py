"""`replay`: round records, held against the rules and shown."""

import dataclasses
import os
from collections.abc import Iterator

from chickensim.coaching.recorded import Source, placed_records
from chickensim.errors import ChickensimError
from chickensim.records.legality import first_breach
from chickensim.records.record import Record
from chickensim.report.viewer_file import ViewerFile
from chickensim.rules.spelling import rules_name
from chickensim.text.progress import note
from chickensim.workbench.narration import Narrator, seat_labels


def replay(file: Source, *, quiet: bool = False, html: str | os.PathLike[str] | None = None) -> list[Record]:
    """Hold round records against the rules, print them turn by turn, and return them.

    >>> from chickensim import watch
    >>> len(replay(watch("heaviest", count=3, seed=7, quiet=True), quiet=True))
    3

    `file` may also be a record or several, as `Record`s or in their JSON form. Raises InputError for what is not a
    record, and ChickensimError, with the round, the turn and the rule, for the first that breaks the rules.
    """
    return list(replay_rounds(file, quiet, html))


def replay_rounds(source: Source, quiet: bool, html: str | os.PathLike[str] | None) -> Iterator[Record]:
    page = None if html is None else ViewerFile(html)
    for number, (place, record) in enumerate(placed_records(source, "replay"), 1):
        title, labels = f"Round {number}: {rules_name(record.rules)}", seat_labels(record.rules.players)
        narrator = None if quiet or page else Narrator(title, labels)
        if breach := first_breach(record):
            if narrator and breach.sound_turns is not None:
                narrator.catch_up(dataclasses.replace(record, turns=record.turns[: breach.sound_turns]))
            raise ChickensimError(f"{place}round {number}: {breach.place}: {breach.rule}")
        if narrator:
            narrator.finish(record)
        if page:
            page.add(title, labels, record)
        yield record
    if page:
        note(page.write())
