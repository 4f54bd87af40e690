"""`Record`, a round as plain data: the deal, every turn and the scores."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from chickensim.rules import Rules
from chickensim.text.wording import tiles_text

if TYPE_CHECKING:
    from chickensim.bot.view import View
    from chickensim.tiles import Move

FORMAT = 1
ENDS = ("out", "blocked")
Pair = tuple[int, int]


@dataclass(frozen=True)
class TurnRecord:
    """One turn. `drew` holds (high, low) tiles; `played` is (covers, leaves), or None for a pass."""

    seat: int
    drew: tuple[Pair, ...]
    played: Pair | None


@dataclass(frozen=True)
class Record:
    """A round from the moment its double is on the table. Tiles are (high, low), and `yard` is in drawing order."""

    rules: Rules
    double: int
    hands: tuple[tuple[Pair, ...], ...]
    yard: tuple[Pair, ...]
    first: int
    turns: tuple[TurnRecord, ...]
    end: str
    points: tuple[int, ...]

    def views(self) -> "Iterator[tuple[View, Move]]":
        """For each choice in the round, what its seat could see and the move that it made. The views never change.

        A record holds no game, so every total is 0, and `rounds_left` follows from the opening double.
        """
        # Playing a record back needs this module.
        from chickensim.records.position import views_of

        return views_of(self)

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON holds it."""
        return {
            "format": FORMAT,
            "rules": self.rules.options(),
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
