"""The pages. Each is whole, with its style, its data and its script within it, so the server sends no file."""

import functools

from flask import Response

from chickensim.report.templating import content_policy, script_of, templates_of
from chickensim.report.viewer import TABLE_SCRIPTS, VIEWER_SCRIPT, scoring_text
from chickensim.rules.options import MOST_PLAYERS
from chickensim.text.escaping import printable
from chickensim.text.wording import counted

_TEMPLATES = templates_of("chickensim.server")
_TEMPLATES.filters["text"] = printable
_TEMPLATES.globals |= {"counted": counted, "scoring_text": scoring_text, "most_players": MOST_PLAYERS}

# By page, what it runs after the viewer's drawing and `page.js`.
_SCRIPTS = {
    "home": ("setting.js", "home.js"),
    "play": ("board.js", "ranking.js", "copy.js", "inspector.js", "outcome.js", "play.js"),
    "puzzles": ("board.js", "ranking.js", "puzzles.js"),
    "rounds": ("ranking.js", "copy.js", "inspector.js", "rounds.js"),
    "ask": ("setting.js", "ranking.js", "ask.js"),
    "refusal": (),
}


def page(name: str, data: object = None, **values: object) -> Response:
    """`data` is for the page's script, and `values` are for its template."""
    script = _script(name)
    html = _TEMPLATES.get_template(f"{name}.html.jinja").render(script=script, data=data, **values)
    policy = f"{content_policy(script, VIEWER_SCRIPT)}; connect-src 'self'; form-action 'none'; base-uri 'none'"
    return Response(html.encode(errors="replace"), headers={"Content-Security-Policy": policy}, mimetype="text/html")


@functools.cache
def _script(name: str) -> str:
    return script_of(_TEMPLATES, *TABLE_SCRIPTS, "page.js", *_SCRIPTS[name])
