"""A round record, turned into the small dict that the viewer's script draws."""

import cmath
import math
from typing import Any

from chickensim.records.position import Position
from chickensim.records.record import Record
from chickensim.report.layout import Slot, lay_out, lay_out_as_played


def scene(record: Record, as_played: bool = False) -> dict[str, Any]:
    """A legal round as plain lists, with tiles as `[high, low]`. With `as_played`, no tile moves as the round grows.

    A slot is `[x, y, heading in degrees, parent slot]`, and exists for an arm or a toe that was never played too.
    A turn is `[seat, tiles drawn]`, followed after a play by `slot, number covered, number left`.
    """
    position, rules = Position(record), record.rules
    tree = _Tree(position.toes_left)
    turns = []
    for turn in record.turns:
        toes_before = position.toes_left
        position.take(turn)
        play = [tree.add(*turn.played, toes_before, position.toes_left), *turn.played] if turn.played else []
        turns.append([turn.seat, [list(tile) for tile in turn.drew], *play])

    if as_played:
        poses = lay_out_as_played(tree.slots, rules.arms, rules.toes, rules.tile_count)
    else:
        poses = lay_out(tree.slots, rules.arms, rules.toes)
    return {
        "double": record.double,
        "hands": [[list(tile) for tile in hand] for hand in record.hands],
        "yard": len(record.yard),
        "first": record.first,
        "slots": [
            [round(centre.real, 2), round(centre.imag, 2), round(math.degrees(cmath.phase(heading)), 1), slot.parent]
            for (centre, heading), slot in zip(poses, tree.slots, strict=True)
        ],
        "turns": turns,
        "end": record.end,
        "points": list(record.points),
        "totals": list(record.totals),
    }


def scene_from_seat(record: Record, seat: int) -> dict[str, Any]:
    """A round that is not over, as one seat sees it. A tile that is face down is None, and there is no `end`."""
    whole = scene(record, as_played=True)

    def as_seen(holder: int, tiles: list[list[int]]) -> list[Any]:
        return tiles if holder == seat else [None] * len(tiles)

    # What may be seen is named, so that a new key stays hidden until it is added here.
    return {key: whole[key] for key in ("double", "yard", "first", "slots", "totals")} | {
        "hands": [as_seen(holder, hand) for holder, hand in enumerate(whole["hands"])],
        "turns": [[holder, as_seen(holder, drew), *play] for holder, drew, *play in whole["turns"]],
    }


class _Tree:
    """Which tile covers which. A record leaves that open among equal ends, so the one nearest the middle is taken."""

    def __init__(self, arms: int) -> None:
        self.slots = [Slot(-1, is_double=True), *[Slot(0, is_double=False)] * arms]
        self._ends: dict[int, int] = {}  # the number that each open slot shows

    def add(self, covers: int, leaves: int, toes_before: int, toes_after: int) -> int:
        """The slot of a tile, given how many tiles a double was owed before and after it."""
        index = len(self.slots) - toes_before
        if not toes_before:
            parent = min((slot for slot, number in self._ends.items() if number == covers), key=self._depth)
            del self._ends[parent]
            self.slots += [Slot(parent, is_double=covers == leaves), *[Slot(index, is_double=False)] * toes_after]
        if covers != leaves:
            self._ends[index] = leaves
        return index

    def _depth(self, index: int) -> int:
        return 1 + self._depth(self.slots[index].parent) if index else 0
