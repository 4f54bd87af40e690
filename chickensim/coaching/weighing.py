"""Weighing all the moves of a position: each gets some deals, and only those that may be the best get more."""

from collections.abc import Sequence

import numpy as np

from chickensim.analysis.intervals import Floats
from chickensim.coaching.judge import Case, Choice, Judge
from chickensim.coaching.playouts import MARGIN, WIN

GROUPS = 128
_HEATS = (1, 1, 2, 4)  # the worlds of each, in proportion
_CLEARLY_BEHIND = 2.5  # standard errors
_USUAL_COST = 40  # of a playout. Where one takes longer, there are fewer


def affordable(judge: Judge, choice: Choice, worlds: float, to_the_end: bool = False) -> float:
    """So many worlds, or fewer if their playouts are long."""
    return worlds * min(_USUAL_COST / judge.cost(choice, to_the_end), 1)


class Weighing:
    """The outcomes of a position's moves, which are known by their places in `moves`.

    `choices` holds the one choice, or several that are alike in all that the seat has told. The worlds fall into
    `GROUPS` independent groups, each from one of those. A group counts as one sample, so that the intervals cover how
    the choices differ.
    """

    def __init__(self, choices: Sequence[Choice], branches: tuple[int, ...], to_the_end: bool = False) -> None:
        self.choices, self.moves, self.to_the_end = choices, choices[0].view.moves, to_the_end
        self.contenders = list(range(len(self.moves)))  # best first
        self._branches = branches
        self._heats: list[Floats] = []  # sums by [group, move, figure], with NaN for a move that had dropped out
        self._sizes: list[int] = []  # the worlds in a group

    @property
    def best(self) -> int:
        return self.contenders[0]

    def worlds(self, move: int) -> int:
        return GROUPS * sum(self._sizes[: self._heats_of(move)])

    def losses(self, move: int) -> Floats:
        """By group, how far the move is behind the best, in the worlds that both were tried in."""
        count = self._heats_of(move)
        return self._means(self.best, count)[:, MARGIN] - self._means(move, count)[:, MARGIN]

    def wins(self, move: int) -> Floats:
        """By group, the share of games that are won after the move."""
        return self._means(move, self._heats_of(move))[:, WIN]

    def next_cases(self, size: int) -> list[Case]:
        """The next heat, with so many worlds in a group."""
        moves, worlds = [self.moves[place] for place in self.contenders], size * GROUPS // len(self.choices)
        return [
            Case(choice, moves, worlds, (*self._branches, len(self._heats), index), self.to_the_end)
            for index, choice in enumerate(self.choices)
        ]

    def add(self, outcomes: Sequence[Floats]) -> None:
        """Count the outcomes of `next_cases`, and drop the moves that are now clearly behind."""
        grouped = np.concatenate(outcomes).reshape(GROUPS, -1, len(self.contenders), 2)
        self._heats.append(np.full((GROUPS, len(self.moves), 2), np.nan))
        self._heats[-1][:, self.contenders] = grouped.sum(axis=1)
        self._sizes.append(grouped.shape[1])
        self.contenders.sort(key=lambda move: -self._means(move, len(self._heats))[:, MARGIN].mean())
        losses = {move: self.losses(move) for move in self.contenders}
        self.contenders = [
            move for move, loss in losses.items() if loss.mean() <= _CLEARLY_BEHIND * loss.std(ddof=1) / GROUPS**0.5
        ]

    def _heats_of(self, move: int) -> int:
        return sum(not np.isnan(heat[0, move, MARGIN]) for heat in self._heats)

    def _means(self, move: int, heats: int) -> Floats:
        return np.sum([heat[:, move] for heat in self._heats[:heats]], axis=0) / sum(self._sizes[:heats])


def weigh(judge: Judge, weighings: Sequence[Weighing], most_worlds: int) -> None:
    """Hold the heats. A move that stays close to the best gets about `most_worlds` in all."""
    for share in _HEATS:
        heats = []
        for each in (each for each in weighings if len(each.contenders) > 1):
            worlds = affordable(judge, each.choices[0], most_worlds * share / sum(_HEATS), each.to_the_end)
            heats.append((each, each.next_cases(max(round(worlds / GROUPS), 1))))
        outcomes = judge.outcomes([case for _, cases in heats for case in cases])
        for each, cases in heats:
            each.add([next(outcomes) for _ in cases])
