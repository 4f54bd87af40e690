"""A small neural network that learned by playing, and does no search.

It rates each move from what the seat can see, and plays the best. docs/strong-bots.md tells how it was trained.
"""

from pathlib import Path

import numpy as np

from chickensim import Move, View, quantize
from chickensim.bots._features import describe
from chickensim.bots._network import best_rated, network_of, rate_moves, read_policy

DUEL = network_of(read_policy(Path(__file__).with_name("duel.npz")), quantize)
CROWD = network_of(read_policy(Path(__file__).with_name("crowd.npz")), quantize)


def ratings_of(view: View) -> np.ndarray:
    """What each of `view.moves` is worth, up to a constant, in units of two average tiles' points."""
    features = describe(view, every_number=view.players == 2)
    return rate_moves(DUEL, view, features) if view.players == 2 else rate_moves(CROWD, view, features)


def choose(view: View) -> Move:
    return best_rated(view, ratings_of(view))
