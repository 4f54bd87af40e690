"""A round record, turned into the small dict that the viewer's script draws."""

import cmath
import math
import re
from collections.abc import Mapping
from typing import Any

from chickensim.errors import InputError
from chickensim.report.layout import TOES, Slot, lay_out

HIGHEST = 18
MOST_ARMS = 8


def scene(record: Mapping[str, Any]) -> dict[str, Any]:
    """The round as plain lists, with tiles as `[high, low]`.

    A slot is `[x, y, heading in degrees, parent slot]`, and exists for an arm or a toe that was never played too.
    A turn is `[seat, tiles drawn]`, followed after a play by `slot, number covered, number left`.
    The record is checked only as far as drawing it needs: whether its play was legal is the engine's business.
    """
    arms, toes = record["rules"]["arms"], record["rules"]["toes"]
    if arms not in range(1, MOST_ARMS + 1) or toes not in TOES:
        raise InputError(f"arms must be 1 to {MOST_ARMS} and toes 1 to {max(TOES)}, not {arms!r} and {toes!r}")
    double, _ = _numbers(f"{record['double']}-{record['double']}")
    dealt = [[_tile(text) for text in hand] for hand in record["hands"]]
    if len(record["points"]) != len(dealt):
        raise InputError(f"it has {len(dealt)} hands but {len(record['points'])} scores")
    if record["end"] not in ("out", "blocked"):
        raise InputError(f"its end must be 'out' or 'blocked', not {record['end']!r}")

    tree = _Tree(double, arms, toes)
    hands = [list(hand) for hand in dealt]
    turns = []
    for count, turn in enumerate(record["turns"], 1):
        seat, drew, move = turn["seat"], [_tile(text) for text in turn["drew"]], turn["played"]
        if seat not in range(len(hands)):
            raise InputError(f"turn {count} is by seat {seat!r}, which has no hand")
        hands[seat] += drew
        if move is None:
            turns.append([seat, drew])
            continue
        covers, leaves = _numbers(move)
        if _tile(move) not in hands[seat]:
            raise InputError(f"turn {count} plays {move}, which seat {seat} does not hold")
        if not tree.wants(covers):
            raise InputError(f"turn {count} plays {move}, but no {covers} can be covered")
        hands[seat].remove(_tile(move))
        turns.append([seat, drew, tree.play(covers, leaves), covers, leaves])

    poses = lay_out(tree.slots, arms, toes)
    return {
        "double": double,
        "hands": dealt,
        "yard": len(record["yard"]),
        "first": record["first"],
        "slots": [
            [round(centre.real, 2), round(centre.imag, 2), round(math.degrees(cmath.phase(heading)), 1), slot.parent]
            for (centre, heading), slot in zip(poses, tree.slots, strict=True)
        ],
        "turns": turns,
        "end": record["end"],
        "points": record["points"],
    }


class _Tree:
    """Which tile covers which. A record leaves that open among equal ends, so the one nearest the middle is taken."""

    def __init__(self, double: int, arms: int, toes: int) -> None:
        self.toes = toes
        self.slots = [Slot(-1, is_double=True)]
        self.ends: dict[int, int] = {}
        self._begin_foot(double, arms)

    def wants(self, number: int) -> bool:
        return number == self.foot if self.owed else number in self.ends.values()

    def play(self, covers: int, leaves: int) -> int:
        """Add the tile, and return its slot."""
        if self.owed:
            index = self.owed.pop(0)
        else:
            parent = min((index for index, number in self.ends.items() if number == covers), key=self._depth)
            del self.ends[parent]
            index = len(self.slots)
            self.slots.append(Slot(parent, is_double=covers == leaves))
        if self.slots[index].is_double:
            self._begin_foot(covers, self.toes)
        else:
            self.ends[index] = leaves
        return index

    def _begin_foot(self, number: int, count: int) -> None:
        first = len(self.slots)
        self.foot = number
        self.owed = list(range(first, first + count))
        self.slots += [Slot(first - 1, is_double=False)] * count

    def _depth(self, index: int) -> int:
        return 1 + self._depth(self.slots[index].parent) if index else 0


def _numbers(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,2})-([0-9]{1,2})", str(text))
    if not match or max(int(match[1]), int(match[2])) > HIGHEST:
        raise InputError(f"{text!r} is not a tile from 0-0 to {HIGHEST}-{HIGHEST}")
    return int(match[1]), int(match[2])


def _tile(text: str) -> list[int]:
    return sorted(_numbers(text), reverse=True)
