"""The strategy of `in_a_class.py` with no memory. It also counts the moves that were forced."""


def choose(view):
    left = [turn.move.leaves for turn in view.history if turn.seat == view.seat and turn.move]
    return max(view.moves, key=lambda m: m.points - 6 * left.count(m.leaves))
