"""Helpers for compiled training loops: dealing rounds on the real engine, and calling the bots' own functions."""

import ctypes
import inspect
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np
from numba.extending import intrinsic

from chickensim.bots import _evidence, _features, _network
from chickensim.compiler.backend.extending import share
from chickensim.compiler.backend.structs import StructType
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.driver import advance
from chickensim.engine.table import Table, new_table
from chickensim.rules import load_rules

MASK_WORDS = 1
MOST_NUMBERS = 10
MOST_TILES = 55

# A preset and a table size. Each round is played at one of a list of these, picked at random.
Setting = tuple[str, int]


class Tables:
    """An engine table for each setting, with the addresses by which compiled code finds them."""

    def __init__(self, settings: Sequence[Setting]) -> None:
        self._alive = [new_table(load_rules(rules, players)) for rules, players in settings]
        self.addresses = np.array([ctypes.addressof(table) for table in self._alive])


@intrinsic
def _table_at(typing_context: Any, address: Any) -> Any:
    table = StructType(Table, MASK_WORDS)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(table))

    return table(address), emit


def random_table(addresses: np.ndarray) -> Table:
    return _table_at(addresses[np.random.randint(len(addresses))])


def deal_random_round(table: Table, seed: int, deal: int) -> None:
    """Deal a random round of a game, and play it up to its first choice."""
    begin_game(table, seed, deal)
    table.round = np.random.randint(table.rules.round_count)
    deal_round(table)
    advance(table)


def draw_by_rating(ratings: np.ndarray) -> int:
    """An index drawn from the softmax of the ratings, as the highest after Gumbel noise."""
    chosen, best = 0, -np.inf
    for index in range(len(ratings)):
        noisy = ratings[index] + np.random.gumbel(0.0, 1.0)
        if noisy > best:
            chosen, best = index, noisy
    return chosen


def copy_rows(source: np.ndarray, target: np.ndarray) -> None:
    """Copy the source's rows into the target, and fill any further rows with zeros."""
    for row in range(len(target)):
        for column in range(target.shape[1]):
            target[row, column] = source[row, column] if row < len(source) else 0


def share_functions(*modules: ModuleType) -> None:
    """Let compiled training code call the modules' functions, with weights as arguments and not as constants."""
    for module in modules:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and function is not share_functions:
                share(function)


share_functions(_evidence, _features, _network, sys.modules[__name__])
