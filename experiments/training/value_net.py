"""Training for the value nets: TD(λ) on each seat's margin, in rounds that the champion plays against itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np

from chickensim import World
from chickensim.bot.view import view_of
from chickensim.bots._features import describe
from chickensim.bots._network import WIDE, Network, rate_moves
from chickensim.bots.search import _value_net
from chickensim.bots.search._pooling import WIDEST, Groups, Pooling
from chickensim.bots.search._value_net import (
    CONTEXT_FEATURES,
    ITEM_FEATURES,
    PLACES,
    POINTS_PER_UNIT,
    can_predict,
    describe_world,
    place_of,
)
from chickensim.core.values import build
from chickensim.engine.driver import advance
from chickensim.engine.table import OVER, SEATS
from chickensim.engine.turn import play
from experiments.training.learner import Networks
from experiments.training.pooling import PoolingPass, new_pooling
from experiments.training.rounds import (
    MOST_NUMBERS,
    MOST_TILES,
    Setting,
    Tables,
    copy_rows,
    deal_random_round,
    draw_by_rating,
    random_table,
    share_functions,
)

DUELS = (*[("texas", 2)] * 3, ("trains", 2), ("double-six", 2))
CROWDS = (
    *[("texas", players) for players in (3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 5, 7)],
    *[("trains", players) for players in (3, 4, 4, 6)],
    *[("double-six", players) for players in (3, 4, 4, 5)],
)

_BATCH_SIZE = 1024  # positions a step
_LAMBDA = 0.65


class Positions(NamedTuple):
    """A row for each position at which a seat had a choice, round after round."""

    mover: np.ndarray
    players: np.ndarray
    is_last: np.ndarray  # of its round
    margins: np.ndarray  # by seat, at the round's end; only in a last row


def new_value_net(rng: np.random.Generator) -> tuple[Pooling]:
    """A value net with random weights."""
    return (new_pooling(rng, ITEM_FEATURES, CONTEXT_FEATURES, WIDE, WIDEST, PLACES),)


class ValueBatch:
    """Positions from the champion's rounds under the given settings, and the gradient that they give a value net."""

    def __init__(self, champion: Network, settings: Sequence[Setting]) -> None:
        self._champion, self._tables = champion, Tables(settings)
        rows = _BATCH_SIZE + MOST_TILES
        self._groups = Groups(
            contexts=np.zeros((rows, CONTEXT_FEATURES), np.float32),
            items=np.zeros((rows * MOST_NUMBERS, ITEM_FEATURES), np.float32),
            owners=np.zeros(rows * MOST_NUMBERS, np.int64),
        )
        self._positions = Positions(
            mover=np.zeros(rows, np.int64),
            players=np.zeros(rows, np.int64),
            is_last=np.zeros(rows, np.int64),
            margins=np.zeros((rows, SEATS), np.float32),
        )

    def gradients(self, networks: Networks, seed: int, progress: float) -> Pooling:
        """The gradient of half the mean squared error against λ-returns."""
        count, item_count = _play_rounds(self._champion, self._tables.addresses, seed, self._groups, self._positions)
        contexts, items, owners = self._groups
        forward = PoolingPass(networks[0], Groups(contexts[:count], items[:item_count], owners[:item_count]))
        return forward.gradient(errors_by_place(self._positions, forward.outputs, _LAMBDA) / count)


@numba.njit
def errors_by_place(positions: Positions, values: np.ndarray, trace: float) -> np.ndarray:
    """Each value less its target: a blend of the net's later values for that seat and the round's real margin."""
    errors = np.zeros_like(values)
    returns = np.zeros(SEATS)
    for row in range(len(values) - 1, -1, -1):
        mover, players = positions.mover[row], positions.players[row]
        for seat in range(players):
            if positions.is_last[row]:
                returns[seat] = positions.margins[row, seat] / POINTS_PER_UNIT
            if can_predict(seat, mover, players):
                place = place_of(seat, mover, players)
                errors[row, place] = values[row, place] - returns[seat]
                returns[seat] += (1 - trace) * errors[row, place]
    return errors


@numba.njit
def _play_rounds(
    champion: Network, tables: np.ndarray, seed: int, kept: Groups, positions: Positions
) -> tuple[int, int]:
    np.random.seed(seed & 0xFFFFFFFF)
    count = item_count = deal = 0
    while count < _BATCH_SIZE:
        table = random_table(tables)
        deal_random_round(table, seed, deal)
        while table.step != OVER:
            view = view_of(table, table.seat)
            context, items, _ = describe_world(view, build(World, None, table))
            copy_rows(context, kept.contexts[count : count + 1])
            copy_rows(items, kept.items[item_count : item_count + len(items)])
            kept.owners[item_count : item_count + len(items)] = count
            positions.mover[count], positions.players[count] = view.seat, view.players
            # Search asks about second-best moves too, so they are sometimes played.
            move = view.moves[draw_by_rating(rate_moves(champion, view, describe(view)))]
            play(table, move.tile._index, move.covers)
            advance(table)
            positions.is_last[count] = table.step == OVER
            if table.step == OVER:
                for seat in range(view.players):
                    positions.margins[count, seat] = build(World, None, table).margin(seat)
            count, item_count = count + 1, item_count + len(items)
        deal += 1
    return count, item_count


share_functions(_value_net)
