"""Finished rounds, played back on the compiled engine to give a row for each choice."""

import ctypes
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from chickensim.bot.sequences import move_of
from chickensim.bot.view import view_of
from chickensim.bots._observation import action_of
from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.codes import encode_rules, mask_words
from chickensim.engine.deal import deal_round
from chickensim.engine.driver import advance
from chickensim.engine.score import round_score
from chickensim.engine.table import OVER, SEATS, Table, TurnEntry
from chickensim.engine.turn import play
from chickensim.jobs.job import Job, Played
from chickensim.rl.encoding import Encoding, native_entry, pointer_to, write_row

_BYTES_A_CHUNK = 2**24


@layout
class DatasetRow(Struct):
    deal: Long
    seating: Int
    round: Int
    seat: Int
    entrant: Int
    action: Int
    margin: Int  # times the number of other seats


@layout
class DatasetPlayback(Struct):
    count: Int  # of the rows that are written
    room: Int
    is_dealt: Int
    games_per_deal: Int
    rounds_done: Int
    round_count: Int
    choices: Annotated[list[DatasetRow], ctypes.POINTER(DatasetRow)]
    observations: Annotated[list[int], ctypes.POINTER(ctypes.c_int32)]
    masks: Annotated[list[int], ctypes.POINTER(ctypes.c_int8)]
    finished: Annotated[list[Table], ctypes.POINTER(Table)]
    table: Table


def trimmed_tables(job: Job, played: Played) -> np.ndarray:
    """In a worker: a row of bytes for each finished table, without the room for turns that no round took."""
    tables = played.details["tables"]
    rows = np.frombuffer(tables, np.uint8).reshape(len(tables), -1)
    most_turns = rows[:, Table.offsets["turn_count"] :][:, :4].copy().view(np.int32).max()
    return rows[:, : Table.offsets["history"] + most_turns * ctypes.sizeof(TurnEntry)].copy()


def play_back(playback: DatasetPlayback) -> int:
    """Write rows until the room is full or the rounds are done."""
    table = playback.table
    while playback.rounds_done < playback.round_count:
        finished = playback.finished[playback.rounds_done]
        if not playback.is_dealt:
            table.game_key, table.round = finished.game_key, finished.round
            for seat in range(SEATS):
                table.totals[seat] = finished.totals[seat]
            deal_round(table)
            playback.is_dealt = 1
        advance(table)
        if table.step == OVER:
            playback.rounds_done, playback.is_dealt = playback.rounds_done + 1, 0
        elif playback.count == playback.room:
            break
        else:
            _write_choice(playback, table, finished)
    return 0


def _write_choice(playback: DatasetPlayback, table: Table, finished: Table) -> None:
    choice, seat, turn = playback.choices[playback.count], table.seat, finished.history[table.turn_count]
    write_row(table, seat, playback.observations, playback.masks, playback.count)
    choice.deal, choice.seating, choice.round = finished.deal, finished.game % playback.games_per_deal, finished.round
    choice.seat, choice.entrant = seat, finished.entrants[seat]
    choice.action = action_of(view_of(table, seat), move_of(table.rules, turn.tile, turn.covers))
    choice.margin = -table.rules.players * round_score(finished, seat)
    for other in range(table.rules.players):
        choice.margin += round_score(finished, other)
    playback.count += 1
    play(table, turn.tile, turn.covers)


class Chunks:
    """Gathers choices into chunks of one size, wherever the batches end. Each chunk overwrites the last."""

    def __init__(self, job: Job, encoding: Encoding) -> None:
        room = _BYTES_A_CHUNK // (4 * encoding.size)
        self._choices = (DatasetRow * room)()
        self._observations = np.zeros((room, encoding.size), np.int32)
        self._masks = np.zeros((room, encoding.action_count), np.int8)
        self._playback = playback = DatasetPlayback(room=room, games_per_deal=job.schedule.games_per_deal)
        self._codes = encode_rules(job.rules)
        playback.choices, playback.table.rules = self._choices, self._codes
        playback.observations, playback.masks = pointer_to(self._observations), pointer_to(self._masks)
        self._play_back = native_entry(play_back, DatasetPlayback, mask_words(job.rules))

    def add(self, trimmed: np.ndarray) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
        """Each chunk that these `trimmed_tables` fill, as `taken` gives it."""
        playback = self._playback
        whole = np.empty((len(trimmed), ctypes.sizeof(Table)), np.uint8)
        whole[:, : trimmed.shape[1]] = trimmed
        # A table's first field is the address of its rules, which was one in the worker.
        whole[:, :8].view(np.uint64)[:] = ctypes.addressof(self._codes)
        playback.finished = whole.ctypes.data_as(ctypes.POINTER(Table))  # type: ignore[assignment]
        playback.rounds_done, playback.round_count = 0, len(whole)
        self._play_back(ctypes.addressof(playback))
        while playback.rounds_done < playback.round_count:
            yield self.taken()
            self._play_back(ctypes.addressof(playback))

    def taken(self) -> tuple[Any, np.ndarray, np.ndarray]:
        """The `DatasetRow`s, observations and masks that have been gathered since the last call."""
        count, self._playback.count = self._playback.count, 0
        choices = np.frombuffer(self._choices, np.dtype(DatasetRow))
        return choices[:count], self._observations[:count].astype(np.float32), self._masks[:count]
