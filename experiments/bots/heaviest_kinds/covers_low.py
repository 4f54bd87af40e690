"""The heaviest tile. Of equals, the move that covers the lowest number."""

from chickensim import Move, View


def choose(view: View) -> Move:
    return max(view.moves, key=lambda move: (move.points, -move.covers))
