"""The heaviest tile. Of equals, the one with the lower top number, which it leaves if it can."""

from chickensim import Move, View


def choose(view: View) -> Move:
    return max(view.moves, key=lambda move: (move.points, -move.tile.high, move.leaves))
