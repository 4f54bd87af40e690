"""Imagine the unseen tiles many times, play each move out to the round's end, and take the one that did best.

Every move is tried in the same imagined worlds, so that the luck of a deal favours none of them.
"""

from chickensim import Move, View
from chickensim.bots import heaviest


def choose(view: View, worlds: int = 64) -> Move:
    margins = [0.0] * len(view.moves)
    for _ in range(worlds):
        world = view.sample()
        for index, move in enumerate(view.moves):
            future = world.copy()
            future.play(move)
            future.play_out(heaviest.choose)
            margins[index] += future.margin(view.seat)
    return view.moves[margins.index(max(margins))]
