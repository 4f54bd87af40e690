"""`chickensim dataset`."""

from typing import Any

import click

from chickensim.cli import options


@click.command("dataset")
@options.bots_argument
@click.option("--out", required=True, metavar="FILE.parquet", help="The file to write.")
@options.table_options
@options.against_option
@options.rounds_option("10k", "Rounds to play, rounded up to whole deals.")
@options.seed_option
@options.jobs_option
@options.plain_option
@options.move_timeout_option
@options.isolate_option
@options.json_option
def command(settings: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Play the rounds that tourney would, and write a row for each choice to a Parquet file.

    A row has the observation and the action mask of chickensim.rl, the action, and the seat's margin in that round.
    Ctrl-C keeps the deals that are finished.
    """
    from chickensim.cli.terminal import progress_bar
    from chickensim.learning.dataset import dataset
    from chickensim.rules import parse_settings

    with progress_bar():
        written = dataset(set=parse_settings(settings), **arguments)
    if as_json:
        options.echo_json(written.to_dict())
    else:
        click.echo(repr(written))
