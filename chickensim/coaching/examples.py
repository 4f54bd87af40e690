"""For a piece of advice, a position from real play in which it changes the bot's move."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chickensim.bot.position_text import ends_text, foot_text
from chickensim.bot.view import View
from chickensim.coaching.amendment import Amendment
from chickensim.coaching.judge import Case, Choice, Judge
from chickensim.coaching.paste import Base
from chickensim.coaching.proof import without
from chickensim.coaching.sightings import Sightings
from chickensim.coaching.tips import Tip, leaves_what_next_lacks
from chickensim.text.wording import tiles_text
from chickensim.tiles import Move

_CANDIDATES, _SIMPLEST = 40, 8
_WORLDS = 500


@dataclass(frozen=True)
class Example:
    """A position from real play in which a piece of advice changes the bot's move.

    Attributes:
        position: Arguments for `chickensim.position` that describe it, apart from the rules and the number of players.
        usual: The move that the bot played without the advice, such as `9-4`.
        better: The move that it plays with all the advice.
        text: The position and both moves, on several lines for printing.
    """

    position: dict[str, Any]
    usual: str
    better: str
    text: str


def find_example(
    sightings: Sightings, base: Base, amendment: Amendment, tip: Tip, judge: Judge | None
) -> Example | None:
    """One of the simplest choices that the paste changes, and would not without this tip. A judge picks among them."""
    changes = []
    for choice in sorted(sightings.choices, key=lambda choice: len(choice.measured)):
        counts = sightings.counts(choice, base, amendment)
        better, others = int(counts.argmax()), sightings.counts(choice, base, without(amendment, tip))
        if better and (counts == counts[better]).sum() == 1 and others[0] > others[better]:
            view, moves = choice.position()
            # On a sheet the two sums are shown, so they should be short and stay above zero.
            steps = sum(
                np.count_nonzero(sightings.worth(choice, dict([each]))[[0, better]]) for each in amendment.items()
            )
            clutter = _clutter(view) + base.is_replaced * (8 * steps + 20 * (counts[0] < 0))
            changes.append((clutter, Case(Choice.at(view), (moves[0], moves[better]), _WORLDS, (choice.turn,))))
        if len(changes) == _CANDIDATES:
            break
    if not changes:
        return None
    found = [case for _, case in sorted(changes, key=lambda change: change[0])[: 2 if base.is_replaced else _SIMPLEST]]
    gains = [(each[:, 1] - each[:, 0]).mean() for each in judge.margins(found)] if judge else [0.0]
    case = found[gains.index(max(gains))]
    return _example(case.choice.view, case.moves[0], case.moves[1], amendment)


def _clutter(view: View) -> int:
    return 2 * abs(len(view.hand) - 4) + 3 * len(view.moves) + len(ends_text(view).split())


def _example(view: View, usual: Move, better: Move, amendment: Amendment) -> Example:
    sizes = [view.hand_size((view.seat + step) % view.players) for step in range(1, view.players)]
    minds_lacks = any(tip.measure is leaves_what_next_lacks for tip in amendment)
    lacked: tuple[int, ...] = ()
    if minds_lacks and any(leaves_what_next_lacks(view, move) for move in view.moves):
        lacked = view.history[1 - view.players].wanted
    position = {
        "hand": tiles_text(view.hand),
        "ends": [number for number in range(view.rules.highest + 1) for _ in range(view.ends(number))],
        "foot": view.foot if view.toes_left else None,
        "toes_left": view.toes_left or None,
        "double": view.double,
        "played": tiles_text(view.played),
        "hand_sizes": sizes,
        **({"lacks": {"1": list(lacked)}} if lacked else {}),
    }
    lines = {
        "hand": tiles_text(view.hand),
        "ends": ends_text(view),
        "foot": foot_text(view),
        "unseen doubles": tiles_text(view.unseen.doubles),
        "others hold": ", ".join(map(str, sizes)),
        "next one lacks": tiles_text(lacked) if lacked else "",
        "play": f"{better}, not {usual}",
    }
    text = "\n".join(f"{label:<16}{value}" for label, value in lines.items() if value)
    return Example(position, str(usual), str(better), text)
