"""Training for the belief net: a contrastive loss for picking the real hands from a line-up of sampled ones.

The net rates a world by a sum over the tiles that the others hold. The sum that best picks out the real world is the
logarithm of how much likelier than a sampled one it is.
"""

from typing import NamedTuple

import numba
import numpy as np

from chickensim import World
from chickensim.bot.view import view_of
from chickensim.bots._features import describe
from chickensim.bots._network import NARROW, Network, rate_moves
from chickensim.bots.search import _belief_net
from chickensim.bots.search._belief_net import CONTEXT_FEATURES, ITEM_FEATURES, describe_plays, held_groups
from chickensim.bots.search._pooling import Groups, Pooling
from chickensim.core.values import build
from chickensim.engine.driver import advance
from chickensim.engine.table import OVER, SEATS
from chickensim.engine.turn import play
from experiments.training.learner import Networks
from experiments.training.pooling import PoolingPass, new_pooling
from experiments.training.rounds import (
    MOST_TILES,
    Tables,
    copy_rows,
    deal_random_round,
    draw_by_rating,
    random_table,
    share_functions,
)
from experiments.training.value_net import CROWDS, DUELS

_BATCH_SIZE = 64  # line-ups a step
_LINE_UP = 32  # worlds, the real one first
_KEPT_SHARE = 0.15  # of a round's positions, which are much alike


class LineUps(NamedTuple):
    """Sets of worlds that look the same to one seat: the real one first, and then samples."""

    held: np.ndarray  # by line-up and world, the groups whose seat holds their tile
    held_count: np.ndarray


def new_belief_net(rng: np.random.Generator) -> tuple[Pooling]:
    """A belief net with random weights."""
    return (new_pooling(rng, ITEM_FEATURES, CONTEXT_FEATURES, NARROW, NARROW, 1),)


class BeliefBatch:
    """Line-ups from the champion's rounds, and the gradient that they give the belief net."""

    def __init__(self, champion: Network) -> None:
        self._champion, self._tables = champion, Tables((*DUELS, *CROWDS))
        self._groups = Groups(
            contexts=np.zeros((_BATCH_SIZE * SEATS * MOST_TILES, CONTEXT_FEATURES), np.float32),
            items=np.zeros((_BATCH_SIZE * MOST_TILES**2, ITEM_FEATURES), np.float32),
            owners=np.zeros(_BATCH_SIZE * MOST_TILES**2, np.int64),
        )
        self._line_ups = LineUps(
            np.zeros((_BATCH_SIZE, _LINE_UP, MOST_TILES), np.int64), np.zeros(_BATCH_SIZE, np.int64)
        )

    def gradients(self, networks: Networks, seed: int, progress: float) -> Pooling:
        count, item_count = _play_rounds(self._champion, self._tables.addresses, seed, self._groups, self._line_ups)
        contexts, items, owners = self._groups
        forward = PoolingPass(networks[0], Groups(contexts[:count], items[:item_count], owners[:item_count]))
        _, at_beliefs = line_up_loss(self._line_ups, forward.outputs)
        return forward.gradient(at_beliefs)


@numba.njit
def line_up_loss(line_ups: LineUps, beliefs: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean cross-entropy of picking the real world, and its gradient at the beliefs."""
    loss, gradient = 0.0, np.zeros_like(beliefs)
    for line_up, held_count in enumerate(line_ups.held_count):
        held = line_ups.held[line_up, :, :held_count]
        ratings = np.zeros(len(held))
        for world in range(len(held)):
            for group in held[world]:
                ratings[world] += beliefs[group, 0]
        chances = np.exp(ratings - ratings.max())
        chances /= chances.sum()
        loss -= np.log(chances[0])
        for world in range(len(held)):
            for group in held[world]:
                gradient[group, 0] += (chances[world] - (world == 0)) / len(line_ups.held)
    return loss / len(line_ups.held), gradient


@numba.njit
def _play_rounds(champion: Network, tables: np.ndarray, seed: int, kept: Groups, line_ups: LineUps) -> tuple[int, int]:
    np.random.seed(seed & 0xFFFFFFFF)
    line_up = count = item_count = deal = 0
    while line_up < _BATCH_SIZE:
        table = random_table(tables)
        deal_random_round(table, seed, deal)
        while table.step != OVER and line_up < _BATCH_SIZE:
            view = view_of(table, table.seat)
            if np.random.random() < _KEPT_SHARE:
                contexts, items, owners = describe_plays(view)
                copy_rows(contexts, kept.contexts[count : count + len(contexts)])
                copy_rows(items, kept.items[item_count : item_count + len(items)])
                for item, owner in enumerate(owners):
                    kept.owners[item_count + item] = count + owner
                for suspect in range(_LINE_UP):
                    held = held_groups(view, view.sample()) if suspect else held_groups(view, build(World, None, table))
                    for place, group in enumerate(held):
                        line_ups.held[line_up, suspect, place] = count + group
                    line_ups.held_count[line_up] = len(held)
                line_up, count, item_count = line_up + 1, count + len(contexts), item_count + len(items)
            move = view.moves[draw_by_rating(rate_moves(champion, view, describe(view)))]
            play(table, move.tile._index, move.covers)
            advance(table)
        deal += 1
    return count, item_count


share_functions(_belief_net)
