"""`chickensim train`."""

from typing import Any

import click

from chickensim.cli import INTERRUPTED, options


@click.command("train")
@click.option("--out", required=True, metavar="FILE.py", help="The bot to write. Its other files go beside it.")
@options.table_options
@click.option("--against", metavar="BOT", help="The field to do well in.  [default: it plays itself]")
@click.option(
    "--start",
    type=click.Choice(["champion", "nothing"], case_sensitive=False),
    default="champion",
    show_default=True,
    help="The weights to begin with.",
)
@click.option("--minutes", type=float, metavar="N", help="How long to train, in all.  [default: 5, without --steps]")
@click.option("--steps", metavar="N", help="Train for so many steps in all, which gives the same bot again.")
@options.seed_option
@options.jobs_option
@options.move_timeout_option
@options.json_option
def command(settings: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Learn a bot for these rules and this table, and compare it with champion on fresh deals.

    The bot gets the best weights that play has proved, which may be the starting ones. Ctrl-C writes the best so far.
    The same command goes on from there, and so does one with more --minutes.
    """
    from chickensim.cli.terminal import progress_bar
    from chickensim.learning.train import train
    from chickensim.rules import parse_settings

    with progress_bar("Training"):
        training = train(set=parse_settings(settings), **arguments)
    if as_json:
        options.echo_json(training.to_dict())
    else:
        click.echo(repr(training))
    if not training.complete:
        click.get_current_context().exit(INTERRUPTED)
