"""What a stretch of deals adds up to. All are whole numbers, so the sum is the same however the deals were split."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chickensim.errors import ChickensimError
from chickensim.rules import Rules

Counts = NDArray[np.int64]

MEASURES = ("points", "margin", "wins", "outs")
PAIR_MOMENTS = ("deals", "meetings", "lead", "meetings_squared", "meetings_times_lead", "lead_squared")

WIN = 840  # splits evenly among up to eight tied seats


@dataclass(frozen=True, eq=False)
class Tally:
    """One deal is one observation of each bot: its total over the seats that it held. `units` turns one into a mean."""

    deals: int
    rounds: int
    blocked: int
    turns: int
    sums: Counts  # [measure, bot]
    squares: Counts  # [measure, bot]
    margin_products: Counts  # [bot, bot]
    # [moment, bot, other]. A meeting is a seat of each in one game, and the lead is the other's total minus the bot's.
    pairs: Counts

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


def units(rules: Rules) -> dict[str, int]:
    """What to divide one deal's observation by, to get points or margin per round, or a share of games or rounds."""
    seat_rounds = rules.players * len(rules.doubles)
    return {
        "points": seat_rounds,
        "margin": seat_rounds * (rules.players - 1),
        "wins": rules.players * WIN,
        "outs": seat_rounds,
    }


def observations(games: NDArray[Any], bots: int, players: int) -> Counts:
    """By [measure, deal, bot], from `engine.batch.Game`s by [deal, game]. Entrants past `bots` are left out."""
    # Seats come first, so that NumPy works along long rows.
    totals, outs = (_by_seat(games[name], players) for name in ("totals", "outs"))
    won = totals == totals.min(axis=0)
    by_seat = (totals, totals.sum(axis=0) - players * totals, won * (WIN // won.sum(axis=0)), outs)
    cells = _by_seat(games["entrants"], players) + (bots + 1) * np.arange(len(games))[:, None]
    return np.stack([_add_up(cells, values, (len(games), bots + 1))[:, :bots] for values in by_seat])


def tally_games(games: NDArray[Any], observed: Counts, rules: Rules, with_pairs: bool) -> Tally:
    bots = observed.shape[2]
    margins = observed[MEASURES.index("margin")]
    return Tally(
        deals=len(games),
        rounds=games.size * len(rules.doubles),
        blocked=int(games["blocked"].sum()),
        turns=int(games["turns"].sum()),
        sums=np.einsum("mdb->mb", observed),
        squares=np.einsum("mdb,mdb->mb", observed, observed),
        margin_products=np.einsum("da,db->ab", margins, margins),
        pairs=_pairs(games, bots, rules.players) if with_pairs else Tally.empty(bots).pairs,
    )


def _pairs(games: NDArray[Any], bots: int, players: int) -> Counts:
    totals, entrants = _by_seat(games["totals"], players), _by_seat(games["entrants"], players)
    seats, others = np.triu_indices(players, 1)
    cells = entrants[seats] * bots + entrants[others] + bots * bots * np.arange(len(games))[:, None]
    shape = (len(games), bots, bots)
    meetings, lead = _add_up(cells, None, shape), _add_up(cells, totals[others] - totals[seats], shape)
    meetings, lead = meetings + meetings.transpose(0, 2, 1), lead - lead.transpose(0, 2, 1)
    factors: list[tuple[Counts, ...]] = [
        (np.minimum(meetings, 1),),
        (meetings,),
        (lead,),
        (meetings, meetings),
        (meetings, lead),
        (lead, lead),
    ]
    return np.stack([np.einsum(",".join(["dab"] * len(each)) + "->ab", *each) for each in factors])


def _by_seat(values: NDArray[Any], players: int) -> Counts:
    return np.moveaxis(values[..., :players], -1, 0).astype(np.int64, order="C")


def _add_up(cells: Counts, values: Counts | None, shape: tuple[int, ...]) -> Counts:
    """Exact, though bincount adds floats: one deal's totals stay far below 2**53."""
    sums = np.bincount(cells.ravel(), None if values is None else values.ravel(), int(np.prod(shape)))
    return sums.astype(np.int64).reshape(shape)
