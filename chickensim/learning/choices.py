"""Finished rounds, played back on the compiled engine to give a row for each choice."""

import ctypes
from collections.abc import Iterator
from typing import Any

import numpy as np

from chickensim.compiler import native_function
from chickensim.engine.codes import encode_rules, mask_words
from chickensim.engine.playback import DatasetRow, Playback, play_back
from chickensim.engine.table import Table, TurnEntry
from chickensim.jobs.job import Job, Played
from chickensim.rl.encoding import Encoding, Observer

_BYTES_A_CHUNK = 2**24
# Few enough that the tables and their observations stay in the CPU's cache.
_TABLES_AT_ONCE = 256


def trimmed_tables(job: Job, played: Played) -> np.ndarray:
    """In a worker: a row of bytes for each finished table, without the room for turns that no round took."""
    tables = played.details["tables"]
    rows = np.frombuffer(tables, np.uint8).reshape(len(tables), -1)
    most_turns = rows[:, Table.offsets["turn_count"] :][:, :4].copy().view(np.int32).max()
    return rows[:, : Table.offsets["history"] + most_turns * ctypes.sizeof(TurnEntry)].copy()


class Chunks:
    """Gathers choices into chunks of one size, wherever the batches end. Each chunk overwrites the last."""

    def __init__(self, job: Job, encoding: Encoding) -> None:
        room = _BYTES_A_CHUNK // (4 * encoding.size)
        self._count, self._choices = 0, np.zeros(room, DatasetRow)
        self._observations = np.zeros((room, encoding.size), np.float32)
        self._masks = np.zeros((room, encoding.action_count), np.int8)

        rows, tables = (DatasetRow * _TABLES_AT_ONCE)(), (Table * _TABLES_AT_ONCE)()
        self._rows, self._observer = np.frombuffer(memoryview(rows), DatasetRow), Observer(job.rules, encoding, tables)
        self._playback = Playback(games_per_deal=job.schedule.games_per_deal, rows=rows, kept_tables=tables)
        self._playback.table.rules = self._codes = encode_rules(job.rules)
        self._play_back = native_function(play_back, Playback, mask_words(job.rules), lambda: None)

    def add(self, trimmed: np.ndarray) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
        """Each chunk that these `trimmed_tables` fill, as `taken` gives it."""
        playback = self._playback
        whole = np.empty((len(trimmed), ctypes.sizeof(Table)), np.uint8)
        whole[:, : trimmed.shape[1]] = trimmed
        # A table's first field is the address of its rules, which was one in the worker.
        whole[:, :8].view(np.uint64)[:] = ctypes.addressof(self._codes)
        playback.finished = whole.ctypes.data_as(ctypes.POINTER(Table))  # type: ignore[assignment]
        playback.rounds_done, playback.round_count = 0, len(whole)
        while playback.rounds_done < playback.round_count:
            if self._count == len(self._choices):
                yield self.taken()
            self._gather()

    def taken(self) -> tuple[Any, np.ndarray, np.ndarray]:
        """The `DatasetRow`s, observations and masks that have been gathered since the last call."""
        count, self._count = self._count, 0
        return self._choices[:count], self._observations[:count], self._masks[:count]

    def _gather(self) -> None:
        """Add some more choices to the chunk."""
        self._playback.room = min(_TABLES_AT_ONCE, len(self._choices) - self._count)
        count, observer = self._play_back(ctypes.addressof(self._playback)), self._observer
        observer.seats[:] = self._rows["seat"]
        observer.fill(count)
        new = slice(self._count, self._count + count)
        self._choices[new] = self._rows[:count]
        self._observations[new], self._masks[new] = observer.observations[:count], observer.masks[:count]
        self._count += count
