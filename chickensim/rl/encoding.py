"""Observations and actions under one set of rules, and `rl.observe` for many tables in one native call."""

import ctypes
import functools
import itertools
from typing import Annotated, Any

import numpy as np

from chickensim.bot.guests import with_guests
from chickensim.bot.view import view_of
from chickensim.bots._observation import Layout, action_of, layout_of, write_observation
from chickensim.compiler import NativeFunction, native_function
from chickensim.core.numbering import move_code, tile_index
from chickensim.core.structs import Int, Struct, layout
from chickensim.engine.codes import mask_words
from chickensim.engine.table import CHOICE, Table
from chickensim.rules import Rules
from chickensim.text.progress import note


class Encoding:
    """The sizes and bounds of the arrays that a learner gets, and the move that each action stands for."""

    def __init__(self, rules: Rules) -> None:
        numbers, tiles = rules.highest + 1, rules.tile_count
        starts = layout_of(numbers, tiles, rules.players, 0)
        self.size, self.action_count = starts.stop, numbers * numbers
        self.parts = {
            name: slice(*cells) for name, cells in zip(Layout._fields, itertools.pairwise(starts), strict=False)
        }
        pairs = itertools.product(range(numbers), repeat=2)
        self.codes = np.array([move_code(tile_index(max(pair), min(pair)), pair[0]) for pair in pairs], np.int32)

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


@layout
class ObservedTables(Struct):
    count: Int
    tables: Annotated[list[Table], ctypes.POINTER(Table)]
    seats: Annotated[list[int], ctypes.POINTER(ctypes.c_int32)]
    observations: Annotated[list[int], ctypes.POINTER(ctypes.c_int32)]
    masks: Annotated[list[int], ctypes.POINTER(ctypes.c_int8)]


def write_row(table: Table, seat: int, observations: Any, masks: Any, row: int) -> None:
    """Write what a seat sees, and its legal actions if it is to move, over one row of each flat array."""
    view, numbers, rules = view_of(table, seat), table.rules.highest + 1, table.rules
    size = layout_of(numbers, rules.tile_count, rules.players, 0).stop
    for cell in range(row * size, (row + 1) * size):
        observations[cell] = 0
    write_observation(view, observations, layout_of(numbers, rules.tile_count, rules.players, row * size))
    start = row * numbers * numbers
    for cell in range(start, start + numbers * numbers):
        masks[cell] = 0
    if table.step == CHOICE and table.seat == seat:
        for move in view.moves:
            masks[start + action_of(view, move)] = 1


def write_rows(observed: ObservedTables) -> int:
    for row in range(observed.count):
        write_row(observed.tables[row], observed.seats[row], observed.observations, observed.masks, row)
    return 0


class Observer:
    """Observes an array of tables, each from the seat in `seats`. Each call overwrites `observations` and `masks`."""

    def __init__(self, rules: Rules, encoding: Encoding, tables: Any) -> None:
        self.seats = np.zeros(len(tables), np.int32)
        self.observations = np.zeros((len(tables), encoding.size), np.int32)
        self.masks = np.zeros((len(tables), encoding.action_count), np.int8)
        arrays = (self.seats, self.observations, self.masks)
        self._observed = ObservedTables(len(tables), tables, *map(pointer_to, arrays))
        self.look = functools.partial(
            native_entry(write_rows, ObservedTables, mask_words(rules)), ctypes.addressof(self._observed)
        )


def pointer_to(array: np.ndarray) -> Any:
    """For a struct's field. Whoever sets it must keep the array alive."""
    return array.ctypes.data_as(ctypes.POINTER(np.ctypeslib.as_ctypes_type(array.dtype)))


@functools.cache
def native_entry(entry: Any, struct: type[Struct], words: int) -> NativeFunction:
    """One of the learning code's functions, compiled along with the bots' code that it calls."""
    return native_function(with_guests(entry), struct, words, lambda: note("Compiling the observations..."))
