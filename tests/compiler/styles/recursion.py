"""Starts the longest chain that the hand can lay."""


def longest_chain(hand, number, depth):
    if depth == 0:
        return 0
    best = 0
    for tile in hand.showing(number):
        other = tile.low if tile.high == number else tile.high
        best = max(best, 1 + longest_chain(hand.without(tile), other, depth - 1))
    return best


def choose(view, depth=3):
    return max(view.moves, key=lambda m: (longest_chain(view.hand.without(m.tile), m.leaves, depth), m.points))
