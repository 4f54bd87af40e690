"""The driver at many tables: a batch of games in one native call.

Compiled bots are called by their address. A table at which a plain bot has a choice waits in its lane while the next
lane plays, so that Python is entered once for many questions.
"""

import ctypes
from typing import Annotated

from chickensim.core.bits import rarely
from chickensim.core.numbering import TILES
from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.codes import MOST_ROUNDS
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.driver import answer
from chickensim.engine.moves import write_move_codes
from chickensim.engine.score import close_round, round_score
from chickensim.engine.table import CHOICE, NOBODY, SEATS, UNDER_WAY, Table, copy_dealt_round, copy_table
from chickensim.engine.totals import Game, Totals, add_up
from chickensim.engine.turn import take_turn
from chickensim.limits import MAX_BOTS

LANES = 128
ENTRANTS = MAX_BOTS + 1  # and a field to play against

FINISHED, WAITING, ILLEGAL_MOVE = range(3)


@layout
class RoundRow(Struct):
    double: Int
    first: Int
    turns: Int
    went_out: Int
    points: Annotated[list[int], ctypes.c_int32 * SEATS]


@layout
class NativeBot(Struct):
    address: Long  # 0 for a bot that plays as plain Python
    parameters: Long  # the address of its parameters


@layout
class Question(Struct):
    lane: Int
    seat: Int
    entrant: Int
    moves_end: Int  # in `Batch.offered`


@layout
class Batch(Struct):
    # First, what a supervising process watches: the lane whose bot was last asked, and two counters.
    asked: Int
    questions: Long
    rounds_done: Long

    seed: Long
    game_count: Int
    games_begun: Int
    games: Annotated[list[Game], ctypes.POINTER(Game)]
    totals: Totals
    # With these set, each finished round leaves a row, or a copy of its table, at [game * round_count + round].
    keeps_rows: Int
    keeps_tables: Int
    rows: Annotated[list[RoundRow], ctypes.POINTER(RoundRow)]
    kept_tables: Annotated[list[Table], ctypes.POINTER(Table)]

    # The lanes that wait for a plain bot, whose answers the caller fills in.
    waiting_count: Int
    waiting: Annotated[list[Question], Question * LANES]
    answers: Annotated[list[int], ctypes.c_int32 * LANES]
    last_answer: Int
    # The codes of their legal moves, lane after lane. Python would take longer to list them than a bot to choose.
    offered_count: Int
    offered: Annotated[list[int], ctypes.c_uint16 * (LANES * 2 * TILES)]
    bots: Annotated[list[NativeBot], NativeBot * ENTRANTS]
    lanes_used: Int
    dealt: Annotated[list[Table], Table * MOST_ROUNDS]
    tables: Annotated[list[Table], Table * LANES]


def call_bot(address: int, table: Table, parameters: int) -> int:
    """The code of the move that a compiled bot chooses. The compiler supplies this."""
    raise NotImplementedError("only compiled code calls a bot by its address")


def play_batch(batch: Batch) -> int:
    """Play until the games are FINISHED, or WAITING for plain bots' answers, or one of them has an ILLEGAL_MOVE."""
    answered, batch.waiting_count, batch.offered_count = batch.waiting_count, 0, 0
    # A lane may wait again meanwhile, since it takes a place that has been read.
    for place in range(answered):
        lane = batch.asked = batch.waiting[place].lane
        batch.last_answer = batch.answers[place]
        if not (answer(batch.tables[lane], batch.last_answer) and _play_lane(batch, lane)):
            return ILLEGAL_MOVE
    while batch.games_begun < batch.game_count and batch.lanes_used < LANES:
        lane = batch.lanes_used
        batch.lanes_used += 1
        _begin_next_game(batch, batch.tables[lane])
        if not _play_lane(batch, lane):
            return ILLEGAL_MOVE
    if batch.waiting_count:
        return WAITING
    add_up(batch.totals, batch.games, batch.tables[0].rules.players)
    return FINISHED


def _play_lane(batch: Batch, lane: int) -> bool:
    """Play game after game, until a plain bot has a choice or no game is left. False for an illegal move."""
    table = batch.tables[lane]
    batch.asked = lane
    while True:
        while table.step == UNDER_WAY:
            _play_lap(batch, table)
        if table.step == CHOICE:
            # A compiled bot leaves its choice open only by an illegal answer.
            if batch.bots[table.entrants[table.seat]].address:
                return False
            _wait_for_python(batch, lane)
            return True
        if not _finish_round(batch, table):
            return True


def _play_lap(batch: Batch, table: Table) -> None:
    """Play up to four turns. Each seat's bot is called from a place of its own, whose target the CPU can predict."""
    _play_turn(batch, table, 0)
    _play_turn(batch, table, 1)
    _play_turn(batch, table, 2)
    _play_turn(batch, table, 3)


def _play_turn(batch: Batch, table: Table, place: int) -> None:
    if rarely(table.step != UNDER_WAY or table.seat % 4 != place):
        return
    take_turn(table)
    bot = batch.bots[table.entrants[table.seat]]
    if table.step == CHOICE and not rarely(bot.address == 0):
        batch.questions += 1
        answer(table, call_bot(bot.address, table, bot.parameters))


def _wait_for_python(batch: Batch, lane: int) -> None:
    table, question = batch.tables[lane], batch.waiting[batch.waiting_count]
    batch.waiting_count += 1
    question.lane, question.seat, question.entrant = lane, table.seat, table.entrants[table.seat]
    batch.offered_count = question.moves_end = write_move_codes(table, table.seat, batch.offered, batch.offered_count)


def _begin_next_game(batch: Batch, table: Table) -> None:
    table.game = batch.games_begun
    batch.games_begun += 1
    game = batch.games[table.game]
    for seat in range(SEATS):
        table.entrants[seat] = game.entrants[seat]
    begin_game(table, batch.seed, game.deal)
    _deal(batch, table)


def _deal(batch: Batch, table: Table) -> None:
    """Deal a table its round. A deal's games follow one another, so it is dealt once and copied for the others."""
    dealt = batch.dealt[table.round]
    if dealt.game_key != table.game_key or not dealt.played:
        dealt.rules = table.rules
        dealt.game_key = table.game_key
        dealt.round = table.round
        deal_round(dealt)
    copy_dealt_round(table, dealt)


def _finish_round(batch: Batch, table: Table) -> bool:
    """Count a round that is over. Deal the table its next, if there is one."""
    game = batch.games[table.game]
    game.turns += table.turn_count
    game.blocked += table.went_out == NOBODY
    game.outs[max(table.went_out, 0)] += table.went_out != NOBODY
    batch.rounds_done += 1
    if batch.keeps_rows:
        _fill_row(batch.rows[table.game * table.rules.round_count + table.round], table)
    if batch.keeps_tables:
        copy_table(batch.kept_tables[table.game * table.rules.round_count + table.round], table)

    if close_round(table):
        _deal(batch, table)
        return True
    for seat in range(SEATS):
        game.totals[seat] = table.totals[seat]
    if batch.games_begun == batch.game_count:
        return False
    _begin_next_game(batch, table)
    return True


def _fill_row(row: RoundRow, table: Table) -> None:
    row.double = table.double
    row.first = table.first
    row.turns = table.turn_count
    row.went_out = table.went_out
    for seat in range(table.rules.players):
        row.points[seat] = round_score(table, seat)
