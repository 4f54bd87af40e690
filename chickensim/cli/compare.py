"""`chickensim compare`."""

from typing import Any

import click

from chickensim.cli import options


@click.command("compare")
@click.argument("a")
@click.argument("b")
@options.table_options
@options.against_option
@click.option(
    "--tolerance",
    type=float,
    metavar="LEAD",
    help="A lead that is too small to matter.  [default: 0.1 points a round, or 0.005 of the games]",
)
@options.rounds_option("1M", "The most rounds to play before the verdict is 'undecided'.")
@options.seed_option
@options.jobs_option
@options.by_option
@options.plain_option
@options.move_timeout_option
@options.isolate_option
@options.json_option
def command(settings: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Play until it is clear which of two bots is better, or that they are within the tolerance.

    They meet at one table, or with --against each plays the same deals alone in a field.
    """
    from chickensim.cli.terminal import progress_bar
    from chickensim.rules import parse_settings
    from chickensim.workbench.compare import compare

    with progress_bar():
        comparison = compare(set=parse_settings(settings), **arguments)
    if as_json:
        options.echo_json(comparison.to_dict())
    else:
        click.echo(repr(comparison))
        if comparison.verdict == "undecided":
            click.echo("More --rounds, or a wider --tolerance, would settle it.", err=True)
