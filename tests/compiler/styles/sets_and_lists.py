"""Sets, slices, zip and unpacking."""

import math
import random


def choose(view):
    numbers = {tile.high for tile in view.hand} | {tile.low for tile in view.hand}
    recent = [turn.move.leaves for turn in view.history[-4:] if turn.move]
    doubles = [move for move in view.moves if move.tile.is_double]
    if doubles:
        return doubles[-1]
    good = [move for move in view.moves if move.leaves in numbers and move.leaves not in recent] or list(view.moves)
    weights = [math.exp(move.points / 4) for move in good]
    first, *rest = sorted(zip(weights, good), reverse=True)
    if not rest or random.random() < 0.9:
        return first[1]
    return random.choices(good, weights=weights)[0]
