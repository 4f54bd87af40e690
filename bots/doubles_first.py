"""Lay a double whenever one fits, and otherwise the heaviest tile.

A double fits only one number where other tiles fit two, so it is the likeliest tile to be stuck with.
"""

from chickensim import Move, View


def choose(view: View) -> Move:
    return max(view.moves, key=lambda move: (move.tile.is_double, move.points))
