"""Open the numbers of my own doubles, and shut out the doubles that others may hold.

A double can be laid only on an end that shows its number. Whoever holds the double blank, at 50 points, needs a 0.
"""

from chickensim import Move, Tile, View


def stake(view: View, number: int) -> int:
    """What an end that shows this number is worth to me. My own double counts for more, the more seats there are."""
    double = Tile(number, number)
    return view.points(double) * (view.players * (double in view.hand) - (double in view.unseen))


def choose(view: View, care: float = 0.2) -> Move:
    def worth(move: Move) -> float:
        opens = view.ends(move.leaves) == 0
        closes = view.ends(move.covers) == 1
        change = opens * stake(view, move.leaves) - closes * stake(view, move.covers)
        return move.points + care * change * (not move.tile.is_double)

    return max(view.moves, key=worth)
