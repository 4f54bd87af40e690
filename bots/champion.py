"""A small neural network that learned by playing, and does no search.

It rates each move from what the seat can see, and plays the best. docs/strong-bots.md tells how it was trained.
"""

from pathlib import Path

import numpy as np

from chickensim import Move, View
from chickensim.bots._features import describe
from chickensim.bots._network import Network, load_network, quantized, rate_moves

NETWORK = load_network(Path(__file__).with_name("crowd_champion.npz"))
DUEL_NETWORK = load_network(Path(__file__).with_name("duel_champion.npz"))
LARGE_SET_NETWORK = load_network(Path(__file__).with_name("large_set_champion.npz"))

# The networks are faster in integers, whose ratings are off by about 0.01. Moves this close are rated again in floats.
CLOSE = np.float32(0.12)
_LEAST = np.float32(-np.inf)
_EXACT = (NETWORK, DUEL_NETWORK, LARGE_SET_NETWORK)
_QUICK = tuple(map(quantized, _EXACT))


def network_for(highest: int, players: int, networks: tuple[Network, ...] = _EXACT) -> Network:
    """The weights for a set and a table."""
    crowd, duel, large_set = networks
    return large_set if highest > 9 else duel if players == 2 else crowd


def ratings_of(view: View) -> np.ndarray:
    """The policy network's logit for each of `view.moves`."""
    return rate_moves(network_for(view.rules.highest, view.players), view, describe(view))


def choose(view: View) -> Move:
    features = describe(view)
    ratings = rate_moves(network_for(view.rules.highest, view.players, _QUICK), view, features)
    best, most, runner_up = view.moves[0], _LEAST, _LEAST
    for row, move in enumerate(view.moves):
        best = move if ratings[row] > most else best
        most, runner_up = max(most, ratings[row]), max(runner_up, min(most, ratings[row]))
    if most - runner_up > CLOSE:
        return best
    return view.moves[int(np.argmax(rate_moves(network_for(view.rules.highest, view.players), view, features)))]
