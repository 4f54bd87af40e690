"""Search guided by a network: try its likeliest moves in imagined worlds, and solve the endgame exactly.

It weighs two pictures of the others by how they have played in this round. Greedy ones hold no heavier tile than
those that they played, and will go on playing like `heaviest`. Skilled ones chose as that network does, and will again.
"""

import math
from collections.abc import Callable

import numpy as np

from chickensim import Move, View, World
from chickensim.bots import _generalist, heaviest
from chickensim.bots.search._belief_net import infer_beliefs, sample_likely_world
from chickensim.bots.search._endgame import UNSOLVED, solve
from chickensim.bots.search._exploiter import exploit
from chickensim.bots.search._greed import chance_of_greed
from chickensim.bots.search._pooling import load_pooling
from chickensim.bots.search._value_net import can_predict, predict_margin

BELIEF_NET = load_pooling("belief_net")
DUEL_VALUE_NET = load_pooling("duel_value_net")
CROWD_VALUE_NET = load_pooling("crowd_value_net")

MOST_CANDIDATES = 5
HEATS = 4
GREEDY_WORLDS_PER_SKILLED = 12  # they cost that much less
POSITIONS_PER_WORLD = 500  # of an endgame
DUEL_DEPTH = 5  # choices made before the value net is asked; at a larger table they only add noise
GREED_STEPS = 8  # the chance of greed is rounded to these, so that a remote one costs no worlds

# These turn ratings and imagined margins into points. They come from regressions on how moves really turned out.
RATING_WEIGHT_AMONG_GREEDY = 0.15  # divided by the number of opponents
RATING_WEIGHT_AMONG_SKILLED = 0.08
GREEDY_MARGIN_WEIGHT = 0.65
SKILLED_MARGIN_WEIGHT = 0.72

# A candidate drops out before a heat if it trails the best by this many points.
FIRST_CUTOFF = 1.2
LATER_CUTOFF = 2.2  # divided by the heat's number

# A larger set has longer rounds and a larger table is slower to sample, so beyond these each gets fewer worlds.
USUAL_TILES = 55
USUAL_PLAYERS = 4


def choose(view: View, worlds: int = 128) -> Move:
    solution = solve(view, POSITIONS_PER_WORLD * worlds)
    if solution != UNSOLVED:
        return view.moves[solution]

    greed = round(GREED_STEPS * chance_of_greed(view)) / GREED_STEPS
    for_rating = greed * RATING_WEIGHT_AMONG_GREEDY / (view.players - 1) + (1 - greed) * RATING_WEIGHT_AMONG_SKILLED
    for_greedy, for_skilled = greed * GREEDY_MARGIN_WEIGHT, (1 - greed) * SKILLED_MARGIN_WEIGHT

    ratings = _generalist.ratings_of(view)
    scores = [for_rating * float(rating) for rating in ratings]
    candidates = sorted(range(len(scores)), key=lambda place: -scores[place])[:MOST_CANDIDATES]
    for_set, for_table = min(1.0, USUAL_TILES / view.rules.tile_count) ** 2, min(1.0, USUAL_PLAYERS / view.players)
    in_a_heat = worlds / HEATS * for_set * for_table
    beliefs = infer_beliefs(BELIEF_NET, view) if greed < 1 else np.zeros(0, np.float32)
    greedy, skilled = np.zeros(len(scores)), np.zeros(len(scores))
    for heat in range(1, HEATS + 1):
        cutoff = FIRST_CUTOFF if heat == 1 else LATER_CUTOFF / heat
        candidates = [place for place in candidates if scores[place] > scores[candidates[0]] - cutoff]
        if len(candidates) == 1:
            break
        greedy += try_among_greedy(view, candidates, math.ceil(in_a_heat * greed * GREEDY_WORLDS_PER_SKILLED))
        skilled += try_among_skilled(view, candidates, math.ceil(in_a_heat * (1 - greed)), beliefs)
        for place in candidates:
            imagined = (for_greedy * greedy[place] + for_skilled * skilled[place]) / heat
            scores[place] = for_rating * float(ratings[place]) + imagined
        candidates = sorted(candidates, key=lambda place: -scores[place])
    return view.moves[candidates[0]]


def try_among_greedy(view: View, candidates: list[int], worlds: int) -> np.ndarray:
    """By place in `view.moves`, each candidate's mean margin in common worlds, played out against `heaviest`."""
    margins, me = np.zeros(len(view.moves)), view.seat
    for _ in range(worlds):
        world = view.sample(greedy=True)
        for place in candidates:
            future = world.copy()
            future.play(view.moves[place])
            future.play_out(lambda view: exploit(view) if view.seat == me else heaviest.choose(view))
            margins[place] += future.margin(me) / worlds
    return margins


def try_among_skilled(view: View, candidates: list[int], worlds: int, beliefs: np.ndarray) -> np.ndarray:
    """By place in `view.moves`, each candidate's mean predicted margin in common worlds, drawn by the belief net."""
    margins = np.zeros(len(view.moves))
    for _ in range(worlds):
        world = sample_likely_world(beliefs, view)
        for place in candidates:
            future = world.copy()
            future.play(view.moves[place])
            margins[place] += leaf_margin(future, view.seat, view.players) / worlds
    return margins


def leaf_margin(world: World, me: int, players: int) -> float:
    """My margin in a world in which the generalist plays every seat."""
    return margin_after_choices(world, me, _generalist.choose, DUEL_DEPTH if players == 2 else 0)


def margin_after_choices(world: World, me: int, choose: Callable[[View], Move], depth: int) -> float:
    """My margin as the value net predicts it after at least `depth` more choices, or the real one at the end."""
    players = world.view(me).players
    value_net = DUEL_VALUE_NET if players == 2 else CROWD_VALUE_NET
    while not world.over:
        if depth <= 0 and can_predict(me, world.seat, players):
            return predict_margin(value_net, world, me)
        world.play(choose(world.view(world.seat)))
        depth -= 1
    return world.margin(me)
