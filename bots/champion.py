"""A small neural network that learned by playing, and does no search.

It rates each move from what the seat can see, and plays the best. docs/strong-bots.md tells how it was trained.
"""

from pathlib import Path

import numpy as np

from chickensim import Move, View, quantize
from chickensim.bots._network import best_move, network_of, ratings_by, read_policy

DUEL = network_of(read_policy(Path(__file__).with_name("duel.npz")), quantize)
CROWD = network_of(read_policy(Path(__file__).with_name("crowd.npz")), quantize)


def ratings_of(view: View) -> np.ndarray:
    """What each of `view.moves` is worth, up to a constant, in units of two average tiles' points."""
    return ratings_by(DUEL, view) if view.players == 2 else ratings_by(CROWD, view)


def choose(view: View) -> Move:
    return best_move(DUEL, view) if view.players == 2 else best_move(CROWD, view)
