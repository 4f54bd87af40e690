"""`chickensim tune`."""

from typing import Any

import click

from chickensim.cli import INTERRUPTED, options


@click.command("tune")
@click.argument("bot")
@options.table_options
@click.option("--against", metavar="BOT", help="The field to do well in.  [default: the bot as it stands]")
@click.option(
    "--range", "ranges", multiple=True, metavar="NAME=LOW:HIGH", help="Keep a parameter within these. Repeatable."
)
@click.option("--only", multiple=True, metavar="NAME", help="Search this parameter and hold the rest. Repeatable.")
@options.rounds_option(None, "Rounds to play in all.  [default: 1M for each parameter]")
@options.seed_option
@options.jobs_option
@options.by_option
@options.plain_option
@options.move_timeout_option
@options.isolate_option
@options.json_option
def command(settings: tuple[str, ...], ranges: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Search for a bot's best parameters, and measure the find on fresh deals.

    The search starts from the bot's defaults, or from the parameters given: mine.py:loyalty=2
    Ctrl-C ends it with the best so far.
    """
    from chickensim.cli.terminal import progress_bar
    from chickensim.rules import parse_settings
    from chickensim.workbench.search_space import parse_ranges
    from chickensim.workbench.tune import tune

    with progress_bar("Tuning"):
        tuning = tune(set=parse_settings(settings), range=parse_ranges(ranges), **arguments)
    if as_json:
        options.echo_json(tuning.to_dict())
    else:
        click.echo(repr(tuning))
    if not tuning.complete:
        click.get_current_context().exit(INTERRUPTED)
