"""What the environments show a seat. It is written as a bot is, and the bots' compiler compiles it."""

import numpy as np

from chickensim.bot.world import World
from chickensim.bots._observation import action_of, observe


def observe_seat(world: World, seat: int) -> tuple[np.ndarray, np.ndarray]:
    """The seat's observation and its action mask, which is all 0 unless the seat is to move."""
    view = world.view(seat)
    numbers = view.rules.highest + 1
    mask = np.zeros(numbers * numbers, np.int8)
    if not world.over and world.seat == seat:
        for move in view.moves:
            mask[action_of(view, move)] = 1
    return observe(view), mask
