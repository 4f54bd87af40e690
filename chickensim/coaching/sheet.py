"""`coach --sheet`: one printable page of rules, which a child could follow at the table."""

from typing import Any

from chickensim.coaching.advice import Advice, Coaching
from chickensim.coaching.positions.typed_position import position
from chickensim.coaching.tips import TIPS, tip_named
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.wording import estimate_text

# Each rule's title, and how it is counted. The way that it points is that of its words.
_WORDS = {
    "lays_double": ("Play your doubles", "Add {} if the tile is a double."),
    "toes_held": (
        "Play a double that you can follow",
        "If the tile is a double, add {} for each other tile in your hand that has its number.",
    ),
    "last_guards_spent": (
        "Be ready for a hidden double",
        "Do this for both numbers on the tile. Take away {} if no other tile of yours has it and its double is hidden.",
    ),
    "last_toes_spent": (
        "Keep a friend for your double",
        "Do this for both numbers on the tile. Take away {} if you hold its double, and no other tile to go with that.",
    ),
    "numbers_given_up": (
        "Keep many different numbers",
        "Take away {} for each different number on the tile that is on no other tile of yours.",
    ),
    "followers": (
        "Leave a number that you can follow",
        "Add {} for each other tile in your hand that has the number you leave open.",
    ),
    "shuts_out_double": (
        "Shut out a hidden double",
        "Add {} if you cover the only open end of a number whose double is hidden.",
    ),
    "opens_own_double": (
        "Make room for your double",
        "Add {} if you leave a number that was not open before, and its double is still in your hand.",
    ),
    "starves_double_blank": (
        "Shut out the double blank",
        "While the double blank is hidden, add {0} if you cover a blank, and take away {0} if you leave one open.",
    ),
}
SHEET_TIPS = [tip for tip in TIPS if tip.name in _WORDS and (tip.weight < 0) == ("Take away" in _WORDS[tip.name][1])]


def sheet_page(coaching: Coaching) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    assert coaching.gain
    templates = Environment(loader=PackageLoader("chickensim.coaching"), autoescape=True, undefined=StrictUndefined)
    rules = [
        {
            "name": advice.name,
            "title": _WORDS[advice.name][0],
            "words": _WORDS[advice.name][1].format(abs(advice.weight)),
            "example": advice.example and _example(coaching, advice),
        }
        for advice in coaching.advice
    ]
    return templates.get_template("sheet.html.jinja").render(
        rules=rules, house=coaching.rules, setting=printable(rules_name(coaching.rules)), gain=coaching.gain,
        gain_text=estimate_text(coaching.gain, "+"), bot=printable(coaching.bot), against=printable(coaching.against),
    )  # fmt: skip


def _example(coaching: Coaching, advice: Advice) -> dict[str, Any]:
    """The position, and the whole sheet's count of each of its two moves."""
    assert advice.example
    view = position(**advice.example.position, rules=coaching.rules)
    moves = [
        next(move for move in view.moves if str(move) == text) for text in (advice.example.better, advice.example.usual)
    ]
    counts = []
    for move in moves:
        terms = [each.weight * tip_named(each.name, each.weight).measure(view, move) for each in coaching.advice]
        steps = [(place, term) for place, term in enumerate(terms, 1) if term]
        counts.append({"move": move, "steps": steps, "total": move.points + sum(terms)})
    shown = {number for move in moves for number in (move.covers, move.leaves)}
    return {
        "hand": list(view.hand),
        "ends": advice.example.position["ends"],
        "foot": advice.example.position["foot"],
        "hidden": [str(tile) for tile in view.unseen.doubles if tile.high in shown],
        "counts": counts,
    }
