"""Search guided by the champion: try its likeliest moves in imagined worlds, and solve the endgame exactly.

It weighs two pictures of the others by how they have played in this round. Greedy ones hold no heavier tile than
those that they played, and will go on playing like `heaviest`. Skilled ones will play like `champion`.
"""

import math
from pathlib import Path

import numpy as np

from chickensim import Move, View, World
from chickensim.bots import champion, heaviest
from chickensim.bots.search._critic import Critic, predict_margin
from chickensim.bots.search._endgame import UNSOLVED, solve
from chickensim.bots.search._exploiter import exploit
from chickensim.bots.search._greed import chance_of_greed

with np.load(Path(__file__).with_name("critic.npz"), allow_pickle=False) as weights:
    CRITIC = Critic(**weights)

MOST_CANDIDATES = 5
HEATS = 4
GREEDY_WORLDS_PER_SKILLED = 12  # they cost that much less
POSITIONS_PER_WORLD = 500  # of an endgame


def choose(view: View, worlds: int = 128) -> Move:
    solution = solve(view, POSITIONS_PER_WORLD * worlds)
    if solution != UNSOLVED:
        return view.moves[solution]

    # These turn ratings and imagined margins into points. They come from regressions on how moves really turned out.
    greed = round(8 * chance_of_greed(view)) / 8
    for_rating = greed * 0.15 / (view.players - 1) + (1 - greed) * 0.18
    for_greedy, for_skilled = greed * 0.65, (1 - greed) * 0.58

    ratings = champion.ratings_of(view)
    scores = [for_rating * float(rating) for rating in ratings]
    candidates = sorted(range(len(scores)), key=lambda place: -scores[place])[:MOST_CANDIDATES]
    # A larger set has longer rounds, and gets fewer worlds for the same work.
    in_a_heat = worlds / HEATS * min(1.0, 55 / view.rules.tile_count) ** 2
    greedy, skilled = np.zeros(len(scores)), np.zeros(len(scores))
    for heat in range(1, HEATS + 1):
        lead = 1.2 if heat == 1 else 2.2 / heat
        candidates = [place for place in candidates if scores[place] > scores[candidates[0]] - lead]
        if len(candidates) == 1:
            break
        greedy += try_moves(view, candidates, math.ceil(in_a_heat * greed * GREEDY_WORLDS_PER_SKILLED), True)
        skilled += try_moves(view, candidates, math.ceil(in_a_heat * (1 - greed)), False)
        for place in candidates:
            imagined = (for_greedy * greedy[place] + for_skilled * skilled[place]) / heat
            scores[place] = for_rating * float(ratings[place]) + imagined
        candidates = sorted(candidates, key=lambda place: -scores[place])
    return view.moves[candidates[0]]


def try_moves(view: View, candidates: list[int], worlds: int, greedy: bool) -> np.ndarray:
    """By place in `view.moves`, each candidate's mean margin in the same worlds."""
    margins = np.zeros(len(view.moves))
    for _ in range(worlds):
        world = view.sample(greedy)
        for place in candidates:
            future = world.copy()
            future.play(view.moves[place])
            margins[place] += (among_greedy(future, view.seat) if greedy else among_skilled(future, view.seat)) / worlds
    return margins


def among_greedy(world: World, me: int) -> float:
    world.play_out(lambda view: exploit(view) if view.seat == me else heaviest.choose(view))
    return world.margin(me)


def among_skilled(world: World, me: int) -> float:
    """The champion is slow, so after a few of my choices the critic judges the rest."""
    my_choices = max(8 // world.view(me).players, 2)
    while not world.over:
        my_choices -= world.seat == me
        if my_choices == 0:
            return predict_margin(CRITIC, world)
        world.play(champion.choose(world.view(world.seat)))
    return world.margin(me)
