"""A view and a move as a learner gets them: `rl.observe` and `rl.action_of`.

They lie among the bots because they are a bot's code: they read only the view, and compile with whoever calls them.
"""

from typing import NamedTuple

import numpy as np

from chickensim import Move, Tile, View


class Layout(NamedTuple):
    """Where each part of an observation starts, and where the last ends. docs/rl.md says what they hold."""

    hand: int
    played: int
    ends: int
    foot: int
    toes_left: int
    double: int
    yard_size: int
    hand_sizes: int
    played_by: int
    lacked: int
    rounds_left: int
    totals: int
    stop: int


def action_of(view: View, move: Move) -> int:
    """Turn a move into the action that the environments take for it. This compiles with the bot that calls it.

    Args:
        view: The view that the move comes from.
        move: One of `view.moves`.

    Returns:
        The number `covers * (highest + 1) + leaves`. On a double-9 set, that of `9-4` is 94.
    """
    return move.covers * (view.rules.highest + 1) + move.leaves


def observe(view: View) -> np.ndarray:
    """Turn a view into the observation that the environments give for it. This compiles with the bot that calls it.

    Args:
        view: What a seat sees.

    Returns:
        A new float32 vector of unscaled counts, whose length depends on the set and on the number of seats.
    """
    at = layout_of(view.rules.highest + 1, view.rules.tile_count, view.players)
    cells = np.zeros(at.stop, np.float32)
    _write_observation(view, cells, at)
    return cells


def layout_of(numbers: int, tiles: int, players: int) -> Layout:
    """The layout of an observation, for a set with so many numbers and tiles."""
    played = tiles
    ends = played + tiles
    foot = ends + numbers
    toes_left = foot + numbers
    double = toes_left + 1
    yard_size = double + numbers
    hand_sizes = yard_size + 1
    played_by = hand_sizes + players
    lacked = played_by + players * tiles
    rounds_left = lacked + players * numbers
    totals = rounds_left + 1
    stop = totals + players
    return Layout(
        0,
        played,
        ends,
        foot,
        toes_left,
        double,
        yard_size,
        hand_sizes,
        played_by,
        lacked,
        rounds_left,
        totals,
        stop,
    )


def _write_observation(view: View, cells: np.ndarray, at: Layout) -> None:
    """Write the view into cells that hold zeros."""
    numbers, tiles, players = view.rules.highest + 1, view.rules.tile_count, view.players
    for tile in view.hand:
        cells[at.hand + _place_of(tile)] = 1
    for tile in view.played:
        cells[at.played + _place_of(tile)] = 1
    for number in range(numbers):
        cells[at.ends + number] = view.ends(number)
    if view.toes_left:
        cells[at.foot + view.foot] = 1
    cells[at.toes_left] = view.toes_left
    cells[at.double + view.double] = 1
    cells[at.yard_size] = view.yard_size
    cells[at.rounds_left] = view.rounds_left
    for seat in range(players):
        cells[at.hand_sizes + _steps_to(view, seat)] = view.hand_size(seat)
        cells[at.totals + _steps_to(view, seat)] = view.total(seat)

    history, lacking = view.history, 0
    for index in range(len(history) - 1, -1, -1):
        turn = history[index]
        steps, move = _steps_to(view, turn.seat), turn.move
        if move is not None:
            cells[at.played_by + steps * tiles + _place_of(move.tile)] = 1
        if (turn.drew or turn.passed) and not lacking >> steps & 1:
            lacking |= 1 << steps
            for number in turn.wanted:
                cells[at.lacked + steps * numbers + number] = 1


def _place_of(tile: Tile) -> int:
    return tile.high * (tile.high + 1) // 2 + tile.low


def _steps_to(view: View, seat: int) -> int:
    return seat - view.seat + view.players * (seat < view.seat)
