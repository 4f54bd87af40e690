"""Many games at once.

One game alone is a chain of unpredictable branches. So a batch keeps many tables going, each in a lane, and queues
the lanes by the step that they need next. Every loop then does one kind of work, for tables that do not depend on
each other, and a bot is asked about positions with the same number of moves in a row.
"""

import ctypes
from typing import Annotated

from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.score import close_round, round_score
from chickensim.engine.table import (
    CHOICE,
    DRAW,
    FORCED,
    NOBODY,
    OVER,
    PASS,
    SEATS,
    Table,
    copy_table,
    count_moves,
)
from chickensim.engine.turn import draw, is_legal, pass_turn, play, play_forced
from chickensim.limits import MAX_BOTS
from chickensim.tiles import CODES_PER_TILE

LANES = 128
ENTRANTS = MAX_BOTS + 1  # and a field to play against

FINISHED, WAITING, ILLEGAL_MOVE = range(3)

# A bot has a queue for positions with two moves, one for three, and so on. The last takes all the rest.
_QUEUES_PER_BOT = 5


@layout
class Game(Struct):
    """One seating of one deal, and what came of it."""

    deal: Long
    entrants: Annotated[list[int], ctypes.c_uint8 * SEATS]
    totals: Annotated[list[int], ctypes.c_int32 * SEATS]
    outs: Annotated[list[int], ctypes.c_uint8 * SEATS]
    blocked: Int
    turns: Int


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
class Queue(Struct):
    size: Int
    lanes: Annotated[list[int], ctypes.c_uint8 * LANES]


@layout
class Batch(Struct):
    # First, what a supervising process watches: the lane whose bot was last asked, and two counters.
    asked: Int
    questions: Long
    rounds_done: Long

    seed: Long
    game_count: Int
    games_begun: Int
    games_done: Int
    games: Annotated[list[Game], ctypes.POINTER(Game)]
    # With these set, each finished round leaves a row, or a copy of its table, at [game * round_count + round].
    keeps_rows: Int
    keeps_tables: Int
    rows: Annotated[list[RoundRow], ctypes.POINTER(RoundRow)]
    kept_tables: Annotated[list[Table], ctypes.POINTER(Table)]

    steps: Annotated[list[Queue], Queue * (OVER + 1)]
    waiting: Queue  # for plain bots, whose answers the caller fills in
    answered: Queue
    answers: Annotated[list[int], ctypes.c_int32 * LANES]  # move codes, by lane
    bots: Annotated[list[NativeBot], NativeBot * ENTRANTS]
    due_count: Int
    due: Annotated[list[int], ctypes.c_int32 * (LANES + 1)]  # which of `questions_for` have lanes in them
    questions_for: Annotated[list[Queue], Queue * (ENTRANTS * _QUEUES_PER_BOT)]
    tables: Annotated[list[Table], Table * LANES]


def call_bot(address: int, table: Table, parameters: int) -> int:
    """The code of the move that a compiled bot chooses. The compiler supplies this."""
    raise NotImplementedError("only compiled code calls a bot by its address")


def play_batch(batch: Batch) -> int:
    """Play until the games are FINISHED, or WAITING for plain bots' answers, or one of them has an ILLEGAL_MOVE."""
    while batch.games_begun < min(batch.game_count, LANES):
        _begin_next_game(batch, batch.games_begun)
    if not _play_answers(batch, batch.waiting):
        return ILLEGAL_MOVE

    while batch.games_done < batch.game_count:
        playing = min(batch.games_begun - batch.games_done, LANES)
        if 2 * batch.waiting.size > playing:
            return WAITING
        _take_plain_steps(batch)
        _sort_questions(batch)
        for index in range(batch.due_count):
            _ask(batch, batch.due[index])
        if not _play_answers(batch, batch.answered):
            return ILLEGAL_MOVE
    return FINISHED


def _empty(queue: Queue) -> int:
    """Empty a queue in order to work through it. A lane may rejoin meanwhile, since it takes a place already read."""
    size = queue.size
    queue.size = 0
    return size


def _join(queue: Queue, lane: int) -> None:
    size = queue.size
    queue.size = size + 1
    queue.lanes[size] = lane


def _queue_up(batch: Batch, lane: int) -> None:
    _join(batch.steps[batch.tables[lane].step], lane)


def _take_plain_steps(batch: Batch) -> None:
    over, drawing, passing, forced = batch.steps[OVER], batch.steps[DRAW], batch.steps[PASS], batch.steps[FORCED]
    for place in range(_empty(over)):
        _finish_round(batch, over.lanes[place])
    for place in range(drawing.size):
        draw(batch.tables[drawing.lanes[place]])
    _move_on(batch, drawing)
    for place in range(passing.size):
        pass_turn(batch.tables[passing.lanes[place]])
    _move_on(batch, passing)
    for place in range(forced.size):
        play_forced(batch.tables[forced.lanes[place]])
    _move_on(batch, forced)


def _move_on(batch: Batch, queue: Queue) -> None:
    """Queue lanes for their next steps. Inside the loop that takes the step, this would make each wait for the last."""
    for place in range(_empty(queue)):
        _queue_up(batch, queue.lanes[place])


def _sort_questions(batch: Batch) -> None:
    due_count = 0
    for place in range(_empty(batch.steps[CHOICE])):
        lane = batch.steps[CHOICE].lanes[place]
        table = batch.tables[lane]
        by_moves = min(count_moves(table, table.seat) - 2, _QUEUES_PER_BOT - 1)
        index = table.entrants[table.seat] * _QUEUES_PER_BOT + by_moves
        batch.due[due_count] = index
        due_count += batch.questions_for[index].size == 0
        _join(batch.questions_for[index], lane)
    batch.due_count = due_count


def _ask(batch: Batch, index: int) -> None:
    queue, answered = batch.questions_for[index], batch.answered
    bot = batch.bots[index // _QUEUES_PER_BOT]
    for place in range(_empty(queue)):
        lane = queue.lanes[place]
        if bot.address:
            batch.asked = lane
            batch.questions += 1
            batch.answers[lane] = call_bot(bot.address, batch.tables[lane], bot.parameters)
            _join(answered, lane)
        else:
            _join(batch.waiting, lane)


def _play_answers(batch: Batch, queue: Queue) -> bool:
    for place in range(queue.size):
        lane = queue.lanes[place]
        tile, covers = batch.answers[lane] // CODES_PER_TILE, batch.answers[lane] % CODES_PER_TILE
        if not is_legal(batch.tables[lane], tile, covers):
            batch.asked = lane
            return False
        play(batch.tables[lane], tile, covers)
    _move_on(batch, queue)
    return True


def _begin_next_game(batch: Batch, lane: int) -> None:
    table = batch.tables[lane]
    table.game = batch.games_begun
    batch.games_begun += 1
    game = batch.games[table.game]
    for seat in range(SEATS):
        table.entrants[seat] = game.entrants[seat]
    begin_game(table, batch.seed, game.deal)
    deal_round(table)
    _queue_up(batch, lane)


def _finish_round(batch: Batch, lane: int) -> None:
    table = batch.tables[lane]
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
        deal_round(table)
        _queue_up(batch, lane)
        return
    for seat in range(SEATS):
        game.totals[seat] = table.totals[seat]
    batch.games_done += 1
    if batch.games_begun < batch.game_count:
        _begin_next_game(batch, lane)


def _fill_row(row: RoundRow, table: Table) -> None:
    row.double = table.double
    row.first = table.first
    row.turns = table.turn_count
    row.went_out = table.went_out
    for seat in range(table.rules.players):
        row.points[seat] = round_score(table, seat)
