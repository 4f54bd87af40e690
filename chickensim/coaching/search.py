"""Searches for the amendment that gains most, one tip at a time. It only nominates: `proof` measures what it finds."""

import math
from collections.abc import Sequence

import numpy as np

from chickensim.coaching.amendment import Amendment
from chickensim.coaching.tips import WEIGHTS
from chickensim.coaching.tryouts import Tryouts

_FINALISTS = 3
_SHRINK = 3
_TIPS_A_SPARE_TRY = 4
# The share of the tips that goes on to the next screening.
_KEPT, _FEWEST_HOPEFULS = 0.75, 12
_FEWEST_DEALS = 10
# A change is taken up if its lead is this many standard errors, and this many points a round.
_CLEAR, _WORTH_SAYING = 1.5, 0.02


def search(tryouts: Tryouts, most_tips: int, rounds: float) -> Amendment:
    """Add the best tip and adjust the weights, until there are `most_tips` or the tries are spent."""
    tryouts.expect(rounds)
    amendment: Amendment = {}
    hopefuls, share = list(tryouts.tips), rounds / most_tips
    for _ in range(most_tips + most_tips // _TIPS_A_SPARE_TRY):
        if len(amendment) == most_tips:
            break
        used = {tip.name for tip in amendment}
        additions: list[Amendment] = [{**amendment, tip: tip.weight} for tip in hopefuls if tip.name not in used]
        ranked, _ = _race(tryouts, amendment, additions, 0.5 * share, _FINALISTS)
        hopefuls = [list(each)[-1] for each in ranked][: max(int(_KEPT * len(ranked)), _FEWEST_HOPEFULS)]
        variants = [
            each for finalist in ranked[:_FINALISTS] for each in (finalist, *_reweighted(finalist, -1, (-2, 2)))
        ]
        longer = _best(tryouts, amendment, variants, 0.3 * share)
        # A small gain is easily missed, so after a failure the next share goes to another look.
        if longer is not amendment:
            neighbours = [each for place in range(len(longer)) for each in _reweighted(longer, place, (-1, 1))]
            amendment = _best(tryouts, longer, neighbours, 0.2 * share)
    return amendment


def _reweighted(amendment: Amendment, place: int, steps: Sequence[int]) -> list[Amendment]:
    tip, weight = list(amendment.items())[place]
    rungs = [WEIGHTS.index(abs(weight)) + step for step in steps]
    return [{**amendment, tip: WEIGHTS[rung] * (1 if weight > 0 else -1)} for rung in rungs if 0 <= rung < len(WEIGHTS)]


def _best(tryouts: Tryouts, holder: Amendment, rivals: list[Amendment], rounds: float) -> Amendment:
    best, is_clear = _race(tryouts, holder, rivals, rounds, 1)
    return best[0] if is_clear else holder


def _race(
    tryouts: Tryouts, holder: Amendment, rivals: list[Amendment], rounds: float, places: int
) -> tuple[list[Amendment], bool]:
    """The rivals, best first, by successive halving to `places`; and whether the first clearly beats the holder."""
    if not rivals:
        return [], False
    heats = max(math.ceil(math.log(len(rivals) / places, _SHRINK) - 0.3), 1)
    leads = np.zeros((0, len(rivals)))
    beaten: list[Amendment] = []
    for _ in range(heats):
        deals = max(tryouts.deals_for(rounds / heats, len(rivals) + 1), _FEWEST_DEALS)
        margins = tryouts.margins([holder, *rivals], deals)
        leads = np.concatenate([leads, margins[:, 1:] - margins[:, :1]])
        order = np.argsort(-leads.mean(axis=0), kind="stable")
        kept, out = np.split(order, [max(math.ceil(len(rivals) / _SHRINK), places)])
        beaten = [rivals[index] for index in out] + beaten
        rivals, leads = [rivals[index] for index in kept], leads[:, kept]
    error = leads[:, 0].std(ddof=1) / math.sqrt(len(leads))
    return rivals + beaten, bool(leads[:, 0].mean() > max(_CLEAR * error, _WORTH_SAYING))
