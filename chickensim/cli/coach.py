"""`chickensim coach`."""

from typing import Any

import click

from chickensim.cli import options


@click.command("coach")
@click.argument("bot")
@options.table_options
@click.option("--against", metavar="BOT", help="The field to do well in.  [default: the bot itself]")
@click.option("--out", metavar="FILE", help="Write a bot that follows the advice. No file is ever overwritten.")
@click.option("--sheet", metavar="FILE.html", help="Write a printable page of rules for a person instead of a bot.")
@options.rounds_option(None, "About how many rounds to play in all.  [default: fewer for a slower bot]")
@options.seed_option
@options.jobs_option
@options.plain_option
@options.move_timeout_option
@options.isolate_option
@options.json_option
def command(settings: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Find the changes that gain a bot most, and measure each by playing it on fresh deals.

    It gives code to add to the bot's file. For a person, `coach heaviest --sheet rules.html` writes a page to print.
    """
    from chickensim.cli.terminal import progress_bar
    from chickensim.coaching.coach import coach
    from chickensim.rules import parse_settings

    with progress_bar("Coaching"):
        coaching = coach(set=parse_settings(settings), **arguments)
    if as_json:
        options.echo_json(coaching.to_dict())
    else:
        click.echo(repr(coaching))
