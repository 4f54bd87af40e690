"""Rules of thumb, by `match`."""


def priority(move, toes_left):
    match (move.tile.high, move.tile.low):
        case (0, 0):
            return 100
        case (high, low) if high == low:
            return 50 + high
        case (_, 0) | (1, _):
            return -1
    match toes_left:
        case 0:
            return move.points
        case 1 | 2:
            return move.leaves
        case _:
            return move.points - 1


def choose(view):
    return max(view.moves, key=lambda move: priority(move, view.toes_left))
