"""Estimates of what the other hands hold, from the draws, passes and plays of the round so far."""

from typing import NamedTuple

import numpy as np

from chickensim import TileSet, View

# A row has room for every number of the largest set, and holds its counts as floats, which need no check for overflow.
# A loop over such a row, with no branch in it, compiles to a few vector instructions.
_ROW = 24
_ZERO, _ONE = np.float32(0), np.float32(1)


class Evidence(NamedTuple):
    """Bounds on the other hands, by seat and then by number. The viewer's own mean nothing."""

    may_show: np.ndarray  # how many of the seat's tiles may show the number, given the times that it had to draw
    may_double: np.ndarray  # the same, but only those drawn since it last let a chance to lay that double go by
    plausible: list[TileSet]  # the unseen tiles that it has never passed over for a lighter one


def read_history(view: View) -> Evidence:
    """The bounds that the round's turns put on the other hands."""
    bounds, plausible = np.full((view.players, 2, _ROW), np.float32(view.rules.hand)), [view.unseen] * view.players
    for turn in view.history:
        seat, wanted = turn.seat, turn.wanted
        if seat == view.seat:
            continue
        may_show, may_double = bounds[seat, 0], bounds[seat, 1]
        if (turn.drew > 0) | turn.passed:
            # A drawn tile that was played leaves the hand as it was.
            kept = np.float32(turn.drew - (not turn.passed))
            for number in range(_ROW):
                shown, doubles, is_wanted = may_show[number], may_double[number], number in wanted
                may_show[number] = _ZERO if is_wanted else shown + kept
                may_double[number] = _ZERO if is_wanted else doubles + kept
            continue
        move = turn.move
        assert move is not None
        # Newer tiles may show all that older ones may, so the play is put down to the oldest tile that it can be.
        age = max(min(may_show[move.covers], may_show[move.leaves]), _ONE)
        declined = (len(wanted) > 1) & (not move.tile.is_double)
        for number in range(_ROW):
            shown, doubles, is_wanted = may_show[number], may_double[number], number in wanted
            may_show[number] = shown - _ONE if shown >= age else shown
            may_double[number] = _ZERO if is_wanted & declined else doubles - _ONE if doubles >= age else doubles
        plausible[seat] -= turn.fitting & view.heavier(move.tile)
    return Evidence(bounds[:, 0], bounds[:, 1], plausible)


def holding_chances(view: View, may_show: np.ndarray) -> np.ndarray:
    """By seat and number, a rough chance that the seat holds any one unseen tile that shows the number."""
    halves = 2 * len(view.unseen) - len(view.unseen.doubles)
    chances, total = np.empty((view.players, _ROW)), np.empty(_ROW)
    for number in range(_ROW):
        total[number] = view.yard_size + 0.001
    for seat in range(view.players):
        room, scale = may_show[seat], 0.0
        if seat != view.seat:
            possible = 0.0
            for number in range(view.rules.highest + 1):
                possible += len(view.unseen.showing(number)) * (float(room[number]) + 0.02)
            # The fewer numbers a hand may show, the likelier is each of those.
            scale = view.hand_size(seat) * halves / (possible + 0.001)
        # Two loops, since the compiler cannot tell that the two arrays never overlap.
        for number in range(_ROW):
            chances[seat, number] = scale * (float(room[number]) + 0.02)
        for number in range(_ROW):
            total[number] += scale * (float(room[number]) + 0.02)
    return chances / total
