"""Search guided by networks: try the champion's likeliest moves in imagined worlds, and solve the endgame exactly.

It weighs two pictures of the others by how they have played in this round. Greedy ones hold no heavier tile than
those that they played, and will go on playing like `heaviest`. Skilled ones chose as `champion` does, and will again.
"""

import math
from pathlib import Path

import numpy as np

from chickensim import Move, View
from chickensim.bots import champion, heaviest
from chickensim.bots._dense import load_weights
from chickensim.bots._graph import unit_of
from chickensim.bots._network import network_of, weights_under
from chickensim.bots.search._belief import infer_beliefs, sample_likely_world
from chickensim.bots.search._endgame import UNSOLVED, solve
from chickensim.bots.search._greed import chance_of_greed
from chickensim.bots.search._value import play_on, predict_margin

BELIEF = network_of(weights_under(load_weights(Path(__file__).with_name("belief.npz")), "belief"))

MOST_CANDIDATES = 5
HEATS = 4
POSITIONS_PER_WORLD = 1000  # of an endgame
# A candidate drops out before a heat if it trails by this many units, over the heat's number times the opponents.
CUTOFF = 0.3

# These come from regressions on how moves really turned out.
DUEL_DEPTH, CROWD_DEPTH = 6, 1  # the fewest choices that are made before the value network is asked
RATING_WORLDS = 16  # the champion's rating of a move counts for so many worlds


def choose(view: View, worlds: int = 256) -> Move:
    solution = solve(view, POSITIONS_PER_WORLD * worlds)
    if solution != UNSOLVED:
        return view.moves[solution]

    greed, beliefs, unit = chance_of_greed(view), infer_beliefs(BELIEF, view), unit_of(view)
    totals, counted = champion.ratings_of(view).astype(np.float64) * (RATING_WORLDS * unit), RATING_WORLDS
    candidates = sorted(range(len(totals)), key=lambda place: -totals[place])[:MOST_CANDIDATES]
    for heat in range(1, HEATS + 1):
        least = totals[candidates[0]] - counted * unit * CUTOFF / (heat * (view.players - 1))
        candidates = [place for place in candidates if totals[place] >= least]
        if len(candidates) == 1:
            break
        for _ in range(math.ceil(worlds / HEATS * 2 / view.players)):
            # Greed is squared, since to take skilled players for greedy costs more than the reverse.
            try_in_a_world(view, candidates, view.random() < greed * greed, beliefs, totals)
            counted += 1
        candidates = sorted(candidates, key=lambda place: -totals[place])
    return view.moves[candidates[0]]


def try_in_a_world(
    view: View, candidates: list[int], are_greedy: bool, beliefs: np.ndarray, totals: np.ndarray
) -> None:
    """Add to each candidate's total its margin in one imagined world. Candidates are places in `view.moves`."""
    world, me = view.sample(greedy=True) if are_greedy else sample_likely_world(beliefs, view), view.seat

    def choose_for(view: View) -> Move:
        return heaviest.choose(view) if are_greedy and view.seat != me else champion.choose(view)

    for place in candidates:
        future = world.copy()
        future.play(view.moves[place])
        play_on(future, me, choose_for, DUEL_DEPTH if view.players == 2 else CROWD_DEPTH)
        totals[place] += predict_margin(future, me, are_greedy)
