"""The bars of a review's graph: the points that one seat lost, in the order of play."""

import collections
import math
from typing import NamedTuple

from chickensim.coaching.review import JudgedChoice, Review

# Beyond these, the bars and their labels would be too narrow for a phone.
MOST_ROUNDS_BY_CHOICE = 20
_MOST_TURN_LABELS = 12
_MOST_BARS, _BARS_A_LABEL = 50, 5


class Bar(NamedTuple):
    loss: float
    label: str
    round: int  # this and `turn` are the choice that the bar leads to
    turn: int
    is_marked: bool = False


class LossGraph(NamedTuple):
    caption: str
    groups: dict[int, list[Bar]]  # by the turn or round that is written under them

    @property
    def highest(self) -> float:
        return max((bar.loss for bars in self.groups.values() for bar in bars), default=0.0)


def loss_graph(review: Review, seat: int) -> LossGraph:
    choices = [choice for choice in review.choices if choice.seat == seat]
    if review.rounds > MOST_ROUNDS_BY_CHOICE:
        return _by_rounds(choices, review.rounds)
    marked = {(mistake.round, mistake.turn) for mistake in review.mistakes}
    by_turn = review.rounds == 1
    groups: dict[int, list[Bar]] = {} if by_turn else {number: [] for number in range(1, review.rounds + 1)}
    bars_a_label = math.ceil(len(choices) / _MOST_TURN_LABELS)
    for index, choice in enumerate(choices):
        place = choice.round, choice.turn
        bar = Bar(max(choice.loss, 0.0), f"Round {choice.round}, turn {choice.turn}", *place, place in marked)
        groups.setdefault(choices[index - index % bars_a_label].turn if by_turn else choice.round, []).append(bar)
    return LossGraph(f"points lost at each choice, by {'turn' if by_turn else 'round'}", groups)


def _by_rounds(choices: list[JudgedChoice], rounds: int) -> LossGraph:
    """A bar for each stretch of rounds, which leads to the costliest choice in it."""
    length = math.ceil(rounds / _MOST_BARS)
    stretches = collections.defaultdict(list)
    for choice in choices:
        stretches[(choice.round - 1) // length].append(choice)
    groups = collections.defaultdict(list)
    for index, first in enumerate(range(1, rounds + 1, length)):
        last = min(first + length - 1, rounds)
        loss = max(sum(choice.loss for choice in stretches[index]), 0.0) / (last - first + 1)
        _, number, turn = max(((each.loss, each.round, each.turn) for each in stretches[index]), default=(0, first, 1))
        label = f"Rounds {first} to {last}" if last > first else f"Round {first}"
        groups[first - index % _BARS_A_LABEL * length].append(Bar(loss, label, number, turn))
    return LossGraph("points lost a round" + (f", in stretches of {length}" if length > 1 else ""), groups)
