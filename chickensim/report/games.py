"""The games that a file's rounds belong to, and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from chickensim.records.record import Record, game_score, round_index
from chickensim.rules import Rules


@dataclass(frozen=True)
class Game:
    """As much of a game as a file holds in one piece."""

    rules: Rules
    rounds: range  # their numbers in the file, from 1
    played: int  # the rounds that are over, with any that came before these
    score: tuple[int, ...]

    @property
    def is_over(self) -> bool:
        return self.played == len(self.rules.doubles)

    @property
    def leaders(self) -> list[int]:
        return [seat for seat, points in enumerate(self.score) if points == min(self.score)]

    def goes_on_with(self, record: Record) -> bool:
        if self.is_over or record.rules != self.rules:
            return False
        if record.round is None and not any(record.totals):
            return record.double == self.rules.doubles[self.played]
        return record.round in (None, self.played + 1) and record.totals == self.score


def games_in(records: Sequence[Record]) -> list[Game]:
    games: list[Game] = []
    for number, record in enumerate(records, 1):
        if games and (game := games[-1]).goes_on_with(record):
            # The points are added up here, since an old record has no totals.
            score = tuple(total + points for total, points in zip(game.score, record.points, strict=True))
            games[-1] = Game(game.rules, range(game.rounds.start, number + 1), game.played + 1, score)
        else:
            games.append(Game(record.rules, range(number, number + 1), round_index(record) + 1, game_score(record)))
    return games
