"""The networks' inputs in training. This is written as a bot is, and the bots' compiler compiles it."""

import numpy as np

from chickensim.bot.world import World
from chickensim.bots._features import describe
from chickensim.bots._graph import open_graph, seen_graph, unit_of


def describe_choice(world: World) -> tuple[np.ndarray, ...]:
    """The count of the mover's moves, the two numbers and the features of each, and the graph of what it sees."""
    view = world.view(world.seat)
    features, halves = describe(view, every_number=True), np.empty((len(view.moves), 2), np.int32)
    for row, move in enumerate(view.moves):
        halves[row, 0], halves[row, 1] = move.covers, move.leaves
    context, nodes, links = seen_graph(view, features)
    return np.full(1, len(halves), np.int32), halves, features.moves, context, nodes, links


def describe_outcome(world: World, place: int, faces_field: int) -> tuple[np.ndarray, ...]:
    """Where one of the mover's moves leads: a term, a sign, and the critic's graph.

    The move is worth the term plus the sign times the critic's output. If it ends the round, the sign is 0.
    """
    future = world.copy()
    future.play(world.moves[place])
    (context, nodes, links), sign = open_graph(world if future.over else future, world.seat, faces_field > 0)
    term, sign = (future.margin(world.seat) / unit_of(world.view(world.seat)), 0.0) if future.over else (0.0, sign)
    return np.full(1, term, np.float32), np.full(1, sign, np.float32), context, nodes, links
