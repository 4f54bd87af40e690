"""A small neural network that learned by playing, and does no search.

It rates each move from what the seat can see, and plays the best. docs/strong-bots.md tells how it was trained.
"""

from pathlib import Path

import numpy as np

from chickensim import Move, View
from chickensim.bots._features import describe
from chickensim.bots._network import best_move, load_network, rate_moves

NETWORK = load_network(Path(__file__).with_name("champion.npz"))


def ratings_of(view: View) -> np.ndarray:
    """The policy network's logit for each of `view.moves`."""
    return rate_moves(NETWORK, view, describe(view))


def choose(view: View) -> Move:
    return best_move(NETWORK, view)
