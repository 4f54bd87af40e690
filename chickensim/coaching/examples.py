"""For a piece of advice, a position from real play in which it changes the bot's move."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from chickensim.bot.position_text import ends_text, foot_text
from chickensim.bot.view import View
from chickensim.coaching.amendment import Amendment
from chickensim.coaching.judge import Case, Choice, Judge
from chickensim.coaching.proof import without
from chickensim.coaching.recorded import choices_in
from chickensim.coaching.tips import Tip, leaves_what_next_lacks
from chickensim.coaching.tryouts import Tryouts
from chickensim.records.position import code_of
from chickensim.records.record import Record
from chickensim.text.wording import tiles_text
from chickensim.tiles import Move

_CANDIDATES, _SIMPLEST = 20, 8
_MOST_DEALS, _DEALS_AT_ONCE = 30, 2
_WORLDS = 500


@dataclass(frozen=True)
class Example:
    """A position from real play in which a piece of advice changes the bot's move.

    Attributes:
        position: Arguments for `chickensim.position` that describe it, apart from the rules and the number of players.
        usual: The move that the bot played without the advice, such as `9-4`.
        better: The move that it plays with the advice.
        text: The position and both moves, on several lines for printing.
    """

    position: dict[str, Any]
    usual: str
    better: str
    text: str


def find_example(tryouts: Tryouts, amendment: Amendment, tip: Tip, judge: Judge | None) -> Example | None:
    """One of the simplest such positions. With a judge, the one of those where the change gains most."""
    found = list(itertools.islice(_changes(tryouts, {}, {tip: amendment[tip]}, tip), _CANDIDATES))
    if not found and len(amendment) > 1:
        found = list(itertools.islice(_changes(tryouts, without(amendment, tip), amendment, tip), _CANDIDATES))
    if not found:
        return None
    found = sorted(found, key=lambda case: _clutter(case.choice.view))[:_SIMPLEST]
    gains = [(each[:, 1] - each[:, 0]).mean() for each in judge.margins(found)] if judge else [0.0]
    case = found[gains.index(max(gains))]
    usual, better = case.moves
    return _example(case.choice.view, usual, better, tip)


def _changes(tryouts: Tryouts, before: Amendment, after: Amendment, tip: Tip) -> Iterator[Case]:
    """The first turn of each round at which the two versions part, on the same deals."""
    players, round_count = tryouts.rules.players, len(tryouts.rules.doubles)
    a_version = players * round_count
    for _ in range(_MOST_DEALS // _DEALS_AT_ONCE):
        batches = tryouts.play([before, after], _DEALS_AT_ONCE, "records", always_amended=True)
        records: list[Record] = [record for batch in batches for record in batch]
        for place in (place for place in range(len(records)) if place // a_version % 2 == 0):
            seat = place // round_count % players
            if case := _parting(records[place], records[place + a_version], seat, tip):
                yield case


def _parting(old: Record, new: Record, seat: int, tip: Tip) -> Case | None:
    if old.turns == new.turns:
        return None
    for turn, view, usual in choices_in(old):
        played = new.turns[turn - 1].played
        if played and code_of(played) != usual._key:
            better = next(move for move in view.moves if move._key == code_of(played))
            # A bot that minds the game's totals may part for another reason.
            if view.seat != seat or tip.weight * (tip.measure(view, better) - tip.measure(view, usual)) <= 0:
                return None
            return Case(Choice.at(view), (usual, better), _WORLDS, (turn,))
    return None


def _clutter(view: View) -> int:
    return 2 * abs(len(view.hand) - 4) + len(view.moves) + len(ends_text(view).split())


def _example(view: View, usual: Move, better: Move, tip: Tip) -> Example:
    sizes = [view.hand_size((view.seat + step) % view.players) for step in range(1, view.players)]
    lacked = view.history[1 - view.players].wanted if tip.measure is leaves_what_next_lacks else ()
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
