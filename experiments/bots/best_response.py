"""A network that was trained to beat `champion` with two players under `texas`."""

from pathlib import Path

from chickensim import Move, View
from chickensim.bots._network import best_move, load_network

NETWORK = load_network(Path(__file__).with_suffix(".npz"))


def choose(view: View) -> Move:
    return best_move(NETWORK, view)
