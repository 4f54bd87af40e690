"""One network for every table. The champion's three grew from it, and the master's nets learned from its play."""

from pathlib import Path

import numpy as np

from chickensim import Move, View
from chickensim.bots._features import describe
from chickensim.bots._network import best_move, load_network, rate_moves

NETWORK = load_network(Path(__file__).with_name("generalist.npz"))


def ratings_of(view: View) -> np.ndarray:
    """The policy network's logit for each of `view.moves`."""
    return rate_moves(NETWORK, view, describe(view))


def choose(view: View) -> Move:
    return best_move(NETWORK, view)
