"""A view as the call of `chickensim.position` that builds it again, for an author to put in a test."""

from typing import Any

from chickensim.bot.position_text import open_ends
from chickensim.bot.view import View
from chickensim.rules.spelling import spelling_of
from chickensim.text.wording import tiles_text


def position_arguments(view: View) -> dict[str, Any]:
    """They give the same view from seat 0, but for its history, of which only what the others lack is kept."""
    rules, spelling = view.rules, spelling_of(view.rules)
    seats = [(view.seat + step) % rules.players for step in range(rules.players)]
    lacks = {step: lacked for step, seat in enumerate(seats) if step and (lacked := _numbers_lacked(view, seat))}
    arguments = {
        "hand": tiles_text(view.hand),
        "ends": open_ends(view),
        **({"foot": view.foot, "toes_left": view.toes_left} if view.toes_left else {}),
        "double": view.double,
        "played": tiles_text(view.played),
        "hand_sizes": [view.hand_size(seat) for seat in seats[1:]],
        "lacks": lacks,
        "totals": [view.total(seat) for seat in seats],
        "rules": spelling.preset,
        "set": spelling.changes,
        "players": rules.players,
    }
    return {name: value for name, value in arguments.items() if value not in ([], {})}


def position_call(view: View) -> str:
    lines = (f"    {name}={value!r},\n" for name, value in position_arguments(view).items())
    return f"chickensim.position(\n{''.join(lines)})"


def _numbers_lacked(view: View, seat: int) -> list[int]:
    """Those that the seat has been unable to play on, since it last kept a tile that it drew."""
    rules, lacked = view.rules, set[int]()
    may_keep = "keep" in (rules.drawn_in_opening, rules.drawn_in_foot, rules.drawn_in_open)
    for turn in (turn for turn in view.history if turn.seat == seat and (turn.drew or turn.passed)):
        if turn.drew > (not turn.passed):
            lacked.clear()
        if not (turn.drew and turn.passed and may_keep):
            lacked.update(turn.wanted)
    return sorted(lacked)
