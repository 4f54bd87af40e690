"""An opponent model: the chance that the others are greedy, and always play their heaviest tile."""

import math

import numpy as np

from chickensim import TileSet, View

_NEVER = -1

# From a logistic regression on positions in fields of `heaviest` and of the generalist.
_FOR_OPTIONS = 0.63
_FOR_HEAVIER_OPTIONS = -0.87


def chance_of_greed(view: View) -> float:
    """The chance that the others always play their heaviest tile, given their plays in this round.

    A play speaks for greed if the seat probably had other options, and against it if some were probably heavier.
    """
    numbers = view.rules.highest + 1
    kept = np.zeros(view.players, np.int64)  # how many drawn tiles each seat has kept
    # By seat and tile, that count when the seat last played a lighter tile although this one would have fitted.
    passed_over = np.full((view.players, numbers, numbers), _NEVER, np.int16)
    hidden = view.unseen
    for turn in view.history:
        if turn.move is not None and turn.seat != view.seat:
            hidden |= view.played & TileSet([turn.move.tile])

    log_odds = 0.0
    for turn in view.history:
        seat, move = turn.seat, turn.move
        if seat == view.seat:
            continue
        if move is None:
            kept[seat] += turn.drew
            continue
        hidden = hidden.without(move.tile)
        if turn.drew:
            kept[seat] += turn.drew - 1
            continue
        if passed_over[seat, move.tile.high, move.tile.low] == kept[seat]:
            return 0.0
        fitting = hidden & turn.fitting
        chance_held = (view.hand_size(seat) + 1) / (len(view.unseen) + view.players)
        log_odds += _FOR_OPTIONS * math.log(1 + chance_held * len(fitting))
        for tile in fitting:
            if view.points(tile) > move.points and passed_over[seat, tile.high, tile.low] != kept[seat]:
                log_odds += _FOR_HEAVIER_OPTIONS * chance_held
                passed_over[seat, tile.high, tile.low] = kept[seat]
    return (1 + math.tanh(log_odds / 2)) / 2
