"""`Game`: a saved game, read as rounds."""

import functools
from dataclasses import dataclass

import msgspec

from chickensim.coaching.review import Review
from chickensim.errors import InputError
from chickensim.records.reading import parse_record
from chickensim.records.record import Record, game_score
from chickensim.records.unfinished import NextTurn, first_turns, next_turn
from chickensim.store.game_folder import SavedGame

PERSON = 0  # the seat


@dataclass(frozen=True)
class Game:
    name: str
    saved: SavedGame

    @property
    def names(self) -> list[str]:
        """By seat. A bot that has several seats is told apart by their numbers."""
        bots = self.saved.opponents
        return ["You", *(f"{bot} {seat}" if bots.count(bot) > 1 else bot for seat, bot in enumerate(bots, 1))]

    @property
    def rounds(self) -> list[Record]:
        return [_record_from(bytes(each)) for each in self.saved.rounds]

    @property
    def round_number(self) -> int:
        return len(self.saved.rounds)

    @property
    def current(self) -> Record:
        return _record_from(bytes(self.saved.rounds[-1]))

    @property
    def next(self) -> NextTurn | None:
        """None once the current round is over."""
        return next_turn(self.current)

    @property
    def finished_count(self) -> int:
        return self.round_number - (self.next is not None)

    @property
    def finished_rounds(self) -> list[Record]:
        return self.rounds[: self.finished_count]

    @property
    def is_over(self) -> bool:
        return self.finished_count == len(self.current.rules.doubles)

    @property
    def score(self) -> tuple[int, ...]:
        """Each seat's, in the finished rounds."""
        return self.current.totals if self.next else game_score(self.current)

    def before_last_choice(self) -> Record | None:
        """The current round as it stood at the person's latest choice, unless that round is over or has had none."""
        record = self.current
        own_plays = [count for count, turn in enumerate(record.turns) if turn.seat == PERSON and turn.played]
        for count in reversed(own_plays if self.next else ()):
            turn = next_turn(earlier := first_turns(record, count))
            if turn and turn.view:
                return earlier
        return None

    def review(self, number: int) -> Review | None:
        """That of a round, if it has been judged."""
        content = self.saved.reviews.get(number)
        try:
            return None if content is None else msgspec.convert(content, Review)
        except msgspec.ValidationError as error:
            raise InputError(f"the review of round {number} is damaged: {error}.") from None


def as_saved(record: Record) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(record.to_dict()))


@functools.lru_cache(maxsize=512)
def _record_from(content: bytes) -> Record:
    return parse_record(msgspec.json.decode(content))
