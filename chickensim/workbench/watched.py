"""Plays the rounds that `watch` shows: in a worker or, under `--plain`, in the user's own process."""

import contextlib
import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass

from chickensim.bot.position_text import position_text
from chickensim.bot.view import view_of
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.score import close_round
from chickensim.records.record import Record
from chickensim.records.tables import record_of
from chickensim.roster.player import playing
from chickensim.tournament.batch import players_of
from chickensim.tournament.job import Job
from chickensim.tournament.table import ask, ask_aside, choices, make_move, supervised_table, unheard


@dataclass(frozen=True)
class Difference:
    turn: int
    seat: int
    position: str
    moves: tuple[str, ...]  # by entrant


@dataclass(frozen=True)
class Watched:
    record: Record
    totals: tuple[int, ...]  # the game's, with this round
    choice_count: int
    differences: tuple[Difference, ...]


def watched_round(
    job: Job, deal: int, round: int, differs: bool, before_choice: Callable[[Record], None] | None = None
) -> Watched:
    """Raises FaultError, which may be for an earlier round of the game."""
    return _game(job, deal).play_up_to(round, differs, before_choice)


class _Game:
    """Kept from one round to the next. A worker that has been replaced makes it anew, and catches up."""

    def __init__(self, job: Job, deal: int) -> None:
        self.job, self.players = job, players_of(job)
        self.table = supervised_table(job)
        begin_game(self.table, job.seed, deal)

    def play_up_to(self, round: int, differs: bool, before_choice: Callable[[Record], None] | None) -> Watched:
        with playing(self.players):
            with unheard():
                while self.table.round < round:
                    self._play_round(False, None)
            return self._play_round(differs, before_choice)

    def _play_round(self, differs: bool, before_choice: Callable[[Record], None] | None) -> Watched:
        job, table, players = self.job, self.table, self.players
        deal_round(table)
        choice_count, differences = 0, []
        for seat in choices(table):
            choice_count += 1
            if before_choice:
                before_choice(record_of(table))
            seated = table.entrants[seat]
            with contextlib.redirect_stdout(sys.stderr):
                other = ask_aside(job, table, players, 1 - seated) if differs else None
                move = ask(job, table, players[seated])
            if other is not None and other != move:
                view = view_of(table, seat)
                moves = (str(other), str(move)) if seated else (str(move), str(other))
                differences.append(Difference(len(view.history) + 1, seat, position_text(view), moves))
            make_move(table, move)
        record = record_of(table)
        close_round(table)
        return Watched(record, tuple(table.totals[: job.rules.players]), choice_count, tuple(differences))


_game = functools.lru_cache(maxsize=1)(_Game)
