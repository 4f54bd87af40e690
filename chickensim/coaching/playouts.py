"""In a worker: plays each of a seat's moves out to the round's end, in many imagined deals, in one native call."""

import ctypes
import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chickensim.compiler import NativeFunction, native_function
from chickensim.engine.codes import encode_rules, mask_words
from chickensim.engine.driver import answer
from chickensim.engine.playouts import FinalScores, Playouts, play_out
from chickensim.engine.table import SEATS, Table
from chickensim.players.asking import ask
from chickensim.players.audit import audited_move
from chickensim.players.preparation import players_of
from chickensim.roster.roster import Roster
from chickensim.rules import Rules
from chickensim.text.progress import note

Scores = NDArray[np.int32]  # by [world, move, seat]

_REQUESTS_PER_AUDIT = 8


@dataclass(frozen=True)
class PlayoutRequest:
    """What these moves lead to, for the seat that has a choice at a table."""

    table: bytes  # which may stop where its history does
    moves: tuple[int, ...]  # their codes
    worlds: int
    key: int  # the start of its random stream


def native_playouts(rules: Rules) -> NativeFunction:
    waiting = "Compiling the judge of moves, which takes some seconds the first time..."
    return native_function(play_out, Playouts, mask_words(rules), lambda: note(waiting))


def prepare_playouts(rules: Rules) -> None:
    native_playouts(rules)


def scores_for(roster: Roster, requests: list[PlayoutRequest]) -> list[Scores]:
    """The roster's one bot plays every seat. Raises Mismatch."""
    return [_scores(roster, request) for request in requests]


@functools.cache
def _room() -> Playouts:
    return Playouts()


def _scores(roster: Roster, request: PlayoutRequest) -> Scores:
    (player,), playouts, native = players_of(roster), _room(), native_playouts(roster.rules)
    ctypes.memset(ctypes.addressof(playouts), 0, ctypes.sizeof(playouts))
    ctypes.memmove(ctypes.addressof(playouts.real), request.table, len(request.table))
    playouts.real.rules = encode_rules(roster.rules)
    playouts.real.entrants[:] = [0] * SEATS
    if request.key % _REQUESTS_PER_AUDIT == 0:
        audited_move(player, Table.from_buffer_copy(playouts.real))
    player.forget_games()
    playouts.bot, playouts.parameters = player.native_bot.address, player.native_bot.parameters
    final_scores = np.zeros((request.worlds, len(request.moves)), FinalScores)
    playouts.final_scores = final_scores.ctypes.data_as(ctypes.POINTER(FinalScores))  # type: ignore[assignment]
    playouts.count, playouts.move_count, playouts.stream.position = final_scores.size, len(request.moves), request.key
    playouts.moves[: len(request.moves)] = request.moves
    while native(ctypes.addressof(playouts)):
        answer(playouts.table, ask(player, playouts.table, roster)._key)
    return final_scores["scores"][..., : roster.rules.players].copy()
