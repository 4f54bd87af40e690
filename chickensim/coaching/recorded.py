"""The rounds that a user hands in, and the choices that were made in a round."""

import os
from collections.abc import Iterable, Iterator, Mapping

from chickensim.bot.sequences import moves_by_code
from chickensim.bot.view import View, view_of
from chickensim.engine.driver import answer, choices
from chickensim.errors import InputError, shown
from chickensim.records.position import code_of
from chickensim.records.reading import parse_record, read_records
from chickensim.records.record import Record
from chickensim.records.tables import table_at_start
from chickensim.tiles import Move

GivenRecord = Record | Mapping[str, object]
Source = str | os.PathLike[str] | GivenRecord | Iterable[GivenRecord]


def placed_records(source: Source, command: str) -> Iterator[tuple[str, Record]]:
    """Each record, after its place in a file (`rounds.jsonl:3: `), if any. They are not yet held against the rules."""
    if isinstance(source, str | os.PathLike):
        name = "standard input" if os.fspath(source) == "-" else os.fspath(source)
        yield from ((f"{name}:{line}: ", record) for line, record in read_records(source))
        return
    given = [source] if isinstance(source, Record | Mapping) else source
    if not isinstance(given, Iterable):
        raise InputError(f"{command} takes a file or round records, not {shown(source)}.")
    number = 0
    for number, record in enumerate(given, 1):
        try:
            # Even a Record is read afresh, since one that was built by hand may have any shape.
            parsed = parse_record(record.to_dict() if isinstance(record, Record) else record)
        except InputError as error:
            raise InputError(f"round {number}: {error}") from None
        yield "", parsed
    if not number:
        raise InputError(f"there are no round records to {command}.")


def choices_in(record: Record) -> Iterator[tuple[int, View, Move]]:
    """At each choice of a legal round: its turn from 1, the seat's view until the next choice, and the move played."""
    table = table_at_start(record)
    for seat in choices(table):
        played = record.turns[table.turn_count].played
        assert played
        move = moves_by_code(table.rules)[code_of(played)]
        yield table.turn_count + 1, view_of(table, seat), move
        answer(table, move._key)
