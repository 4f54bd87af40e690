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
    """Check that recorded rounds follow the rules, and print them turn by turn.

    >>> from chickensim import watch
    >>> len(replay(watch("heaviest", count=3, seed=7, quiet=True), quiet=True))
    3

    Args:
        file: A file of round records, or `"-"` for standard input. It may also be one record or several, each a
            `Record` or a mapping in its JSON form.
        quiet: Whether to check the rounds without printing them.
        html: A file in which to write the rounds as a page to step through, in place of printing them.

    Returns:
        The records, in order.

    Raises:
        InputError: The records cannot be read, or the page cannot be written.
        ChickensimError: A round breaks the rules. The message gives the round, the turn and the rule.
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
