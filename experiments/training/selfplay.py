"""Plays rounds on the real engine, and keeps each decision with what the learner needs of it."""

import ctypes
import inspect
import sys
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic

from chickensim import Move, World
from chickensim.bot.view import view_of
from chickensim.bots import _evidence, _features, _network, heaviest
from chickensim.bots._features import MOVE_FEATURES, NUMBER_FEATURES, TABLE_FEATURES, describe
from chickensim.bots._network import Network, rate_moves
from chickensim.bots.search import _critic
from chickensim.bots.search._critic import NUMBERS, SECRETS, describe_secrets
from chickensim.compiler.backend.extending import share
from chickensim.compiler.backend.structs import StructType
from chickensim.compiler.capture import capture
from chickensim.compiler.native import native_bot, program_key
from chickensim.core.values import build
from chickensim.engine.batch import call_bot
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.score import round_score
from chickensim.engine.table import OVER, Table, new_table
from chickensim.engine.turn import advance, play
from chickensim.rules import load_rules
from chickensim.tiles import CODES_PER_TILE

# Each round is played at one of these, picked at random.
TABLES = (
    *[("texas", players) for players in (2, 2, 2, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5, 7)],
    *[("trains", players) for players in (2, 4, 6)],
    *[("double-six", players) for players in (2, 3, 4)],
)

_MASK_WORDS = 1
_MOST_DECISIONS_IN_A_ROUND = 55
_MOST_MOVES = 2 * 55


class Decisions(NamedTuple):
    """A row for each decision, but for `moves` and `move_numbers`, which have one for each legal move."""

    table: np.ndarray
    numbers: np.ndarray  # all zeros for a number that the set lacks
    table_secrets: np.ndarray
    number_secrets: np.ndarray
    move_count: np.ndarray
    chosen: np.ndarray  # a row of `moves`
    following: np.ndarray  # the same seat's next decision in the round, or -1
    margin: np.ndarray  # the seat's, at the round's end; only where nothing follows
    moves: np.ndarray
    move_numbers: np.ndarray  # the number covered and the number left


class SelfPlay:
    def __init__(self, batch: int, heaviest_share: float) -> None:
        self._batch, self._heaviest_share = batch, heaviest_share
        self._tables = [new_table(load_rules(rules, players)) for rules, players in TABLES]
        self._addresses = np.array([ctypes.addressof(table) for table in self._tables])
        program = capture(heaviest.choose, [])
        self._heaviest = native_bot(program, program_key(program, _MASK_WORDS), _MASK_WORDS, lambda: None)
        rows = batch + _MOST_DECISIONS_IN_A_ROUND
        self._room = Decisions(
            table=np.zeros((rows, TABLE_FEATURES), np.float32),
            numbers=np.zeros((rows, NUMBERS, NUMBER_FEATURES), np.float32),
            table_secrets=np.zeros((rows, SECRETS), np.float32),
            number_secrets=np.zeros((rows, NUMBERS, SECRETS), np.float32),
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
            network, self._addresses, self._heaviest.address, self._heaviest_share, seed, self._batch, self._room
        )
        *by_decision, moves, move_numbers = self._room
        return Decisions._make([*(rows[:count] for rows in by_decision), moves[:move_count], move_numbers[:move_count]])


@intrinsic
def _table_at(typing_context: Any, address: Any) -> Any:
    table = StructType(Table, _MASK_WORDS)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(table))

    return table(address), emit


@numba.njit
def _play_rounds(
    network: Network, tables: np.ndarray, field: int, field_share: float, seed: int, batch: int, kept: Decisions
) -> tuple[int, int]:
    np.random.seed(seed & 0xFFFFFFFF)
    count = move_count = deal = 0
    while count < batch:
        table = _table_at(tables[np.random.randint(len(tables))])
        players = table.rules.players
        alone = np.random.random() < field_share
        begin_game(table, seed, deal)
        table.round = np.random.randint(table.rules.round_count)
        deal_round(table)
        advance(table)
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
        total = 0
        for seat in range(players):
            total += round_score(table, seat)
        for seat in range(players):
            if latest[seat] >= 0:
                kept.margin[latest[seat]] = (total - players * round_score(table, seat)) / (players - 1)
        deal += 1
    return count, move_count


def _decide(network: Network, table: Table, kept: Decisions, row: int, first_move: int) -> Move:
    view = view_of(table, table.seat)
    features = describe(view)
    ratings = rate_moves(network, view, features)
    chosen, best = 0, -np.inf
    for index, move in enumerate(view.moves):
        # The highest rating after Gumbel noise is a draw from the softmax.
        noisy = ratings[index] + np.random.gumbel(0.0, 1.0)
        if noisy > best:
            chosen, best = index, noisy
        kept.move_numbers[first_move + index, 0] = move.covers
        kept.move_numbers[first_move + index, 1] = move.leaves
    _copy_rows(features.table, kept.table[row : row + 1])
    _copy_rows(features.numbers, kept.numbers[row])
    _copy_rows(features.moves, kept.moves[first_move : first_move + len(ratings)])
    table_secrets, number_secrets = describe_secrets(view, build(World, None, table), NUMBERS)
    _copy_rows(table_secrets, kept.table_secrets[row : row + 1])
    _copy_rows(number_secrets, kept.number_secrets[row])
    kept.move_count[row], kept.chosen[row], kept.following[row] = len(ratings), first_move + chosen, -1
    return view.moves[chosen]


def _copy_rows(source: np.ndarray, target: np.ndarray) -> None:
    for row in range(len(target)):
        for column in range(target.shape[1]):
            target[row, column] = source[row, column] if row < len(source) else 0


# Self-play runs the bot's own functions, with the weights as an argument and not as constants.
for _module in (_critic, _evidence, _features, _network, sys.modules[__name__]):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            share(_function)
