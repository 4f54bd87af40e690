"""The round viewer: recorded rounds as dominoes on a table, to step through in a browser."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from chickensim.coaching.review import Mistake, reason_text
from chickensim.records.reading import parse_move
from chickensim.records.record import Record
from chickensim.report.scene import scene
from chickensim.report.templating import script_of
from chickensim.rules import Rules

_TEMPLATES = Environment(loader=PackageLoader("chickensim.report"), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}

# What it takes to draw a table, for any page that has one.
TABLE_SCRIPTS = tuple(f"viewer-{name}.js" for name in ("text", "dominoes", "camera", "moment", "felt"))
VIEWER_SCRIPT = script_of(_TEMPLATES, *TABLE_SCRIPTS, "viewer.js")


@dataclass(frozen=True)
class ShownRound:
    """A round record with a title and the players' names by seat. `command` shows it in a terminal.

    A phone has room for one hand beside the table. It is that of `own_seat`, or else of the seat that has just moved.
    With `is_readers`, the page speaks to the player in `own_seat` as "you".
    """

    title: str
    names: Sequence[str]
    record: Record
    mistakes: Sequence[Mistake] = ()
    command: str = ""
    own_seat: int | None = None
    is_readers: bool = False


def viewer_fragment(
    rounds: Sequence[ShownRound], colours: Mapping[str, str] | None = None, start: tuple[int, int] = (1, 1)
) -> Markup:
    """The viewer with its own style and script, for the body of a page.

    `colours` gives CSS colours by name; a player without one takes its seat's. The viewer opens before the turn that
    `start` gives as (round, turn), both from 1.
    """
    data = [_round_data(shown, colours or {}) for shown in rounds]
    # The browser remembers the reader's place under this, so another page at the same address starts afresh.
    key = hashlib.sha256(repr(data).encode()).hexdigest()[:16]
    titles = [shown.title for shown in rounds]
    content = {"rounds": data, "key": key, "start": start}
    return rendered("viewer.html.jinja", titles=titles, data=content, script=VIEWER_SCRIPT)


def viewer_page(rounds: Sequence[ShownRound]) -> str:
    """A whole page that holds only the viewer."""
    return whole_page(rounds[0].title if len(rounds) == 1 else "Chicken Foot rounds", viewer_fragment(rounds))


def whole_page(title: str, body: Markup) -> str:
    return str(rendered("viewer-page.html.jinja", title=title, body=body))


def rendered(template: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))


def advice_text(mistake: Mistake) -> str:
    """Such as `Bad: play 9-9, not 9-4.` Where both moves lay the same tile, it names the ends."""
    better, played = parse_move(mistake.better), parse_move(mistake.played)
    choice = f" on the {better[0]}, not on the {played[0]}" if better == played[::-1] else f", not {mistake.played}"
    return f"{mistake.mark.capitalize()}: play {mistake.better}{choice}."


def _round_data(shown: ShownRound, colours: Mapping[str, str]) -> dict[str, Any]:
    return {
        "names": list(shown.names),
        "colours": [colours.get(name) for name in shown.names],
        "scoring": scoring_text(shown.record.rules),
        "marks": [_mark_data(mistake) for mistake in sorted(shown.mistakes, key=lambda mistake: mistake.turn)],
        "command": shown.command,
        "ownSeat": shown.own_seat,
        "reader": shown.own_seat if shown.is_readers else None,
        **scene(shown.record),
    }


def _mark_data(mistake: Mistake) -> dict[str, Any]:
    return {
        "turn": mistake.turn,
        "grade": mistake.mark,
        "better": parse_move(mistake.better),
        "advice": advice_text(mistake),
        "reason": reason_text(mistake),
    }


def scoring_text(rules: Rules) -> str:
    text = f"A tile left in hand scores its pips, and 0-0 scores {rules.double_blank}."
    text += f" Any other blank half scores {rules.blank}." if rules.blank else ""
    return text + (f" Going out on a double costs {rules.out_on_double}." if rules.out_on_double else "")
