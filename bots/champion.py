"""A small neural network that learned by playing, and does no search.

It rates each move from what the seat can see, and plays the best. docs/strong-bots.md tells how it was trained.
"""

from pathlib import Path

import numpy as np

from chickensim import Move, View
from chickensim.bots._features import describe
from chickensim.bots._network import Network, best_move, load_network, quantized, rate_moves

NETWORK = load_network(Path(__file__).with_name("crowd_champion.npz"))
DUEL_NETWORK = load_network(Path(__file__).with_name("duel_champion.npz"))
LARGE_SET_NETWORK = load_network(Path(__file__).with_name("large_set_champion.npz"))

_TRAINED = (NETWORK, DUEL_NETWORK, LARGE_SET_NETWORK)
_PLAYED = tuple(map(quantized, _TRAINED))


def network_for(highest: int, players: int, networks: tuple[Network, ...] = _TRAINED) -> Network:
    """The weights for a set and a table."""
    crowd, duel, large_set = networks
    return large_set if highest > 9 else duel if players == 2 else crowd


def ratings_of(view: View) -> np.ndarray:
    """The policy network's logit for each of `view.moves`."""
    return rate_moves(network_for(view.rules.highest, view.players, _PLAYED), view, describe(view))


def choose(view: View) -> Move:
    return best_move(network_for(view.rules.highest, view.players, _PLAYED), view)
