"""The judge: what each move is worth to a seat, going only by what that seat can see."""

import collections
import ctypes
import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from chickensim.analysis.intervals import Floats
from chickensim.bot.view import View, view_of
from chickensim.coaching.playouts import PlayoutRequest, Scores, prepare_playouts, scores_for
from chickensim.engine.codes import encode_rules
from chickensim.engine.stream import derive
from chickensim.engine.table import Table, TurnEntry
from chickensim.players.audit import as_trusted
from chickensim.players.preparation import prepare_bot
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.roster.shipped import shipped_bots
from chickensim.roster.spec import parse_bot
from chickensim.rules import Rules
from chickensim.text.progress import display
from chickensim.tiles import Move
from chickensim.workers.pool import Pool

MOST_TILES_SOLVED = 14

# How a round is played out: by `tuned`; with no tile hidden, by `tuned` with some moves at random, or perfectly.
Method = Literal["sampled", "open", "exact"]

_EXACT_WORLDS = 4  # all alike, and enough to split in halves
_PLAYOUTS_A_TASK = 40_000
_MOST_QUESTIONS_A_TASK = 50


@dataclass(frozen=True)
class Choice:
    """A copy of a table at which a seat is to choose. It can be sent to another process."""

    rules: Rules
    seat: int
    method: Method
    table: bytes

    @classmethod
    def at(cls, view: View) -> "Choice":
        table, method = view._table, _method(view)
        size = Table.offsets["history"] + table.turn_count * ctypes.sizeof(TurnEntry)
        return cls(view.rules, view.seat, method, ctypes.string_at(ctypes.addressof(table), size))

    @property
    def view(self) -> View:
        table = Table.from_buffer_copy(self.table.ljust(ctypes.sizeof(Table), b"\0"))
        table.rules = encode_rules(self.rules)
        return view_of(table, self.seat)


@dataclass(frozen=True)
class Case:
    """Some moves to try at a choice. Cases with different `branches` are tried in unrelated worlds."""

    choice: Choice
    moves: Sequence[Move]
    worlds: int
    branches: tuple[int, ...]


class Judge:
    """Every move of a case is played out in the same imagined deals, so that their luck favours none of them."""

    def __init__(self, pool: Pool, seed: int) -> None:
        self._pool, self._seed = pool, seed
        self._rosters: dict[tuple[Rules, Method], Roster] = {}
        self._preparing: dict[tuple[Rules, Method], tuple[Future[PreparedBot], Future[None]]] = {}

    def get_ready(self, rules: Rules, method: Method = "sampled") -> None:
        """Have the workers compile what it needs, without waiting for them."""
        if (rules, method) not in self._preparing:
            file = shipped_bots()["tuned"] if method == "sampled" else Path(__file__).with_name("open_hands.py")
            spec = dataclasses.replace(
                parse_bot(file, "the judge"),
                name="the bot that plays rounds out" if method == "sampled" else "the endgame solver",
                settings={"exact": "true"} if method == "exact" else {},
            )
            playouts = self._pool.submit(prepare_playouts, None, rules)
            self._preparing[rules, method] = self._pool.submit(prepare_bot, None, spec, rules, False, False), playouts

    def margins(self, cases: Sequence[Case]) -> Iterator[Floats]:
        """For each case, the seat's margin in the round by [world, move]."""
        for case, scores in zip(cases, self.scores(cases), strict=True):
            yield margins_of(scores, case.choice.seat)

    def scores(self, cases: Sequence[Case]) -> Iterator[Scores]:
        """For each case, every seat's score in the round by [world, move, seat]."""
        tasks = self._tasks(cases)
        running: collections.deque[Future[list[Scores]]] = collections.deque()
        answered = 0
        while True:
            for roster, questions in itertools.islice(tasks, 3 * self._pool.slots - len(running)):
                running.append(self._pool.submit(scores_for, roster, questions))
            if not running:
                return
            answers = running.popleft().result()
            answered += len(answers)
            display().progress(answered / len(cases))
            yield from answers

    def _tasks(self, cases: Sequence[Case]) -> Iterator[tuple[Roster, list[PlayoutRequest]]]:
        for (rules, method), alike in itertools.groupby(cases, lambda case: (case.choice.rules, case.choice.method)):
            roster, questions, playouts = self._roster(rules, method), [], 0
            for case in alike:
                worlds = _EXACT_WORLDS if method == "exact" else case.worlds
                key = functools.reduce(derive, case.branches, self._seed)
                questions.append(
                    PlayoutRequest(case.choice.table, tuple(move._key for move in case.moves), worlds, key)
                )
                playouts += worlds * len(case.moves)
                if playouts >= _PLAYOUTS_A_TASK or len(questions) == _MOST_QUESTIONS_A_TASK:
                    yield roster, questions
                    questions, playouts = [], 0
            if questions:
                yield roster, questions

    def _roster(self, rules: Rules, method: Method) -> Roster:
        self.get_ready(rules, method)
        if (rules, method) not in self._rosters:
            bot, playouts = self._preparing[rules, method]
            playouts.result()
            self._rosters[rules, method] = Roster(rules, self._seed, (as_trusted(bot.result()),))
        return self._rosters[rules, method]


def margins_of(scores: Scores, seat: int) -> Floats:
    """The other seats' mean score less this seat's, by [world, move]."""
    players = scores.shape[-1]
    return (scores.sum(axis=-1) - players * scores[..., seat]) / (players - 1)


def _method(view: View) -> Method:
    if view.players > 2 or view.yard_size > 0:
        return "sampled"
    return "exact" if len(view.hand) + len(view.unseen) <= MOST_TILES_SOLVED else "open"
