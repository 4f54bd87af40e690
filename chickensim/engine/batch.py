"""The driver at many tables: a batch of games in one native call.

Compiled bots are called by their address. A table that needs Python, as for a plain bot's choice, waits in its lane
while the next lane plays, so that Python is entered once for many questions.
"""

import ctypes
from typing import Annotated

from chickensim.core.bits import pick, rarely
from chickensim.core.numbering import TILES
from chickensim.core.structs import Int, Long, Mask, Struct, layout
from chickensim.core.values import inlined
from chickensim.engine.codes import MOST_ROUNDS
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.driver import answer
from chickensim.engine.moves import write_move_codes
from chickensim.engine.score import close_round, round_score
from chickensim.engine.stream import derive
from chickensim.engine.table import (
    CHOICE,
    MOST_TURNS,
    NOBODY,
    OVER,
    SEATS,
    UNDER_WAY,
    Table,
    copy_dealt_round,
    copy_table,
)
from chickensim.engine.totals import Game, Totals, add_up
from chickensim.engine.turn import take_turn
from chickensim.limits import MAX_BOTS

LANES = 128
ENTRANTS = MAX_BOTS + 1  # and a field to play against

FINISHED, WAITING, ILLEGAL_MOVE = range(3)
# Why a lane waits. A negative reason is the code with which a compiled bot handed its choice back to Python.
TO_CHOOSE, TO_AUDIT, ROUND_OVER, TO_TIME = range(4)
# About one turn in so many is followed by an audit. `players.audit` says what that costs.
TURNS_PER_AUDIT = 2**19
_TIME_SLICE = 10_000  # nanoseconds, the least for which a process is taken off its core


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
    hears_of_rounds: Long


@layout
class Question(Struct):
    hand: Mask
    lane: Int
    seat: Int
    entrant: Int
    reason: Int
    moves_end: Int  # in `Batch.offered`


@layout
class SeatClock(Struct):
    """The choices of one seat in a timed game, and the CPU time that its bot took over them."""

    moves: Long
    nanoseconds: Long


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
    # For the games that are timed, by [game.timing * SEATS + seat], and the addresses of two clocks for `read_clock`.
    seat_clocks: Annotated[list[SeatClock], ctypes.POINTER(SeatClock)]
    wall_clock: Long
    cpu_clock: Long

    audits: Int  # whether a sample of the compiled bots' choices waits TO_AUDIT
    tells_of_rounds: Int  # whether any bot hears of them. If it needs Python, the lane waits with ROUND_OVER

    # The lanes that wait, whose answers the caller fills in.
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
    """The code of a compiled bot's move, or a negative one if Python must be asked. The compiler supplies this."""
    raise NotImplementedError("only compiled code calls a bot by its address")


def read_clock(address: int) -> int:
    """What the C function at that address returns. The compiler supplies this."""
    raise NotImplementedError("only compiled code calls a clock by its address")


def play_batch(batch: Batch) -> int:
    """Play until the games are FINISHED, or are WAITING for answers, or one of those is an ILLEGAL_MOVE."""
    answered, batch.waiting_count, batch.offered_count = batch.waiting_count, 0, 0
    # A lane may wait again meanwhile, since it takes a place that has been read.
    for place in range(answered):
        lane = batch.asked = batch.waiting[place].lane
        table = batch.tables[lane]
        batch.last_answer = batch.answers[place]
        if table.step == OVER:
            if not _finish_round(batch, table):
                continue
        elif not answer(table, batch.last_answer):
            return ILLEGAL_MOVE
        _play_lane(batch, lane)
    while batch.games_begun < batch.game_count and batch.lanes_used < LANES:
        lane = batch.lanes_used
        batch.lanes_used += 1
        batch.tables[lane].lane = lane
        _begin_next_game(batch, batch.tables[lane])
        _play_lane(batch, lane)
    if batch.waiting_count:
        return WAITING
    add_up(batch.totals, batch.games, batch.tables[0].rules.players)
    return FINISHED


def _play_lane(batch: Batch, lane: int) -> None:
    """Play game after game, until the lane must wait or no game is left."""
    table = batch.tables[lane]
    batch.asked = lane
    while True:
        # A round in which an audit may fall is not timed, so that the audit falls where the seed alone puts it.
        if rarely(batch.games[table.game].timing != 0) and _audited_turn(batch, table) > MOST_TURNS:
            reason = _play_timed_seats(batch, table)
        else:
            reason = play_compiled_seats(batch, table)
        if rarely(table.step == CHOICE):
            _wait_for_python(batch, lane, reason)
            return
        if rarely(batch.tells_of_rounds) and not tell_compiled_seats(batch, table):
            _wait_for_python(batch, lane, ROUND_OVER)
            return
        if not _finish_round(batch, table):
            return


def _audited_turn(batch: Batch, table: Table) -> int:
    """The turn after which the next choice is audited. It follows from the seed, and few rounds last so long."""
    turn = derive(table.game_key, table.round * ENTRANTS + table.entrants[0]) % TURNS_PER_AUDIT
    return pick((batch.audits != 0) & (turn >= table.turn_count), turn, TURNS_PER_AUDIT)


def _advance_aside(table: Table) -> None:
    """`advance`, in a function of its own, so that it stays out of the way of the laps."""
    while table.step == UNDER_WAY:
        take_turn(table)


@inlined
def play_compiled_seats(batch: Batch, table: Table) -> int:
    """Play until the round is over, or until a choice is left for Python. Returns the reason for that."""
    batch.last_answer = 0
    audited_turn = _audited_turn(batch, table)
    while (table.step == UNDER_WAY) & (table.turn_count < audited_turn):
        _play_lap(batch, table)
    if rarely(table.step == UNDER_WAY):
        _advance_aside(table)
        return TO_AUDIT
    return min(batch.last_answer, TO_CHOOSE)


def _play_timed_seats(batch: Batch, table: Table) -> int:
    """`play_compiled_seats` with a clock on each seat.

    The CPU's clock takes many times longer to read than a simple bot takes to choose. So it is read only after a move
    so long that the process may have been kept waiting in it.
    """
    wall, computed = batch.wall_clock, read_clock(batch.cpu_clock)
    while True:
        _advance_aside(table)
        if table.step != CHOICE:
            return TO_CHOOSE
        bot, stream = batch.bots[table.entrants[table.seat]], table.streams[table.seat]
        seat_clock = batch.seat_clocks[batch.games[table.game].timing * SEATS + table.seat]
        seat_clock.moves += 1
        if bot.address == 0:
            return TO_TIME
        batch.questions += 1
        position = stream.position
        # Two empty intervals show what a reading takes, even if one of them is interrupted.
        first, second, began = read_clock(wall), read_clock(wall), read_clock(wall)
        code = call_bot(bot.address, table, bot.parameters)
        taken = read_clock(wall) - began - min(second - first, began - second)
        if taken > _TIME_SLICE:
            before, computed = computed, read_clock(batch.cpu_clock)
            taken = min(taken, computed - before)
        seat_clock.nanoseconds += taken
        if code < 0 or not answer(table, code):
            stream.position = position
            return min(code, TO_CHOOSE)


def tell_compiled_seats(batch: Batch, table: Table) -> bool:
    """Show a finished round to the bots that hear of rounds. False if any is left for Python to tell."""
    to_move, all_told = table.seat, True
    for seat in range(table.rules.players):
        bot = batch.bots[table.entrants[seat]]
        if bot.hears_of_rounds:
            table.seat = seat
            batch.questions += 1
            if bot.address == 0 or call_bot(bot.address, table, bot.parameters) < 0:
                all_told = False
    table.seat = to_move
    return all_told


@inlined
def _play_lap(batch: Batch, table: Table) -> None:
    """Play up to four turns. Each seat's bot is called from a place of its own, whose target the CPU can predict."""
    _play_turn(batch, table, 0)
    _play_turn(batch, table, 1)
    _play_turn(batch, table, 2)
    _play_turn(batch, table, 3)
    while rarely(table.seat >= 4) and table.step == UNDER_WAY:
        _play_turn(batch, table, 4)


def _play_turn(batch: Batch, table: Table, place: int) -> None:
    if rarely(table.step != UNDER_WAY or (place < 4 and table.seat != place)):
        return
    take_turn(table)
    bot = batch.bots[table.entrants[table.seat]]
    if table.step == CHOICE and not rarely(bot.address == 0):
        batch.questions += 1
        stream = table.streams[table.seat]
        position = stream.position
        code = call_bot(bot.address, table, bot.parameters)
        if rarely(code < 0) or not answer(table, code):
            stream.position, batch.last_answer = position, code


def _wait_for_python(batch: Batch, lane: int, reason: int) -> None:
    table, question = batch.tables[lane], batch.waiting[batch.waiting_count]
    batch.waiting_count += 1
    question.lane, question.seat, question.entrant = lane, table.seat, table.entrants[table.seat]
    question.reason, question.hand = reason, table.hands[table.seat]
    if reason != ROUND_OVER:
        batch.offered_count = write_move_codes(table, table.seat, batch.offered, batch.offered_count)
    question.moves_end = batch.offered_count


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
