"""Shed points, and leave a number that the next seat has just failed to play on.

A seat that passed held none of the numbers wanted then. `view.history` remembers them.
"""

from chickensim import Move, View


def choose(view: View, spite: float = 3.0) -> Move:
    # One lap ago, less a turn, it was the next seat's go.
    back = view.players - 1
    if len(view.history) < back or not view.history[-back].passed:
        return max(view.moves, key=lambda move: move.points)
    lacking = view.history[-back].wanted
    return max(view.moves, key=lambda move: move.points + spite * (move.leaves in lacking))
