"""Counts numbers in a dictionary, and scores moves in another."""

WEIGHTS = {"double": 6, "follow": 1.5}


def choose(view):
    counts = {}
    for tile in view.hand:
        for number in (tile.high, tile.low):
            counts[number] = counts.get(number, 0) + 1
    scores = {}
    for move in view.moves:
        scores[move] = move.points + WEIGHTS["follow"] * counts[move.leaves] + WEIGHTS["double"] * move.tile.is_double
    return max(scores, key=scores.get)
