"""Shed points, and leave numbers that the hand can follow.

An end that shows one of my long numbers is an end that I can probably play on next time, instead of drawing.
"""

from chickensim import Move, View


def choose(view: View, loyalty: float = 1.5) -> Move:
    def worth(move: Move) -> float:
        followers = view.hand.without(move.tile).showing(move.leaves)
        return move.points + loyalty * len(followers)

    return max(view.moves, key=worth)
