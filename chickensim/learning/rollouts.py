"""Episodes in which a policy network makes the learner's choices, played side by side on the compiled engine."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from chickensim.bots._features import MOVE_FEATURES
from chickensim.bots._graph import SEEN_WIDTHS, Graph
from chickensim.bots._network import Weights, hops_in
from chickensim.core.numbering import move_code, tile_index
from chickensim.engine.episodes import ANSWERED, LEARNER_TO_MOVE, TO_BEGIN
from chickensim.learning.features import describe_choice
from chickensim.learning.networks import embed, in_chunks, rate_pairs, without_graph
from chickensim.players.describer import Describer, floats, integers
from chickensim.rl.lanes import Lanes

_embed = in_chunks(embed)


class Choices(NamedTuple):
    """The choices that some lanes are waiting at. The last three have a row for each legal move."""

    lanes: np.ndarray
    seats: np.ndarray
    graphs: Graph
    starts: np.ndarray  # the row of each choice's first move
    played: np.ndarray  # the row of the move to make. It is the best rated, unless the caller writes another here
    halves: np.ndarray
    features: np.ndarray
    ratings: np.ndarray


def graph_rows(lanes: Lanes, widths: tuple[int, int]) -> list[np.dtype]:
    """What a `Describer` needs to know of a function that returns a graph. The lanes must all have one set of tiles."""
    numbers = lanes.most_numbers
    return [floats(widths[0]), floats(numbers, widths[1]), floats(2 * numbers, numbers)]


class Rollouts:
    """Plays one episode in each of its lanes at a time."""

    def __init__(self, lanes: Lanes) -> None:
        rows = [integers(), integers(2), floats(MOVE_FEATURES), *graph_rows(lanes, SEEN_WIDTHS)]
        self.lanes, self._describer = lanes, Describer(describe_choice, lanes.tables, lanes.words, rows)
        self._others = np.array([table.rules.players - 1 for table in lanes.tables])

    def play(self, policy: Weights, rng: np.random.Generator) -> Iterator[Choices]:
        """The next choice of every lane that has one, again and again. The tables wait until the caller goes on."""
        rows = self.lanes.rows
        # Far from any seed that a person would type, so that no measurement meets a deal from training.
        rows["seed"], rows["next_deal"] = rng.integers(2**61, 2**62, len(rows)), rng.integers(2**20, size=len(rows))
        rows["state"] = TO_BEGIN
        self.lanes.play()
        while len(waiting := np.flatnonzero(rows["state"] == LEARNER_TO_MOVE)):
            counts, halves, features, *graphs = self._describer.describe(waiting)
            starts, owners = np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts)
            table, numbers = _embed(policy, *graphs) if hops_in(policy) else without_graph(*graphs[:2])
            ratings = rate_pairs(policy, table, numbers, owners, halves, features, np)
            played = highest_of_each(ratings, starts)
            yield Choices(waiting, rows["seat"][waiting], Graph(*graphs), starts, played, halves, features, ratings)
            covers, leaves = halves[played].T
            codes = move_code(tile_index(np.maximum(covers, leaves), np.minimum(covers, leaves)), covers)
            rows["answer"][waiting], rows["state"][waiting] = codes, ANSWERED
            self.lanes.play()

    def margins(self) -> np.ndarray:
        """By lane and seat, the margins of the episodes that were played last."""
        return self.lanes.rows["margins"] / self._others[:, None]


def highest_of_each(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The index of the first highest value in each run."""
    counts = np.diff(starts, append=len(values))
    highest = np.flatnonzero(values == np.repeat(np.maximum.reduceat(values, starts), counts))
    return highest[np.searchsorted(highest, starts)]
