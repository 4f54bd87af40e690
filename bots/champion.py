"""A small neural network that learned by playing, and does no search.

It rates each move from what the seat can see, and plays the best. docs/strong-bots.md tells how it was trained.
"""

from pathlib import Path

import numpy as np

from chickensim import Move, View
from chickensim.bots._features import describe
from chickensim.bots._network import Network, rate_moves

with np.load(Path(__file__).with_name("champion.npz"), allow_pickle=False) as weights:
    NETWORK = Network(**weights)


def ratings_of(view: View) -> np.ndarray:
    """The policy network's logit for each of `view.moves`."""
    return rate_moves(NETWORK, view, describe(view))


def choose(view: View) -> Move:
    return view.moves[int(np.argmax(ratings_of(view)))]
