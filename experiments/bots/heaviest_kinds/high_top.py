"""The heaviest tile. Of equals, the one with the higher top number, which it covers if it can."""

from chickensim import Move, View


def choose(view: View) -> Move:
    return max(view.moves, key=lambda move: (move.points, move.tile.high, move.covers))
