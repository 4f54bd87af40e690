"""`replay`: round records, held against the rules and shown."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping

from chickensim.errors import ChickensimError, InputError, shown
from chickensim.records.legality import first_breach
from chickensim.records.reading import parse_record, read_records
from chickensim.records.record import Record
from chickensim.rules.spelling import rules_name
from chickensim.text.progress import note
from chickensim.workbench.narration import Narrator, seat_labels
from chickensim.workbench.pages import Page

GivenRecord = Record | Mapping[str, object]
Source = str | os.PathLike[str] | GivenRecord | Iterable[GivenRecord]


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
    page = None if html is None else Page(html)
    for number, (place, record) in enumerate(_placed_records(source), 1):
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


def _placed_records(source: Source) -> Iterator[tuple[str, Record]]:
    if isinstance(source, str | os.PathLike):
        name = "standard input" if os.fspath(source) == "-" else os.fspath(source)
        yield from ((f"{name}:{line}: ", record) for line, record in read_records(source))
        return
    given = [source] if isinstance(source, Record | Mapping) else source
    if not isinstance(given, Iterable):
        raise InputError(f"replay takes a file or round records, not {shown(source)}.")
    number = 0
    for number, record in enumerate(given, 1):
        try:
            # Even a Record is read afresh, since one that was built by hand may have any shape.
            parsed = parse_record(record.to_dict() if isinstance(record, Record) else record)
        except InputError as error:
            raise InputError(f"round {number}: {error}") from None
        yield "", parsed
    if not number:
        raise InputError("there are no round records to replay.")
