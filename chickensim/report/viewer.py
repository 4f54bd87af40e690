"""The round viewer: recorded rounds as dominoes on a table, to step through in a browser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from chickensim.records.record import Record
from chickensim.report.scene import scene

_TEMPLATES = Environment(loader=PackageLoader("chickensim.report"), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


@dataclass(frozen=True)
class ShownRound:
    """A round record with a title and the players' names by seat."""

    title: str
    names: Sequence[str]
    record: Record


def viewer_fragment(rounds: Sequence[ShownRound], colours: Mapping[str, str] | None = None) -> Markup:
    """The viewer with its own style and script, for the body of a page. Each round opens at its last turn.

    `colours` gives CSS colours by name; a player without one takes its seat's.
    """
    return Markup(_render("viewer.html.jinja", rounds, colours or {}, open_at_end=True))


def viewer_page(rounds: Sequence[ShownRound]) -> str:
    """A whole page that holds only the viewer. Each round opens at the deal."""
    return _render("viewer-page.html.jinja", rounds, {}, open_at_end=False)


def _render(template: str, rounds: Sequence[ShownRound], colours: Mapping[str, str], *, open_at_end: bool) -> str:
    data = {"rounds": [_round_data(shown, colours) for shown in rounds], "openAtEnd": open_at_end}
    return _TEMPLATES.get_template(template).render(titles=[shown.title for shown in rounds], data=data)


def _round_data(shown: ShownRound, colours: Mapping[str, str]) -> dict[str, Any]:
    return {"names": list(shown.names), "colours": [colours.get(name) for name in shown.names], **scene(shown.record)}
