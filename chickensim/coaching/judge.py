"""The judge: what each move is worth to a seat, going only by what that seat can see."""

import collections
import functools
import itertools
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chickensim.analysis.intervals import Floats
from chickensim.bot.view import View, view_of
from chickensim.bots._network import read_policy
from chickensim.coaching.playouts import MARGIN, PlayoutRequest, is_solvable, outcomes_for, prepare_playouts
from chickensim.engine.stream import derive
from chickensim.engine.table import MOST_TURNS, table_from, used_bytes
from chickensim.errors import InputError, shown
from chickensim.rules import Rules
from chickensim.text.progress import display
from chickensim.tiles import Move
from chickensim.workers.pool import Pool

JudgeName = str | os.PathLike[str]

# With two players and no yard, hands of so many tiles in all are solved: at the choice itself, and in a playout.
MOST_TILES_SOLVED, _TILES_SOLVED_IN_PLAYOUTS = 14, 8
_DEPTH = 6  # choices before the value network is asked
_DUEL_COST, _VALUE_COST = 3, 4  # of a choice and of a prediction, in choices at a larger table
_COST_OF_A_TASK = 100_000


@dataclass(frozen=True)
class Choice:
    """A copy of a table at which a seat is to choose. It can be sent to another process."""

    rules: Rules
    seat: int
    is_exact: bool  # whether the judge can solve it
    tiles_to_play: int
    table: bytes

    @classmethod
    def at(cls, view: View) -> "Choice":
        is_exact = is_solvable(view, MOST_TILES_SOLVED)
        return cls(view.rules, view.seat, is_exact, len(view.hand | view.unseen), used_bytes(view._table))

    @property
    def view(self) -> View:
        return view_of(table_from(self.table, self.rules), self.seat)


@dataclass(frozen=True)
class Case:
    """Some moves to try at a choice. Cases with different `branches` are tried in unrelated worlds."""

    choice: Choice
    moves: Sequence[Move]
    worlds: int
    branches: tuple[int, ...]
    to_the_end: bool = False  # whether each playout must tell who wins the game


def weights_of_judge(judge: JudgeName) -> str:
    """For `--judge`, the file of a trained bot's weights. It is empty for `champion`."""
    if not isinstance(judge, str | os.PathLike) or "\0" in os.fspath(judge):
        raise InputError(f"--judge takes the file of a bot from `chickensim train`, not {shown(judge)}.")
    if judge == "champion":
        return ""
    weights = Path(os.path.splitext(os.path.expanduser(judge))[0] + ".npz")  # noqa: PTH111, PTH122
    if not os.path.isfile(weights):  # noqa: PTH113
        raise InputError(f"--judge takes champion, or a bot from `chickensim train`. There are no weights {weights}.")
    read_policy(weights)
    return str(weights.resolve())


def is_familiar(rules: Rules) -> bool:
    """Whether the value network has learned mostly under rules like these."""
    usual = (
        rules.toes,
        rules.blank,
        rules.out_on_double,
        rules.draw,
        rules.drawn_in_open,
        rules.dead_foot,
        rules.blocked,
    )
    is_in_range = 6 <= rules.highest <= 12 and rules.players <= 8 and rules.double_blank <= 50 and rules.reserve <= 2
    return is_in_range and usual == (3, 0, 0, "one", "play", "drain", "all-stuck")


class Judge:
    """Every move of a case is played out in the same imagined deals, so that their luck favours none of them.

    `weights` comes from `weights_of_judge`.
    """

    def __init__(self, pool: Pool, seed: int, weights: str = "") -> None:
        self._pool, self._seed, self._weights = pool, seed, weights
        self._preparing: dict[Rules, Future[None]] = {}

    def get_ready(self, rules: Rules) -> Future[None]:
        """Have a worker compile what it needs, without waiting for that."""
        earlier = self._preparing.get(rules)
        if earlier is None or (earlier.done() and earlier.exception()):
            self._preparing[rules] = self._pool.submit(prepare_playouts, None, self._weights, rules)
        return self._preparing[rules]

    def cost(self, choice: Choice, to_the_end: bool = False) -> float:
        """Roughly, the microseconds that a playout takes."""
        choices = min(self._depth(choice, to_the_end), choice.tiles_to_play / 2)
        return (
            (choices * (_DUEL_COST if choice.rules.players == 2 else 1) + _VALUE_COST) * (choice.rules.highest + 1) / 7
        )

    def margins(self, cases: Sequence[Case]) -> Iterator[Floats]:
        """For each case, the seat's margin in the round by [world, move]."""
        for done, outcomes in enumerate(self.outcomes(cases), 1):
            display().progress(done / len(cases))
            yield outcomes[..., MARGIN]

    def outcomes(self, cases: Sequence[Case]) -> Iterator[Floats]:
        """For each case, by [world, move], the seat's `MARGIN` in the round and its share of a `WIN` of the game."""
        tasks, answered = self._tasks(cases), iter(cases)
        running: collections.deque[Future[list[Floats]]] = collections.deque()
        while True:
            for requests in itertools.islice(tasks, 3 * self._pool.slots - len(running)):
                running.append(self._pool.submit(outcomes_for, None, self._weights, requests))
            if not running:
                return
            for outcomes, case in zip(running.popleft().result(), answered, strict=False):
                yield np.broadcast_to(outcomes.astype(float), (case.worlds, *outcomes.shape[1:]))

    def _depth(self, choice: Choice, to_the_end: bool) -> int:
        """The value network knows only the champion's play, and only under rules like those that it learned."""
        return MOST_TURNS if to_the_end or self._weights or not is_familiar(choice.rules) else _DEPTH

    def _tasks(self, cases: Sequence[Case]) -> Iterator[list[PlayoutRequest]]:
        requests, cost = [], 0.0
        for case in cases:
            choice = case.choice
            self.get_ready(choice.rules).result()  # or each worker would compile the same
            worlds, solved = (1, MOST_TILES_SOLVED) if choice.is_exact else (case.worlds, _TILES_SOLVED_IN_PLAYOUTS)
            places, depth = tuple(map(choice.view.moves.index, case.moves)), self._depth(choice, case.to_the_end)
            key = functools.reduce(derive, case.branches, self._seed)
            requests.append(PlayoutRequest(choice.rules, choice.table, places, worlds, depth, solved, key))
            cost += case.worlds * len(places) * self.cost(choice, case.to_the_end)
            if cost >= _COST_OF_A_TASK:
                yield requests
                requests, cost = [], 0.0
        if requests:
            yield requests
