"""The driver for a dataset: it plays finished rounds again, and keeps a copy of the table at each choice."""

import ctypes
from typing import Annotated

from chickensim.core.numbering import move_code
from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.deal import deal_round
from chickensim.engine.driver import advance
from chickensim.engine.score import round_score
from chickensim.engine.table import OVER, SEATS, Table, copy_table
from chickensim.engine.turn import play


@layout
class DatasetRow(Struct):
    deal: Long
    seating: Int
    round: Int
    seat: Int
    entrant: Int
    move: Int  # its `move_code`
    margin: Int  # times the number of other seats


@layout
class Playback(Struct):
    room: Int  # for rows, and for as many tables
    is_dealt: Int
    games_per_deal: Int
    rounds_done: Int
    round_count: Int
    rows: Annotated[list[DatasetRow], ctypes.POINTER(DatasetRow)]
    kept_tables: Annotated[list[Table], ctypes.POINTER(Table)]
    finished: Annotated[list[Table], ctypes.POINTER(Table)]
    table: Table


def play_back(playback: Playback) -> int:
    """Go on until the room is full or the rounds are done, and return the number of choices that were met."""
    table, count = playback.table, 0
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
        elif count == playback.room:
            break
        else:
            copy_table(playback.kept_tables[count], table)
            _repeat_choice(playback, playback.rows[count], finished)
            count += 1
    return count


def _repeat_choice(playback: Playback, row: DatasetRow, finished: Table) -> None:
    table = playback.table
    seat, turn = table.seat, finished.history[table.turn_count]
    row.deal, row.seating, row.round = finished.deal, finished.game % playback.games_per_deal, finished.round
    row.seat, row.entrant, row.move = seat, finished.entrants[seat], move_code(turn.tile, turn.covers)
    row.margin = -table.rules.players * round_score(finished, seat)
    for other in range(table.rules.players):
        row.margin += round_score(finished, other)
    play(table, turn.tile, turn.covers)
