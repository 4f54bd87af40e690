"""An exact endgame solver: alpha-beta search for two players and an empty yard, when nothing is hidden."""

import math

import numpy as np

from chickensim import View, World

UNSOLVED = -1


def solve(view: View, most_positions: int) -> int:
    """The place in `view.moves` of a move that is best against the best replies, or UNSOLVED."""
    if view.players > 2 or view.yard_size > 0:
        return UNSOLVED
    world, positions_left = view.sample(), np.array([most_positions])
    best, best_margin = UNSOLVED, -math.inf
    for place, move in enumerate(view.moves):
        future = world.copy()
        future.play(move)
        margin = _alpha_beta(future, view.seat, best_margin, math.inf, positions_left)
        if margin > best_margin:
            best, best_margin = place, margin
    return best if positions_left[0] >= 0 else UNSOLVED


def _alpha_beta(world: World, me: int, floor: float, ceiling: float, positions_left: np.ndarray) -> float:
    """My margin with best play by both, held between the floor and the ceiling."""
    positions_left[0] -= 1
    if world.over or positions_left[0] < 0:
        return min(max(world.margin(me), floor), ceiling)
    for move in world.moves:
        future = world.copy()
        future.play(move)
        margin = _alpha_beta(future, me, floor, ceiling, positions_left)
        floor, ceiling = (margin, ceiling) if world.seat == me else (floor, margin)
        if floor >= ceiling:
            break
    return floor if world.seat == me else ceiling
