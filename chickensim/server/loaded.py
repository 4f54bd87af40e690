"""Files of round records that the browser has sent, to be looked at. Only the latest few are kept, in memory."""

import secrets
from typing import BinaryIO

from chickensim.errors import InputError
from chickensim.records.legality import first_breach
from chickensim.records.reading import records_in
from chickensim.records.record import Record
from chickensim.server.forms import MOST_LOADED_BYTES, MOST_LOADED_ROUNDS
from chickensim.store.game_folder import NoSuchGame
from chickensim.text.decoding import read_stream

_MOST_KEPT = 20


class LoadedFiles:
    def __init__(self) -> None:
        self._files: dict[str, list[Record]] = {}

    def add(self, stream: BinaryIO) -> str:
        """The key under which the file is kept. Raises InputError."""
        records: list[Record] = []
        for line, record in records_in(read_stream(stream, "The file", MOST_LOADED_BYTES), "The file"):
            records.append(record)
            if len(records) > MOST_LOADED_ROUNDS:
                raise InputError(f"The file holds more than {MOST_LOADED_ROUNDS} rounds, which is the limit here.")
            if breach := first_breach(record):
                raise InputError(f"The file:{line}: round {len(records)}: {breach.place}: {breach.rule}")
        key = secrets.token_hex(8)
        self._files = dict([*self._files.items(), (key, records)][-_MOST_KEPT:])
        return key

    def __getitem__(self, key: str) -> list[Record]:
        if key not in self._files:
            raise NoSuchGame("That file is no longer loaded. Choose it again on the first page.")
        return self._files[key]
