"""Weights from a JSON file."""

import json
from pathlib import Path

WEIGHTS = json.loads((Path(__file__).parent / "weights.json").read_text())


def choose(view):
    def score(move):
        liking = WEIGHTS["numbers"][move.covers] if move.covers < len(WEIGHTS["numbers"]) else 0
        return WEIGHTS["points"] * move.points + WEIGHTS["double"] * move.tile.is_double + liking

    return max(view.moves, key=score)
