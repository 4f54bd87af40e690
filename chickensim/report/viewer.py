"""The round viewer: recorded rounds as dominoes on a table, to step through in a browser."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from chickensim.records.record import Record
from chickensim.report.scene import scene
from chickensim.rules import Rules

_TEMPLATES = Environment(loader=PackageLoader("chickensim.report"), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}

# By turn, from 1: a move's mark, such as `very bad`, and the sentence that goes with it.
Marks = Mapping[int, tuple[str, str]]


@dataclass(frozen=True)
class ShownRound:
    """A round record with a title and the players' names by seat. `command` shows it in a terminal."""

    title: str
    names: Sequence[str]
    record: Record
    marks: Marks = field(default_factory=dict)
    command: str = ""


def viewer_fragment(rounds: Sequence[ShownRound], colours: Mapping[str, str] | None = None) -> Markup:
    """The viewer with its own style and script, for the body of a page.

    `colours` gives CSS colours by name; a player without one takes its seat's.
    """
    return Markup(_render("viewer.html.jinja", rounds, colours or {}))


def viewer_page(rounds: Sequence[ShownRound]) -> str:
    """A whole page that holds only the viewer."""
    return _render("viewer-page.html.jinja", rounds, {})


def _render(template: str, rounds: Sequence[ShownRound], colours: Mapping[str, str]) -> str:
    data = [_round_data(shown, colours) for shown in rounds]
    # The browser remembers the reader's place under this, so another page at the same address starts afresh.
    key = hashlib.sha256(repr(data).encode()).hexdigest()[:16]
    titles = [shown.title for shown in rounds]
    return _TEMPLATES.get_template(template).render(titles=titles, data={"rounds": data, "key": key})


def _round_data(shown: ShownRound, colours: Mapping[str, str]) -> dict[str, Any]:
    return {
        "names": list(shown.names),
        "colours": [colours.get(name) for name in shown.names],
        "scoring": _scoring_text(shown.record.rules),
        "marks": [[turn, *shown.marks[turn]] for turn in sorted(shown.marks)],
        "command": shown.command,
        **scene(shown.record),
    }


def _scoring_text(rules: Rules) -> str:
    text = f"A tile left in hand scores its pips, and 0-0 scores {rules.double_blank}."
    text += f" Any other blank half scores {rules.blank}." if rules.blank else ""
    return text + (f" Going out on a double costs {rules.out_on_double}." if rules.out_on_double else "")
