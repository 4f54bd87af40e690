"""What a cell's deals add up to. All but times are whole numbers, so neither batches nor interruptions change them."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.intervals import Estimate, ratio_interval, share_interval, spread
from chickensim.analysis.tally import MEASURES, Counts, Tally
from chickensim.engine.totals import win_unit
from chickensim.jobs.job import Detail, Job, Played
from chickensim.jobs.move_timer import seconds_a_move
from chickensim.study.measures import MOVE_TIME, Measure

# A measure that the tally lacks is a ratio. Each seat of each game adds to its top and its bottom.
Ratio = tuple[Any, Any]  # both by [deal, game, seat], or what broadcasts to that


def _turns(played: Played, job: Job) -> Ratio:
    return played.details["games"]["turns"][..., None], len(job.rules.doubles)


def _blocked(played: Played, job: Job) -> Ratio:
    return played.details["games"]["blocked"][..., None], len(job.rules.doubles)


def _round_wins(played: Played, job: Job) -> Ratio:
    went_out = played.details["rows"]["went_out"][..., None] == np.arange(job.rules.players)
    points = _round_points(played, job)
    won = np.where(went_out.any(axis=-1, keepdims=True), went_out, points == points.min(axis=-1, keepdims=True))
    return _shared_out(won).sum(axis=2), win_unit(job.rules.players) * len(job.rules.doubles)


def _margin_when_first(played: Played, job: Job) -> Ratio:
    return _margin_where(played.details["rows"]["first"][..., None] == np.arange(job.rules.players), played, job)


def _margin_with_double_blank(played: Played, job: Job) -> Ratio:
    holds = np.array([[(0, 0) in hand for hand in record.hands] for record in played.details["records"]])
    return _margin_where(holds.reshape(*played.details["rows"].shape, -1), played, job)


def _margin_where(chosen: NDArray[np.bool_], played: Played, job: Job) -> Ratio:
    points, players = _round_points(played, job), job.rules.players
    margins = points.sum(axis=-1, keepdims=True) - players * points
    return (margins * chosen).sum(axis=2), chosen.sum(axis=2) * (players - 1)


def _round_points(played: Played, job: Job) -> Counts:
    return played.details["rows"]["points"][..., : job.rules.players].astype(np.int64)


def _shared_out(won: NDArray[np.bool_]) -> Counts:
    return won * (win_unit(won.shape[-1]) // won.sum(axis=-1, keepdims=True))


_RATIOS: dict[str, tuple[Callable[[Played, Job], Ratio], tuple[Detail, ...]]] = {
    "turns": (_turns, ("games",)),
    "blocked": (_blocked, ("games",)),
    "round_wins": (_round_wins, ("games", "rows")),
    "margin_when_first": (_margin_when_first, ("games", "rows")),
    "margin_with_double_blank": (_margin_with_double_blank, ("games", "rows", "records")),
}


def details_for(measures: Iterable[Measure]) -> set[Detail]:
    details: set[Detail] = set()
    for measure in measures:
        if measure.name in _RATIOS:
            details.update(_RATIOS[measure.name][1])
        elif measure.match_games:
            details.add("games")
    return details


@dataclass(frozen=True)
class CellTotals:
    """The sums over a cell's first `tally.deals` deals."""

    tally: Tally
    moments: Mapping[str, Any]  # by measure, as `ratio_interval` takes them: Python's integers, by [moment, bot]
    unfinished: Mapping[str, Any]  # by measure, the totals so far of the match in hand, by [game, seat]

    @classmethod
    def empty(cls, job: Job) -> "CellTotals":
        return cls(Tally.empty(job.schedule.ranked), {}, {})

    def after(self, played: Played, job: Job, measures: Iterable[Measure]) -> "CellTotals":
        moments, unfinished = dict(self.moments), dict(self.unfinished)
        for measure in measures:
            if measure == MOVE_TIME:
                moments[measure.name] = moments.get(measure.name, 0) + played.move_times
            if measure.match_games:
                totals = played.details["games"]["totals"][..., : job.rules.players]
                so_far = unfinished.get(measure.name, 0)
                matches, unfinished[measure.name] = _matches(totals, so_far, played.start, measure.match_games)
                ratio = _shared_out(matches == matches.min(axis=-1, keepdims=True)), win_unit(job.rules.players)
            elif measure.name in _RATIOS:
                ratio = _RATIOS[measure.name][0](played, job)
            else:
                continue
            seats = played.details["games"]["entrants"][: len(ratio[0]), :, : job.rules.players]
            moments[measure.name] = moments.get(measure.name, 0) + _moments(ratio, seats, job.schedule.ranked)
        return CellTotals(self.tally + played.tally, moments, unfinished)

    def estimate(self, measure: Measure, job: Job) -> Estimate:
        """A measure's estimate for each bot. The mean is NaN where the deals held no such round or match."""
        if measure.name in MEASURES:
            return job.standings(self.tally).estimate(measure.name)
        moments = self.moments[measure.name]
        if measure == MOVE_TIME:
            return Estimate(*(1e6 * part for part in seconds_a_move(moments, len(job.entrants))))
        count = int(moments[0, 0])
        if not measure.is_share or not count:
            return ratio_interval(moments)
        _, bottoms, tops, _, _, tops_squared = moments
        variance = spread(count, tops, tops, tops_squared) / (bottoms.astype(float) / count) ** 2
        return share_interval((tops / bottoms).astype(float), variance, count)

    def to_plain(self) -> dict[str, Any]:
        groups = {"tally": dataclasses.asdict(self.tally), "moments": self.moments, "unfinished": self.unfinished}
        return {key: {name: np.asarray(each).tolist() for name, each in group.items()} for key, group in groups.items()}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "CellTotals":
        tally: list[Any] = [np.array(each, np.int64) if np.ndim(each) else each for each in plain["tally"].values()]
        moments = {name: np.array(each, object) for name, each in plain["moments"].items()}
        unfinished = {name: np.array(each, np.int64) for name, each in plain["unfinished"].items()}
        return cls(Tally(*tally), moments, unfinished)


def _matches(totals: NDArray[Any], so_far: Any, first_deal: int, games: int) -> tuple[Counts, Counts]:
    """The totals of each match that these deals finish, and of the one that they leave in hand."""
    running = so_far + np.cumsum(totals, axis=0, dtype=np.int64)
    at_ends = running[(games - 1 - first_deal) % games :: games]
    return np.diff(at_ends, axis=0, prepend=0), running[-1] - (at_ends[-1] if len(at_ends) else 0)


def _moments(ratio: Ratio, seats: NDArray[Any], bots: int) -> Any:
    # The field, if there is one, comes after the last bot, and is left out.
    cells = (seats + (bots + 1) * np.arange(len(seats))[:, None, None]).ravel()
    tops, bottoms = (
        np.bincount(cells, np.broadcast_to(side, seats.shape).ravel(), len(seats) * (bots + 1))
        .reshape(-1, bots + 1)[:, :bots]
        .astype(np.int64)
        .astype(object)
        for side in ratio
    )
    factors = [bottoms > 0, bottoms, tops, bottoms * bottoms, bottoms * tops, tops * tops]
    return np.array([factor.sum(axis=0).tolist() for factor in factors], object)
