"""`Record`, a round as plain data: the deal, every turn and the scores."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from chickensim.rules import Rules
from chickensim.text.wording import tiles_text

if TYPE_CHECKING:
    from chickensim.bot.view import View
    from chickensim.tiles import Move

FORMAT = 2
ENDS = ("out", "blocked")
Pair = tuple[int, int]


@dataclass(frozen=True)
class TurnRecord:
    """One turn of a recorded round.

    Attributes:
        seat: The seat whose turn it was.
        drew: The tiles that it drew on this turn, in order, each as `(high, low)`.
        played: Its move as `(covers, leaves)`, or None if it passed.
    """

    seat: int
    drew: tuple[Pair, ...]
    played: Pair | None


@dataclass(frozen=True)
class Record:
    """One round as plain data, from the moment that its opening double is on the table.

    A tile is a pair of numbers, `(high, low)`. Seats are counted from 0.

    Attributes:
        rules: The rules in force, with the number of players.
        double: The number of the opening double, which is in neither `hands` nor `yard`.
        hands: The tiles that each seat starts with, including any that it drew to find the double.
        yard: The remaining tiles, in the order in which they are drawn.
        first: The seat that has the first turn.
        turns: Every turn in order, including the passes.
        end: How the round ended: `"out"` if a seat went out, and otherwise `"blocked"`.
        points: Each seat's score for the round.
        round: Which round of its game this is, counted from 1, or None if that was not recorded.
        totals: Each seat's score in the game before this round. They are all 0 if they were not recorded.
    """

    rules: Rules
    double: int
    hands: tuple[tuple[Pair, ...], ...]
    yard: tuple[Pair, ...]
    first: int
    turns: tuple[TurnRecord, ...]
    end: str
    points: tuple[int, ...]
    round: int | None = None
    totals: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if len(self.totals) == 0:
            object.__setattr__(self, "totals", (0,) * len(self.hands))

    def views(self) -> "Iterator[tuple[View, Move]]":
        """Yield, for each choice in the round, what its seat could see and the move that it made.

        The views do not change as the round goes on, so you may keep them. They show the game's `totals`. If `round` is
        None, their `rounds_left` follows from the opening double.

        Raises:
            InputError: The record is malformed, or has no legal move at one of its choices.
        """
        # Playing a record back needs this module.
        from chickensim.records.position import views_of

        return views_of(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the record in its JSON form."""
        knows_its_game = self.round is not None or any(self.totals)
        return {
            # A record with nothing to say of its game stays at the format that earlier releases read.
            "format": FORMAT if knows_its_game else 1,
            "rules": self.rules.options(),
            **({"round": self.round, "totals": list(self.totals)} if knows_its_game else {}),
            "double": self.double,
            "hands": [_texts(hand) for hand in self.hands],
            "yard": _texts(self.yard),
            "first": self.first,
            "turns": [
                {"seat": turn.seat, "drew": _texts(turn.drew), "played": turn.played and _text(turn.played)}
                for turn in self.turns
            ],
            "end": self.end,
            "points": list(self.points),
        }


def round_index(record: Record) -> int:
    """The round's place in its game, from 0. If that was not recorded, it is the first place that has its double."""
    if record.round is not None:
        return record.round - 1
    doubles = record.rules.doubles
    return doubles.index(record.double) if record.double in doubles else 0


def game_score(record: Record) -> tuple[int, ...]:
    """Each seat's score in the game once this round is over."""
    return tuple(total + points for total, points in zip(record.totals, record.points, strict=True))


def _text(pair: Pair) -> str:
    return f"{pair[0]}-{pair[1]}"


def _texts(pairs: Iterable[Pair]) -> list[str]:
    return [_text(pair) for pair in pairs]


def pairs_text(pairs: Iterable[Pair]) -> str:
    """Tiles or moves as text, such as `6-4 3-0`, or `none`."""
    return tiles_text(_texts(pairs))


def tile_of(move: Pair) -> Pair:
    """The (high, low) tile that a (covers, leaves) move lays."""
    return max(move), min(move)
