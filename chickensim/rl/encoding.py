"""Observations and actions under one set of rules, and `rl.observe` for many tables in one native call."""

import itertools
from typing import Any

import numpy as np

from chickensim.bots._observation import Layout, layout_of
from chickensim.core.numbering import NO_MOVE, move_code, tile_index
from chickensim.engine.codes import mask_words
from chickensim.players.describer import Describer, floats
from chickensim.rl.observations import observe_seat
from chickensim.rules import Rules


class Encoding:
    """The sizes and bounds of the arrays that a learner gets, and the move that each action stands for."""

    def __init__(self, rules: Rules) -> None:
        numbers, tiles = rules.highest + 1, rules.tile_count
        starts = layout_of(numbers, tiles, rules.players)
        self.size, self.action_count = starts.stop, numbers * numbers
        self.parts = {
            name: slice(*cells) for name, cells in zip(Layout._fields, itertools.pairwise(starts), strict=False)
        }
        pairs = itertools.product(range(numbers), repeat=2)
        self.codes = np.array([move_code(tile_index(max(pair), min(pair)), pair[0]) for pair in pairs], np.int32)
        self.actions = np.zeros(NO_MOVE, np.int32)  # by a move's code
        self.actions[self.codes] = np.arange(self.action_count)

        set_points = sum(rules.points(high, low) for high in range(numbers) for low in range(high + 1))
        counts = {
            "ends": rules.highest,
            "toes_left": max(rules.arms, rules.toes),
            "yard_size": tiles,
            "hand_sizes": tiles,
            "rounds_left": len(rules.doubles),
            "totals": len(rules.doubles) * max(set_points, rules.out_on_double),
        }
        self.most = np.ones(self.size, np.float32)
        for name, most in counts.items():
            self.most[self.parts[name]] = most


class Observer(Describer):
    """Observes an array of tables, each from the seat in `seats`. `fill` overwrites `observations` and `masks`."""

    def __init__(self, rules: Rules, encoding: Encoding, tables: Any) -> None:
        rows = [floats(encoding.size), np.dtype((np.int8, (encoding.action_count,)))]
        super().__init__(observe_seat, tables, mask_words(rules), rows)
        # A table has exactly one row in each output, so neither is ever replaced by a larger one.
        self.observations, self.masks = self.outputs
        self.seats = self.arguments["seat"]
