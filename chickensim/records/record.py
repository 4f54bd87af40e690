"""The record of a round, and its JSON form."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from chickensim.rules import Rules
from chickensim.text.wording import tiles_text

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

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON holds it."""
        return {
            "format": FORMAT,
            "rules": self.rules.options(),
            "double": self.double,
            "hands": [_written(hand) for hand in self.hands],
            "yard": _written(self.yard),
            "first": self.first,
            "turns": [
                {"seat": turn.seat, "drew": _written(turn.drew), "played": turn.played and _write(turn.played)}
                for turn in self.turns
            ],
            "end": self.end,
            "points": list(self.points),
        }


def _write(pair: Pair) -> str:
    return f"{pair[0]}-{pair[1]}"


def _written(tiles: Sequence[Pair]) -> list[str]:
    return [_write(tile) for tile in tiles]


def pairs_text(pairs: Iterable[Pair]) -> str:
    return tiles_text(f"{one}-{other}" for one, other in pairs)


def tile_of(move: Pair) -> Pair:
    return max(move), min(move)
