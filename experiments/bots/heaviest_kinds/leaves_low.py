"""The heaviest tile. Of equals, the move that leaves the lowest number."""

from chickensim import Move, View


def choose(view: View) -> Move:
    return max(view.moves, key=lambda move: (move.points, -move.leaves))
