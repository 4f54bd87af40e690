"""Works out from its moves how a bot already weighs them, so that a new tip can be set against its old reasons."""

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from chickensim.coaching.amendment import Base
from chickensim.coaching.budget import CHOICES_A_TILE
from chickensim.coaching.recorded import choices_in
from chickensim.coaching.still_view import still
from chickensim.coaching.tips import WEIGHTS, Tip, Weights, points_shed
from chickensim.faults.attribution import result_of
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.job import Job, Played
from chickensim.players.preparation import players_of
from chickensim.records.tables import record_of
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.rules import Rules
from chickensim.text.progress import portion
from chickensim.workers.pool import Pool

# A choice, by [move, measure]. The move that was played comes first, and so does the measure of its points.
Choice = NDArray[np.float32]

_MOST_HABITS = 6
_LEAST_EXPLAINED = 0.01  # of all choices, for a habit to be believed
_SIGNED_WEIGHTS = sorted([0, *(sign * weight for weight in WEIGHTS if weight <= 50 for sign in (1, -1))])
# The habits become part of a compiled bot. With a seed of their own, they do not change from one run to the next.
_SEED = 20_260_102


def observe(pool: Pool, bot: PreparedBot, rules: Rules, tips: Sequence[Tip], watched: int) -> Base:
    """What an amendment must know of a bot. Its habits come from about `watched` choices. Raises FaultError."""
    roster = Roster(rules, _SEED, (bot,))
    return Base(bot, _habits(pool, bot, rules, tips, watched), *result_of(pool.submit(_form, roster), roster))


def _form(roster: Roster) -> tuple[bool, bool]:
    (player,) = players_of(roster)
    return player.is_class, player.hears_of_rounds


def _habits(pool: Pool, bot: PreparedBot, rules: Rules, tips: Sequence[Tip], watched: int) -> Weights:
    """The few tips that, added to a tile's points, best explain what the bot plays against itself."""
    by_sign = {(tip.name, tip.weight > 0): tip for tip in tips if tip.measure is not points_shed}
    names = list(dict.fromkeys(name for name, _ in by_sign))
    measured = [by_sign.get((name, True)) or by_sign[name, False] for name in names]
    job = Job.of(rules, _SEED, (bot,), None).summarising(functools.partial(_choices_of, measured))
    deals = range(job.deals_for(math.ceil(watched / (CHOICES_A_TILE * rules.tile_count))))
    with portion(0, 0), contextlib.closing(deals_in_order(pool, job, deals)) as batches:
        choices = [choice for played in batches for choice in played.details["tables"]]
    if not (choices and names):
        return {}
    weights = _fit(choices, [[sign for sign in (False, True) if (name, sign) in by_sign] for name in names])
    return {
        by_sign[name, weight > 0]: int(weight) for name, weight in zip(names, weights.tolist(), strict=True) if weight
    }


def _choices_of(tips: Sequence[Tip], job: Job, played: Played) -> list[Choice]:
    measures = [points_shed, *(tip.measure for tip in tips)]
    choices = []
    for table in played.details["tables"]:
        for _, view, chosen in choices_in(record_of(table)):
            seen, moves = still(view), sorted(view.moves, key=chosen.__ne__)
            choices.append(np.array([[measure(seen, move) for measure in measures] for move in moves], np.float32))
    return choices


def _fit(choices: list[Choice], signs: list[list[bool]]) -> NDArray[np.float32]:
    """A weight for each measure but the points, by steepest descent on the choices that are left unexplained."""
    starts = np.cumsum([0, *map(len, choices[:-1])])
    leads = np.concatenate([choice - choice[0] for choice in choices]).T
    price = math.ceil(_LEAST_EXPLAINED * len(choices))

    def costs_of(candidates: NDArray[np.float32]) -> NDArray[np.intp]:
        unexplained = np.maximum.reduceat(leads[0] + candidates @ leads[1:], starts, axis=1) > 0
        return unexplained.sum(axis=1) + price * np.count_nonzero(candidates, axis=1)

    # Only a direction that some tip puts into words.
    lowest, highest = np.array([[-np.inf if False in each else 0, np.inf if True in each else 0] for each in signs]).T
    weights = np.zeros(len(signs), np.float32)
    while True:
        candidates = np.array([weights, *_neighbours(weights.tolist())], np.float32)
        candidates = candidates[((candidates >= lowest) & (candidates <= highest)).all(axis=1)]
        best = costs_of(candidates).argmin()
        if best == 0:
            return weights
        weights = candidates[best]


def _neighbours(weights: list[float]) -> Iterator[list[float]]:
    """Any one weight changed to any value, and any two of the habits moved by a step or two."""
    habits = [place for place, weight in enumerate(weights) if weight]
    for place in range(len(weights)) if len(habits) < _MOST_HABITS else habits:
        yield from ([*weights[:place], weight, *weights[place + 1 :]] for weight in _SIGNED_WEIGHTS)
    for pair, steps in itertools.product(
        itertools.combinations(habits, 2), itertools.product((-2, -1, 1, 2), repeat=2)
    ):
        moved = list(weights)
        for place, step in zip(pair, steps, strict=True):
            rung = _SIGNED_WEIGHTS.index(int(weights[place])) + step
            moved[place] = _SIGNED_WEIGHTS[min(max(rung, 0), len(_SIGNED_WEIGHTS) - 1)]
        yield moved
