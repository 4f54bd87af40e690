"""The value network, which sees every hand and predicts a seat's margin, and the playouts that it cuts short."""

from collections.abc import Callable
from pathlib import Path

from chickensim import Move, View, World, quantize
from chickensim.bots._dense import load_weights
from chickensim.bots._graph import open_graph, unit_of
from chickensim.bots._network import network_of, rate_graph, weights_under

_FOLDER = Path(__file__).parents[1]
DUEL_VALUE = network_of(weights_under(load_weights(_FOLDER / "duel.npz"), "value"), quantize)
CROWD_VALUE = network_of(weights_under(load_weights(_FOLDER / "crowd.npz"), "value"), quantize)


def predict_margin(world: World, seat: int, among_greedy: bool = False) -> float:
    """The margin of a seat that plays on as `champion` does. So do the others, or else they play as `heaviest` does.

    With more than two players, the network knows only the positions in which that seat made the last choice.
    """
    if world.over:
        return world.margin(seat)
    view = world.view(seat)
    graph, sign = open_graph(world, seat, among_greedy)
    return sign * unit_of(view) * rate_graph(DUEL_VALUE if view.players == 2 else CROWD_VALUE, graph)


def play_on(world: World, seat: int, choose: Callable[[View], Move], choices: int) -> None:
    """After a choice by this seat, make at least so many more, up to where `predict_margin` can be asked for it."""
    mover, is_duel = seat, world.view(seat).players == 2
    while not world.over and (choices > 0 or not (is_duel or mover == seat)):
        mover, choices = world.seat, choices - 1
        world.play(choose(world.view(mover)))
