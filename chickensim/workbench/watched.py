"""Plays the rounds that `watch` shows: in a worker or, under `--plain`, in the user's own process."""

import contextlib
import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass

from chickensim.bot.view import view_of
from chickensim.coaching.differences import Difference
from chickensim.coaching.judge import Choice
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import Table
from chickensim.players.asking import ask, tell_round_over
from chickensim.players.player import Player, playing
from chickensim.players.preparation import players_of
from chickensim.players.supervised_table import supervised_table
from chickensim.records.record import Record
from chickensim.records.tables import record_of
from chickensim.roster.roster import Roster
from chickensim.tiles import Move
from chickensim.workers.logs import unheard


@dataclass(frozen=True)
class Watched:
    record: Record
    choice_count: int
    differences: tuple[Difference, ...]


def watched_round(
    roster: Roster, deal: int, round: int, differs: bool, before_choice: Callable[[Record], None] | None = None
) -> Watched:
    """Play one round of a game. Raises FaultError, which may be for an earlier round of the game."""
    return _game(roster, deal).play_up_to(round, differs, before_choice)


class _WatchedGame:
    """A game that is kept from one round to the next. A new worker makes it anew, and catches up."""

    def __init__(self, roster: Roster, deal: int) -> None:
        self.roster, self.players = roster, players_of(roster)
        for player in self.players:
            player.forget_games()
        self.table = supervised_table(roster)
        self.rounds = rounds(self.table, roster.seed, deal)

    def play_up_to(self, round: int, differs: bool, before_choice: Callable[[Record], None] | None) -> Watched:
        with playing(self.players):
            with unheard():
                while next(self.rounds) < round:
                    self._play_round(differs, None)
            return self._play_round(differs, before_choice)

    def _play_round(self, differs: bool, before_choice: Callable[[Record], None] | None) -> Watched:
        roster, table, players = self.roster, self.table, self.players
        choice_count, differences = 0, []
        for seat in choices(table):
            choice_count += 1
            if before_choice:
                before_choice(record_of(table))
            seated = table.entrants[seat]
            with contextlib.redirect_stdout(sys.stderr):
                other = _ask_aside(roster, table, players, 1 - seated) if differs else None
                move = ask(players[seated], table, roster)
            if other is not None and other != move:
                view = view_of(table, seat)
                first, second = map(view.moves.index, (other, move) if seated else (move, other))
                place = f"Round {table.round + 1} of deal {table.deal + 1}, turn {table.turn_count + 1}"
                differences.append(Difference(place, Choice.at(view), (first, second)))
            answer(table, move._key)
        with contextlib.redirect_stdout(sys.stderr):
            tell_round_over(players, table, roster)
            if differs:
                _tell_the_unseated(roster, table, players)
        return Watched(record_of(table), choice_count, tuple(differences))


def _ask_aside(roster: Roster, table: Table, players: list[Player], index: int) -> Move:
    """What an entrant would play in the place of the seat to move. The seat's random stream is left as it was."""
    seat = table.seat
    seated, position = table.entrants[seat], table.streams[seat].position
    table.entrants[seat] = index
    move = ask(players[index], table, roster)
    table.entrants[seat], table.streams[seat].position = seated, position
    return move


def _tell_the_unseated(roster: Roster, table: Table, players: list[Player]) -> None:
    """Of two bots, the one that is only asked aside at a seat remembers that seat's rounds too."""
    seated = table.entrants[: roster.rules.players]
    table.entrants[: len(seated)] = [1 - entrant for entrant in seated]
    tell_round_over(players, table, roster)
    table.entrants[: len(seated)] = seated


_game = functools.lru_cache(maxsize=1)(_WatchedGame)
