"""`chickensim serve`."""

import json
from typing import Any

import click

from chickensim.cli import options


@click.command("serve")
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@options.table_options
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="0.0.0.0 lets a phone connect.")
@click.option("--port", metavar="N", help="0 picks a free one.  [default: 8469, if it is free]")
@click.option("--browser/--no-browser", default=True, show_default=True, help="Open the table in your browser.")
@click.option("--games", metavar="DIR", help="Where games are saved.  [default: with your applications' data]")
@click.option("--seed", metavar="N", help="Deals the same tiles again.  [default: a secret one]")
@options.move_timeout_option
@options.isolate_option
@options.json_option
def command(settings: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Open a table in the browser: play, practise your mistakes, and ask about a position.

    It offers the shipped bots as opponents, and any that you name. It runs until you press Ctrl-C.
    """
    from chickensim.rules import parse_settings
    from chickensim.server.api import serve

    announce = (lambda url: click.echo(json.dumps({"url": url}))) if as_json else None
    serve(set=parse_settings(settings), on_listening=announce, **arguments)
