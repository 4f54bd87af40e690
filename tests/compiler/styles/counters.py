"""Counter and defaultdict."""

from collections import Counter, defaultdict


def choose(view):
    mine = Counter(number for tile in view.hand for number in (tile.high, tile.low))
    passes = defaultdict(int)
    for turn in view.history:
        if turn.passed and turn.seat != view.seat:
            for number in turn.wanted:
                passes[number] += 1
    return max(view.moves, key=lambda move: move.points + mine[move.leaves] + passes[move.leaves])
