"""The figures that come from replayed deals. Arrays and rows are in the order of entry."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chickensim.analysis.habits import HABITS, SOURCES, TILE_KINDS
from chickensim.analysis.intervals import Estimate, Floats
from chickensim.analysis.ratios import Parts, Ratios
from chickensim.analysis.tally import Counts, units
from chickensim.engine.table import NOBODY
from chickensim.rules import Rules

HEAVY_ROUND = 100
PERCENTILES = {"p5": 5, "p25": 25, "median": 50, "p75": 75, "p95": 95, "p99": 99}
ENDINGS = ("out", "blocked")


def with_intervals(estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    """Each as three columns: `name`, `name_low` and `name_high`."""
    return pd.DataFrame({
        name + suffix: values
        for name, estimate in estimates.items()
        for suffix, values in zip(("", "_low", "_high"), estimate, strict=True)
    })  # fmt: skip


class Scores:
    """How rounds and games ended. `games` are by [deal, game], and `rows` by [deal, game, round]."""

    def __init__(self, games: NDArray[Any], rows: NDArray[Any], rules: Rules, bots: int) -> None:
        self.deals, self.rounds = len(games), rows.size
        self._rows, self._rules, self._bots = rows, rules, bots
        self._entrants = games["entrants"][..., : rules.players]
        self._totals = games["totals"][..., : rules.players]
        self._points = rows["points"][..., : rules.players]
        self._blocked = rows["went_out"] == NOBODY

    def round_spread(self) -> pd.DataFrame:
        """Percentiles of each bot's round scores, and as `heavy` the share that reach HEAVY_ROUND."""
        scores = self._by_bot(np.moveaxis(self._points, -1, 2))
        heavy = np.stack([(own.reshape(self.deals, -1) >= HEAVY_ROUND).mean(axis=1) for own in scores], axis=1)
        return _spread(scores).join(with_intervals({"heavy": Ratios(heavy, 1).share()}))

    def game_spread(self) -> pd.DataFrame:
        return _spread(self._by_bot(self._totals))

    def wins_by_heavy_round(self) -> Ratios:
        """The share of games won by a seat with no heavy round, and by one with any. Ties are split."""
        won = self._totals == self._totals.min(axis=-1, keepdims=True)
        heavy = np.asarray((self._points >= HEAVY_ROUND).any(axis=2))
        return self._grouped(heavy, 2, won / won.sum(axis=-1, keepdims=True))

    @functools.cached_property
    def turn_order(self) -> Ratios:
        """Points above the table's mean, for the seat that played first, second and so on."""
        players = self._rules.players
        seats = (self._rows["first"][..., None] + np.arange(players)) % players
        points = np.take_along_axis(self._points, seats, axis=-1).mean(axis=(1, 2))
        return Ratios(points - points.mean(axis=1, keepdims=True), 1)

    def by_turn_order(self) -> pd.DataFrame:
        places = (self._rows["went_out"] - self._rows["first"]) % self._rules.players
        outs = [((places == place) & ~self._blocked).mean(axis=(1, 2)) for place in range(self._rules.players)]
        frame = with_intervals({"effect": self.turn_order.estimate(), "outs": Ratios(np.stack(outs, 1), 1).share()})
        return frame.set_axis(pd.RangeIndex(1, self._rules.players + 1, name="place"))

    @functools.cached_property
    def points_by_opening(self) -> Ratios:
        return self._by_opening(self._points.mean(axis=-1))

    def by_opening(self) -> pd.DataFrame:
        """A row for each double that opened a round."""
        frame = with_intervals({
            "points": self.points_by_opening.estimate(),
            "blocked": self._by_opening(self._blocked).share(),
            "turns": self._by_opening(self._rows["turns"]).estimate(),
        })  # fmt: skip
        frame.insert(0, "rounds", self.points_by_opening.counts)
        return frame[frame["rounds"] > 0].rename_axis("double")

    def by_ending(self) -> pd.DataFrame:
        blocked = self._blocked.mean(axis=(1, 2))
        frame = with_intervals({
            "share": Ratios(np.stack([1 - blocked, blocked], axis=1), 1).share(),
            "turns": self._grouped(self._blocked, 2, self._rows["turns"]).estimate(),
            "points": self._grouped(self._blocked, 2, self._points.mean(axis=-1)).estimate(),
        })  # fmt: skip
        return frame.set_axis(pd.Index(ENDINGS, name="ending"))

    def lengths(self) -> pd.DataFrame:
        """How many rounds lasted each number of turns, by how they ended."""
        turns = self._rows["turns"]
        size = turns.max() + 1
        counts = [np.bincount(turns[rounds], minlength=size) for rounds in (~self._blocked, self._blocked)]
        return pd.DataFrame(dict(zip(ENDINGS, counts, strict=True))).rename_axis("turns").iloc[turns.min() :]

    def _by_bot(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        """Each bot's values, in the order of the deals, from values by [deal, game, seat, ...]."""
        return [values[self._entrants == bot].ravel() for bot in range(self._bots)]

    def _by_opening(self, values: NDArray[Any]) -> Ratios:
        return self._grouped(self._rows["double"], self._rules.highest + 1, values)

    def _grouped(self, groups: NDArray[Any], count: int, values: NDArray[Any]) -> Ratios:
        """The mean of the values in each group. The first axis of both is the deal."""
        cells = (groups.reshape(self.deals, -1) + count * np.arange(self.deals)[:, None]).ravel()
        sums, sizes = (np.bincount(cells, weights, self.deals * count) for weights in (values.ravel(), None))
        return Ratios(sums.reshape(-1, count), sizes.reshape(-1, count))


def _spread(scores: list[NDArray[Any]]) -> pd.DataFrame:
    levels = [*PERCENTILES.values(), 100]
    rows = [np.percentile(own, levels, method="inverted_cdf") for own in scores]
    return pd.DataFrame(np.array(rows, dtype=np.int64), columns=[*PERCENTILES, "worst"])


@dataclass(frozen=True)
class Play:
    """What `counting` found, by [deal, bot, source or habit], and each bot's mean points over the whole run."""

    points: Counts
    chances: Counts
    taken: Counts
    rules: Rules
    run_means: Floats
    run_deals: int

    @property
    def deals(self) -> int:
        return len(self.points)

    @functools.cached_property
    def habits(self) -> dict[str, Ratios]:
        return {name: Ratios(self.taken[..., index], self.chances[..., index]) for index, name in enumerate(HABITS)}

    @functools.cached_property
    def by_tile(self) -> dict[str, Parts]:
        """Each bot's points by the kind of tile, for the kinds that score under these rules."""
        free = [option for option in ("double_blank", "out_on_double") if not getattr(self.rules, option)]
        return {kind: self._part(str.startswith, kind) for kind in (*TILE_KINDS, "out_on_double") if kind not in free}

    def style(self) -> pd.DataFrame:
        return with_intervals({name: ratios.share() for name, ratios in self.habits.items()})

    def sources(self) -> pd.DataFrame:
        """Three ways to split `points`: by tile, by ending, and by both. `out_on_double` counts towards `out`."""
        parts = dict(self.by_tile)
        parts["out"] = self._part(lambda source, ending: not source.endswith(ending), "blocked")
        parts["blocked"] = self._part(str.endswith, "blocked")
        parts |= {
            source: self._part(str.__eq__, source) for source in SOURCES[:-1] if source.startswith(tuple(self.by_tile))
        }
        frame = with_intervals({name: part.estimate() for name, part in parts.items()})
        frame.insert(0, "points", self.run_means)
        return frame

    def _part(self, belongs: Callable[[str, str], bool], name: str) -> Parts:
        per_round = self.points / units(self.rules)["points"]
        part = per_round[..., [belongs(source, name) for source in SOURCES]].sum(axis=-1)
        return Parts(part, per_round.sum(axis=-1), self.run_means, self.run_deals)
