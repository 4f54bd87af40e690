"""Plays rounds on the real engine, and keeps each decision with what the learner needs of it."""

import sys
from typing import NamedTuple

import numba
import numpy as np

from chickensim import Move, World
from chickensim.bot.view import view_of
from chickensim.bots import heaviest
from chickensim.bots._features import MOVE_FEATURES, NUMBER_FEATURES, TABLE_FEATURES, describe
from chickensim.bots._network import Network, rate_moves
from chickensim.compiler.frontend.capture import capture
from chickensim.compiler.native import native_bot, program_key
from chickensim.core.values import build
from chickensim.engine.batch import call_bot
from chickensim.engine.driver import advance
from chickensim.engine.table import OVER, Table
from chickensim.engine.turn import play
from chickensim.tiles import CODES_PER_TILE
from experiments.training import critic
from experiments.training.critic import HIDDEN_FEATURES, describe_hidden
from experiments.training.rounds import (
    MASK_WORDS,
    MOST_NUMBERS,
    MOST_TILES,
    Tables,
    copy_rows,
    deal_random_round,
    draw_by_rating,
    random_table,
    share_functions,
)

_SETTINGS = (
    *[("texas", players) for players in (2, 2, 2, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5, 7)],
    *[("trains", players) for players in (2, 4, 6)],
    *[("double-six", players) for players in (2, 3, 4)],
)

_MOST_MOVES = 2 * MOST_TILES


class Decisions(NamedTuple):
    """A row for each decision, but for `moves` and `move_numbers`, which have one for each legal move."""

    table: np.ndarray
    numbers: np.ndarray  # all zeros for a number that the set lacks
    hidden_table: np.ndarray
    hidden_numbers: np.ndarray
    move_count: np.ndarray
    chosen: np.ndarray  # a row of `moves`
    following: np.ndarray  # the same seat's next decision in the round, or -1
    margin: np.ndarray  # the seat's, at the round's end; only where nothing follows
    moves: np.ndarray
    move_numbers: np.ndarray  # the number covered and the number left


class SelfPlay:
    """A source of the policy's decisions, in rounds against itself and, for a share of them, against `heaviest`."""

    def __init__(self, batch: int, heaviest_share: float) -> None:
        self._batch, self._heaviest_share = batch, heaviest_share
        self._tables = Tables(_SETTINGS)
        program = capture(heaviest.choose, [])
        self._heaviest = native_bot(program, program_key(program, MASK_WORDS), MASK_WORDS, lambda: None)
        rows = batch + MOST_TILES
        self._room = Decisions(
            table=np.zeros((rows, TABLE_FEATURES), np.float32),
            numbers=np.zeros((rows, MOST_NUMBERS, NUMBER_FEATURES), np.float32),
            hidden_table=np.zeros((rows, HIDDEN_FEATURES), np.float32),
            hidden_numbers=np.zeros((rows, MOST_NUMBERS, HIDDEN_FEATURES), np.float32),
            move_count=np.zeros(rows, np.int64),
            chosen=np.zeros(rows, np.int64),
            following=np.zeros(rows, np.int64),
            margin=np.zeros(rows, np.float32),
            moves=np.zeros((rows * _MOST_MOVES, MOVE_FEATURES), np.float32),
            move_numbers=np.zeros((rows * _MOST_MOVES, 2), np.int64),
        )

    def play(self, network: Network, seed: int) -> Decisions:
        """Whole rounds, until they hold a batch of decisions. The next call overwrites them."""
        count, move_count = _play_rounds(
            network, self._tables.addresses, self._heaviest.address, self._heaviest_share, seed, self._batch, self._room
        )
        *by_decision, moves, move_numbers = self._room
        return Decisions._make([*(rows[:count] for rows in by_decision), moves[:move_count], move_numbers[:move_count]])


@numba.njit
def _play_rounds(
    network: Network, tables: np.ndarray, field: int, field_share: float, seed: int, batch: int, kept: Decisions
) -> tuple[int, int]:
    np.random.seed(seed & 0xFFFFFFFF)
    count = move_count = deal = 0
    while count < batch:
        table = random_table(tables)
        players = table.rules.players
        alone = np.random.random() < field_share
        deal_random_round(table, seed, deal)
        latest = np.full(players, -1)
        while table.step != OVER:
            if alone and table.seat != 0:
                code = call_bot(field, table, 0)
                play(table, code // CODES_PER_TILE, code % CODES_PER_TILE)
            else:
                move = _decide(network, table, kept, count, move_count)
                if latest[table.seat] >= 0:
                    kept.following[latest[table.seat]] = count
                latest[table.seat] = count
                move_count += kept.move_count[count]
                count += 1
                play(table, move.tile._index, move.covers)
            advance(table)
        for seat in range(players):
            if latest[seat] >= 0:
                kept.margin[latest[seat]] = build(World, None, table).margin(seat)
        deal += 1
    return count, move_count


def _decide(network: Network, table: Table, kept: Decisions, row: int, first_move: int) -> Move:
    view = view_of(table, table.seat)
    features = describe(view)
    ratings = rate_moves(network, view, features)
    chosen = draw_by_rating(ratings)
    for index, move in enumerate(view.moves):
        kept.move_numbers[first_move + index, 0] = move.covers
        kept.move_numbers[first_move + index, 1] = move.leaves
    copy_rows(features.table, kept.table[row : row + 1])
    copy_rows(features.numbers, kept.numbers[row])
    copy_rows(features.moves, kept.moves[first_move : first_move + len(ratings)])
    hidden_table, hidden_numbers = describe_hidden(view, build(World, None, table), MOST_NUMBERS)
    copy_rows(hidden_table, kept.hidden_table[row : row + 1])
    copy_rows(hidden_numbers, kept.hidden_numbers[row])
    kept.move_count[row], kept.chosen[row], kept.following[row] = len(ratings), first_move + chosen, -1
    return view.moves[chosen]


share_functions(critic, sys.modules[__name__])
