"""Search guided by the champion: try its likeliest moves in imagined worlds, and solve the endgame exactly.

It weighs two pictures of the others by how they have played in this round. Greedy ones hold no heavier tile than
those that they played, and will go on playing like `heaviest`. Skilled ones chose as `champion` does, and will again.
"""

import math

import numpy as np

from chickensim import Move, View, World
from chickensim.bots import champion, heaviest
from chickensim.bots.search._endgame import UNSOLVED, solve
from chickensim.bots.search._exploiter import exploit
from chickensim.bots.search._greed import chance_of_greed
from chickensim.bots.search._judge import can_judge, predict_margin
from chickensim.bots.search._pooling import load_pooling
from chickensim.bots.search._reader import read_hands, sample_likely_world

READER, DUEL_JUDGE, CROWD_JUDGE = load_pooling("reader"), load_pooling("duel_judge"), load_pooling("crowd_judge")

MOST_CANDIDATES = 5
HEATS = 4
GREEDY_WORLDS_PER_SKILLED = 12  # they cost that much less
POSITIONS_PER_WORLD = 500  # of an endgame
DUEL_DEPTH = 5  # choices made before the judge is asked; at a larger table they only add noise


def choose(view: View, worlds: int = 128) -> Move:
    solution = solve(view, POSITIONS_PER_WORLD * worlds)
    if solution != UNSOLVED:
        return view.moves[solution]

    # These turn ratings and imagined margins into points. They come from regressions on how moves really turned out.
    greed = round(8 * chance_of_greed(view)) / 8
    for_rating = greed * 0.15 / (view.players - 1) + (1 - greed) * 0.08
    for_greedy, for_skilled = greed * 0.65, (1 - greed) * 0.72

    ratings = champion.ratings_of(view)
    scores = [for_rating * float(rating) for rating in ratings]
    candidates = sorted(range(len(scores)), key=lambda place: -scores[place])[:MOST_CANDIDATES]
    # A larger set has longer rounds and a larger table is slower to sample, so each gets fewer worlds.
    in_a_heat = worlds / HEATS * min(1.0, 55 / view.rules.tile_count) ** 2 * min(1.0, 4 / view.players)
    readings = read_hands(READER, view) if greed < 1 else np.zeros(0, np.float32)
    greedy, skilled = np.zeros(len(scores)), np.zeros(len(scores))
    for heat in range(1, HEATS + 1):
        lead = 1.2 if heat == 1 else 2.2 / heat
        candidates = [place for place in candidates if scores[place] > scores[candidates[0]] - lead]
        if len(candidates) == 1:
            break
        greedy += try_among_greedy(view, candidates, math.ceil(in_a_heat * greed * GREEDY_WORLDS_PER_SKILLED))
        skilled += try_among_skilled(view, candidates, math.ceil(in_a_heat * (1 - greed)), readings)
        for place in candidates:
            imagined = (for_greedy * greedy[place] + for_skilled * skilled[place]) / heat
            scores[place] = for_rating * float(ratings[place]) + imagined
        candidates = sorted(candidates, key=lambda place: -scores[place])
    return view.moves[candidates[0]]


def try_among_greedy(view: View, candidates: list[int], worlds: int) -> np.ndarray:
    """By place in `view.moves`, each candidate's mean margin in the same worlds."""
    margins, me = np.zeros(len(view.moves)), view.seat
    for _ in range(worlds):
        world = view.sample(greedy=True)
        for place in candidates:
            future = world.copy()
            future.play(view.moves[place])
            future.play_out(lambda view: exploit(view) if view.seat == me else heaviest.choose(view))
            margins[place] += future.margin(me) / worlds
    return margins


def try_among_skilled(view: View, candidates: list[int], worlds: int, readings: np.ndarray) -> np.ndarray:
    margins = np.zeros(len(view.moves))
    for _ in range(worlds):
        world = sample_likely_world(readings, view)
        for place in candidates:
            future = world.copy()
            future.play(view.moves[place])
            margins[place] += judged_margin(future, view.seat, view.players) / worlds
    return margins


def judged_margin(world: World, me: int, players: int) -> float:
    judge, depth = (DUEL_JUDGE, DUEL_DEPTH) if players == 2 else (CROWD_JUDGE, 0)
    while not world.over:
        if depth <= 0 and can_judge(me, world.seat, players):
            return predict_margin(judge, world, me)
        world.play(champion.choose(world.view(world.seat)))
        depth -= 1
    return world.margin(me)
