"""What a stretch of deals adds up to. All are whole numbers, so the sum is the same however the deals were split."""

import dataclasses
import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chickensim.engine.totals import Observation, PairMoments, win_unit
from chickensim.errors import ChickensimError, InputError, shown
from chickensim.rules import Rules

Counts = NDArray[np.int64]

MEASURES = tuple(Observation.offsets)
PAIR_MOMENTS = tuple(PairMoments.offsets)


def ranked_measure(by: object) -> str:
    """The measure that `--by` names. Raises InputError."""
    if not isinstance(by, str) or by not in ("margin", "wins"):
        raise InputError(f"--by must be 'margin' or 'wins', not {shown(by)}.")
    return by


@dataclass(frozen=True, eq=False)
class Tally:
    """Sums over deals. A deal is one observation of each bot: its total over its seats, in `units`."""

    deals: int
    rounds: int
    blocked: int
    turns: int
    sums: Counts  # [measure, bot]
    squares: Counts  # [measure, bot]
    products: Counts  # [bot, bot], of the measure that the bots are ranked by
    pairs: Counts  # [moment, bot, other]

    @classmethod
    def empty(cls, bots: int) -> "Tally":
        shapes = [(len(MEASURES), bots), (len(MEASURES), bots), (bots, bots), (len(PAIR_MOMENTS), bots, bots)]
        return cls(0, 0, 0, 0, *(np.zeros(shape, np.int64) for shape in shapes))

    def __add__(self, other: "Tally") -> "Tally":
        total = Tally(*(getattr(self, field.name) + getattr(other, field.name) for field in dataclasses.fields(self)))
        if min(total.squares.min(initial=0), total.pairs[-1].min(initial=0)) < 0:
            raise ChickensimError(
                "the run is too long for its 64-bit tallies under these scores. What it saved is sound."
            )
        return total

    @property
    def digest(self) -> str:
        """A short text that tells whether two tallies come from the same play."""
        return hashlib.sha256(repr((self.turns, self.blocked, self.sums.tolist())).encode()).hexdigest()[:16]


def units(rules: Rules) -> dict[str, int]:
    """What to divide one deal's observation by, to get points or margin per round, or a share of games or rounds."""
    seat_rounds = rules.players * len(rules.doubles)
    return {
        "points": seat_rounds,
        "margin": seat_rounds * (rules.players - 1),
        "wins": rules.players * win_unit(rules.players),
        "outs": seat_rounds,
    }


def tally_games(games: NDArray[Any], observed: Counts, pairs: Counts, rules: Rules, by: str) -> Tally:
    """The tally of `engine.totals.Game`s by [deal, game], with their observations by [measure, deal, bot]."""
    ranked = observed[MEASURES.index(by)]
    return Tally(
        deals=len(games),
        rounds=games.size * len(rules.doubles),
        blocked=int(games["blocked"].sum()),
        turns=int(games["turns"].sum()),
        sums=np.einsum("mdb->mb", observed),
        squares=np.einsum("mdb,mdb->mb", observed, observed),
        products=np.einsum("da,db->ab", ranked, ranked),
        pairs=pairs,
    )
