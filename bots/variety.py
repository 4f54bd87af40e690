"""Shed points, but keep at least one tile of as many numbers as possible.

A foot can demand any number. The hand that has none of it must draw.
"""

from chickensim import Move, View


def choose(view: View, breadth: float = 2.0) -> Move:
    def worth(move: Move) -> float:
        rest = view.hand.without(move.tile)
        numbers_lost = (len(rest.showing(move.covers)) == 0) + (len(rest.showing(move.leaves)) == 0)
        return move.points - breadth * numbers_lost

    return max(view.moves, key=worth)
