"""The judge's playouts, which run in a worker. They are written as a bot is, and the bots' compiler compiles them."""

import ctypes
import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chickensim.bot.view import View
from chickensim.bot.world import World
from chickensim.bots import champion
from chickensim.bots._network import Network, best_rated, load_network, ratings_by
from chickensim.bots.search._endgame import solve
from chickensim.bots.search._value import play_on, predict_margin
from chickensim.engine.codes import encode_rules, mask_words
from chickensim.engine.table import Table
from chickensim.players.describer import Describer, floats
from chickensim.rules import Rules
from chickensim.tiles import Move

MARGIN, WIN = range(2)  # the two figures of an outcome

# Moves that are rated within about half a point take turns. Where little is left to chance, one line of play would
# otherwise pass for certainty.
_JITTER = 0.03
_MOST_POSITIONS = 2**62


@dataclass(frozen=True)
class PlayoutRequest:
    """What some moves lead to, for the seat that has a choice at a table."""

    rules: Rules
    table: bytes  # which may stop where its history does
    places: tuple[int, ...]  # of the moves among the legal ones
    worlds: int
    depth: int  # the choices that are made before the value network is asked
    solved_tiles: int  # with two players and no yard, hands of so many tiles in all are played perfectly
    key: int  # the start of its random stream


def outcomes_for(weights: str, requests: list[PlayoutRequest]) -> list[np.ndarray]:
    """For each request, its outcomes by [world, move]. `weights` is the policy's file, or is empty for champion."""
    return [_outcomes(weights, request) for request in requests]


def prepare_playouts(weights: str, rules: Rules) -> None:
    _describer_for(weights, rules.players == 2, mask_words(rules))


def _outcomes(weights: str, request: PlayoutRequest) -> np.ndarray:
    describer, table = _describer_for(weights, request.rules.players == 2, mask_words(request.rules))
    ctypes.memmove(ctypes.addressof(table), request.table, len(request.table))
    table.rules, by_move = encode_rules(request.rules), []
    limits = {"worlds": request.worlds, "depth": request.depth, "solved_tiles": request.solved_tiles}
    for place in request.places:
        table.streams[table.seat].position = request.key  # so that every move meets the same worlds
        by_move += describer.describe(np.zeros(1), place=place, **limits)
    return np.stack(by_move, axis=1)


@functools.cache
def _describer_for(weights: str, is_duel: bool, words: int) -> tuple[Describer, Table]:
    policy, tables = load_network(weights) if weights else champion.DUEL if is_duel else champion.CROWD, (Table * 1)()
    waiting = "Compiling the judge of moves, which takes some seconds the first time..."
    return Describer(_playouts_by(policy), tables, words, [floats(2)], waiting), tables[0]


def _playouts_by(policy: Network) -> Callable[..., tuple[np.ndarray]]:
    def play_out(real: World, place: int, worlds: int, depth: int, solved_tiles: int) -> tuple[np.ndarray]:
        def choose(view: View) -> Move:
            if is_solvable(view, solved_tiles):
                return view.moves[solve(view, _MOST_POSITIONS)]
            ratings = ratings_by(policy, view)
            for row in range(len(ratings)):
                ratings[row] += np.float32(_JITTER * view.random())
            return best_rated(view, ratings)

        view, outcomes = real.view(real.seat), np.empty((worlds, 2), np.float32)
        for index in range(worlds):
            world = view.sample()
            world.play(view.moves[place])
            play_on(world, view.seat, choose, depth)
            if is_solvable(world.view(world.seat), solved_tiles):
                world.play_out(choose)
            outcomes[index, MARGIN] = predict_margin(world, view.seat)
            outcomes[index, WIN] = _share_of_the_game(world, view) if world.over else np.nan
        return (outcomes,)

    return play_out


def is_solvable(view: View, most_tiles: int) -> bool:
    return view.players == 2 and view.yard_size == 0 and len(view.hand) + len(view.unseen) <= most_tiles


def _share_of_the_game(world: World, view: View) -> float:
    """How much of a win the view's seat has if this round is the game's last. Ties are shared."""
    mine, winners = view.total(view.seat) + world.score(view.seat), 0
    for seat in range(view.players):
        total = view.total(seat) + world.score(seat)
        if total < mine:
            return 0.0
        winners += total == mine
    return 1 / winners
