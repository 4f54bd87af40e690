"""In a worker: plays each of a seat's moves out to the round's end, in many imagined deals, in one native call."""

import ctypes
import functools
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from chickensim.bot.sampling.sampler import MOST_ATTEMPTS, deal_unseen
from chickensim.compiler import NativeFunction, native_function
from chickensim.core.numbering import TILES
from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.batch import call_bot
from chickensim.engine.codes import encode_rules, mask_words
from chickensim.engine.driver import advance, answer
from chickensim.engine.redeal import resume
from chickensim.engine.score import round_score
from chickensim.engine.stream import Stream, next_word
from chickensim.engine.table import OVER, SEATS, Table, copy_table
from chickensim.roster.player import playing
from chickensim.roster.roster import Roster
from chickensim.rules import Rules
from chickensim.text.progress import note
from chickensim.tournament.players import players_of
from chickensim.tournament.table import ask

Scores = NDArray[np.int32]  # by [world, move, seat]


@dataclass(frozen=True)
class Question:
    """What these moves lead to, for the seat that has a choice at a table."""

    table: bytes  # which may stop where its history does
    moves: tuple[int, ...]  # their codes
    worlds: int
    key: int  # the start of its random stream


@layout
class Outcome(Struct):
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
    outcomes: Annotated[list[Outcome], ctypes.POINTER(Outcome)]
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
                resume(world)
                world.drew = real.drew
                for seat in range(real.rules.players):
                    world.streams[seat].position = next_word(playouts.stream)
            copy_table(table, world)
            answer(table, playouts.moves[place])
            playouts.is_under_way = 1
        advance(table)
        if table.step == OVER:
            for seat in range(table.rules.players):
                playouts.outcomes[playouts.finished].scores[seat] = round_score(table, seat)
            playouts.finished += 1
            playouts.is_under_way = 0
        else:
            position = table.streams[table.seat].position
            code = call_bot(playouts.bot, table, playouts.parameters) if playouts.bot else -1
            if code < 0 or not answer(table, code):
                table.streams[table.seat].position = position
                break
    return playouts.count - playouts.finished


def native_playouts(rules: Rules) -> NativeFunction:
    waiting = "Compiling the judge of moves, which takes some seconds the first time..."
    return native_function(play_out, Playouts, mask_words(rules), lambda: note(waiting))


def prepare_playouts(rules: Rules) -> None:
    native_playouts(rules)


def scores_for(roster: Roster, questions: list[Question]) -> list[Scores]:
    """The roster's one bot plays every seat."""
    return [_scores(roster, question) for question in questions]


@functools.cache
def _room() -> Playouts:
    return Playouts()


def _scores(roster: Roster, question: Question) -> Scores:
    (player,), playouts, native = players_of(roster), _room(), native_playouts(roster.rules)
    ctypes.memset(ctypes.addressof(playouts), 0, ctypes.sizeof(playouts))
    ctypes.memmove(ctypes.addressof(playouts.real), question.table, len(question.table))
    playouts.real.rules = encode_rules(roster.rules)
    playouts.real.entrants[:] = [0] * SEATS
    if player.native and player.compilation:
        playouts.bot, playouts.parameters = player.native.address, player.compilation.parameters_address
    outcomes = np.zeros((question.worlds, len(question.moves)), Outcome)
    playouts.outcomes = outcomes.ctypes.data_as(ctypes.POINTER(Outcome))  # type: ignore[assignment]
    playouts.count, playouts.move_count, playouts.stream.position = outcomes.size, len(question.moves), question.key
    playouts.moves[: len(question.moves)] = question.moves
    while native(ctypes.addressof(playouts)):
        with playing([player]):
            answer(playouts.table, ask(roster, playouts.table, player)._key)
    return outcomes["scores"][..., : roster.rules.players].copy()
