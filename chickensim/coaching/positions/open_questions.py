"""What a description leaves open, and whether the best move turns on it."""

import statistics
from collections.abc import Iterator, Sequence

import numpy as np

from chickensim.bot.view import View
from chickensim.coaching.estimates import estimate_of, is_surely_positive, rough_text
from chickensim.coaching.weighing import Weighing
from chickensim.tiles import Tile

_FEWEST_GROUPS = 8  # on each side of a question
_LEAST_POINTS = 1.0
_MOST_TOLD = 3


def hidden_sizes(view: View) -> list[int]:
    """The yard's, and then each other seat's from seat 1."""
    return [view.yard_size, *map(view.hand_size, range(1, view.players))]


def turning_points(views: Sequence[View], weighing: Weighing) -> list[str]:
    """Sentences for the facts that would make another move the better. Each view had a group of the weighing."""
    cases = {text: np.array(holds) for text, holds in _possibilities(views)}
    cases = {
        text: holds for text, holds in cases.items() if _FEWEST_GROUPS <= holds.sum() <= len(views) - _FEWEST_GROUPS
    }
    found = []
    for place, move in enumerate(weighing.moves):
        gains = -weighing.losses(place)
        clear = [
            (gains[holds].mean() / (gains[holds].std() + 1e-9) * holds.sum() ** 0.5, text, estimate_of(gains[holds]))
            for text, holds in cases.items()
            if gains[holds].mean() >= _LEAST_POINTS and is_surely_positive(gains[holds], len(cases))
        ]
        if clear:
            clearness, text, gain = max(clear)
            found.append((clearness, f"If {text}, {move} is better, by {rough_text(gain)}."))
    return [sentence for _, sentence in sorted(found, reverse=True)[:_MOST_TOLD]]


def _possibilities(views: Sequence[View]) -> Iterator[tuple[str, list[bool]]]:
    """Things that a player can see at a glance, each with whether it holds in each view."""
    for number in range(views[0].rules.highest + 1):
        is_down = [Tile(number, number) in view.played for view in views]
        yield f"{number}-{number} is down", is_down
        yield f"{number}-{number} is not down", [not each for each in is_down]
    for seat, sizes in enumerate(zip(*map(hidden_sizes, views), strict=True)):
        yield from _either_side(f"{f'seat {seat}' if seat else 'the yard'} holds", sizes)
    yield from _either_side("the foot still needs", [view.toes_left for view in views])


def _either_side(subject: str, counts: Sequence[int]) -> Iterator[tuple[str, list[bool]]]:
    middle = min(statistics.median_low(counts), max(counts) - 1)
    yield f"{subject} {middle} or fewer", [count <= middle for count in counts]
    yield f"{subject} {middle + 1} or more", [count > middle for count in counts]
