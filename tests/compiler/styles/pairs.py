"""itertools and a generator function."""

import itertools


def numbers_of(tiles):
    for tile in tiles:
        yield tile.high
        yield tile.low


def links(tiles):
    return sum(1 for a, b in itertools.combinations(tiles, 2) if a.high in (b.high, b.low) or a.low in (b.high, b.low))


def choose(view):
    def worth(move):
        rest = view.hand.without(move.tile)
        return move.points + links(rest) + len(set(numbers_of(rest)))

    return max(view.moves, key=worth)
