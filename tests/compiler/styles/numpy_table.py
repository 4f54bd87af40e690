"""A NumPy table of bonuses, and array arithmetic."""

import numpy as np

BONUS = np.fromfunction(lambda covers, leaves: (covers - leaves) / 4, (19, 19))


def choose(view):
    counts = np.zeros(19, dtype=int)
    for tile in view.hand:
        counts[tile.high] += 1
        counts[tile.low] += 1
    features = np.array([[move.points, counts[move.leaves], BONUS[move.covers, move.leaves]] for move in view.moves])
    scores = features @ np.array([1.0, 2.0, 1.0])
    return view.moves[scores.argmax()]
