"""Play the tile that scores most, so that it cannot be left in the hand.

This is how most people play at first, and the yardstick that other bots are measured against.
"""

from chickensim import Move, View


def choose(view: View) -> Move:
    # Tuples compare item by item, so each later item only breaks the ties of those before it.
    return max(view.moves, key=lambda move: (move.points, move.tile.high, move.tile.low, move.covers))
