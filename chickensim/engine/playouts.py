"""The driver for the judge of moves: it plays each of a seat's moves to the round's end, in many imagined deals."""

import ctypes
from typing import Annotated

from chickensim.core.numbering import TILES
from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.batch import call_bot
from chickensim.engine.driver import advance, answer
from chickensim.engine.redeal import resume_turn
from chickensim.engine.sampling.sampler import MOST_ATTEMPTS, deal_unseen
from chickensim.engine.score import round_score
from chickensim.engine.stream import Stream, next_word
from chickensim.engine.table import OVER, SEATS, Table, copy_table


@layout
class FinalScores(Struct):
    scores: Annotated[list[int], ctypes.c_int32 * SEATS]


@layout
class Playouts(Struct):
    bot: Long  # the address of the bot that plays every seat
    parameters: Long
    stream: Stream
    move_count: Int
    moves: Annotated[list[int], ctypes.c_int32 * (2 * TILES)]
    count: Int  # of playouts: each move in the first world, then each in the second, and so on
    finished: Int
    is_under_way: Int
    final_scores: Annotated[list[FinalScores], ctypes.POINTER(FinalScores)]
    real: Table
    world: Table
    table: Table


def play_out(playouts: Playouts) -> int:
    """How many playouts are left. With any, the seat to move at `playouts.table` must be asked from Python."""
    real, world, table = playouts.real, playouts.world, playouts.table
    while playouts.finished < playouts.count:
        if not playouts.is_under_way:
            place = playouts.finished % playouts.move_count
            if place == 0:
                # As `view.sample()` does, for a seat that is known to have a move.
                copy_table(world, real)
                deal_unseen(world, real, real.seat, playouts.stream, MOST_ATTEMPTS, False)
                resume_turn(world)
                world.drew = real.drew
                for seat in range(real.rules.players):
                    world.streams[seat].position = next_word(playouts.stream)
            game = table.game + 1  # so that a bot that remembers starts each playout afresh
            copy_table(table, world)
            table.game = game
            answer(table, playouts.moves[place])
            playouts.is_under_way = 1
        advance(table)
        if table.step == OVER:
            for seat in range(table.rules.players):
                playouts.final_scores[playouts.finished].scores[seat] = round_score(table, seat)
            playouts.finished += 1
            playouts.is_under_way = 0
        else:
            position = table.streams[table.seat].position
            code = call_bot(playouts.bot, table, playouts.parameters) if playouts.bot else -1
            if code < 0 or not answer(table, code):
                table.streams[table.seat].position = position
                break
    return playouts.count - playouts.finished
