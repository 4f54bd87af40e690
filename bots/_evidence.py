"""Estimates of what the other hands hold, from the draws, passes and plays of the round so far."""

from typing import NamedTuple

import numpy as np

from chickensim import View

_NO_LIMIT = 1 << 20


class Evidence(NamedTuple):
    """Bounds on the other hands, as arrays indexed by seat and number. The viewer's own row means nothing."""

    may_show: np.ndarray  # how many of the seat's tiles may show the number, given the times that it had to draw
    may_double: np.ndarray  # the same, but only those drawn since it last let a chance to lay that double go by
    lightest: np.ndarray  # the fewest points that it chose to play while the number was wanted


def read_history(view: View) -> Evidence:
    """The bounds that the round's turns put on the other hands."""
    numbers = view.rules.highest + 1
    may_show = np.full((view.players, numbers), view.rules.hand, np.int64)
    may_double = np.full((view.players, numbers), view.rules.hand, np.int64)
    lightest = np.full((view.players, numbers), _NO_LIMIT, np.int64)
    for turn in view.history:
        seat, move = turn.seat, turn.move
        if seat == view.seat:
            continue
        if turn.drew or move is None:
            # A drawn tile that was played leaves the hand as it was.
            kept = turn.drew if move is None else turn.drew - 1
            for number in range(numbers):
                may_show[seat, number] += kept
                may_double[seat, number] += kept
            for number in turn.wanted:
                may_show[seat, number] = 0
                may_double[seat, number] = 0
            continue
        # Newer tiles may show all that older ones may, so the play is put down to the oldest tile that it can be.
        age = max(min(may_show[seat, move.covers], may_show[seat, move.leaves]), 1)
        for number in range(numbers):
            may_show[seat, number] -= may_show[seat, number] >= age
            may_double[seat, number] -= may_double[seat, number] >= age
        declined = len(turn.wanted) > 1 and not move.tile.is_double
        for number in turn.wanted:
            lightest[seat, number] = min(lightest[seat, number], move.points)
            may_double[seat, number] *= not declined
    return Evidence(may_show, may_double, lightest)


def holding_chances(view: View, may_show: np.ndarray) -> np.ndarray:
    """By seat and number, a rough chance that the seat holds any one unseen tile that shows the number."""
    numbers = view.rules.highest + 1
    chances = np.zeros((view.players, numbers))
    for seat in range(view.players):
        if seat == view.seat:
            continue
        halves, possible = 0, 0
        for number in range(numbers):
            showing = len(view.unseen.showing(number))
            halves += showing
            possible += showing * (may_show[seat, number] + 0.02)
        # The fewer numbers a hand may show, the likelier is each of those.
        scale = view.hand_size(seat) * halves / (possible + 0.001)
        for number in range(numbers):
            chances[seat, number] = scale * (may_show[seat, number] + 0.02)
    for number in range(numbers):
        total = view.yard_size + 0.001
        for seat in range(view.players):
            total += chances[seat, number]
        for seat in range(view.players):
            chances[seat, number] /= total
    return chances


def plausible_counts(view: View, lightest: np.ndarray) -> np.ndarray:
    """By seat and number, the unseen tiles that the seat has never passed over for a lighter one."""
    counts = np.zeros(lightest.shape, np.int64)
    for step in range(1, view.players):
        seat = (view.seat + step) % view.players
        limits, own = lightest[seat], counts[seat]
        for tile in view.unseen:
            plausible = view.points(tile) <= min(limits[tile.high], limits[tile.low])
            own[tile.high] += plausible
            own[tile.low] += plausible & (tile.low != tile.high)
    return counts
