"""A dataclass for the settings, and one for each candidate."""

from dataclasses import dataclass

from chickensim import Move


@dataclass(frozen=True)
class Style:
    greed: float = 1.0
    loyalty: float = 2.0


@dataclass
class Candidate:
    move: Move
    score: float


STYLE = Style(loyalty=1.5)


def choose(view):
    candidates = [
        Candidate(move, STYLE.greed * move.points + STYLE.loyalty * len(view.hand.showing(move.leaves)))
        for move in view.moves
    ]
    candidates.sort(key=lambda candidate: candidate.score, reverse=True)
    return candidates[0].move
