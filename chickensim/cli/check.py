"""`chickensim check`."""

from typing import Any

import click

from chickensim.cli import options


@click.command("check")
@options.bots_argument
@options.table_options
@options.move_timeout_option
@options.isolate_option
@options.mean_move_time_option("a bot", "0.01 with --isolate")
@options.rounds_option(
    None, "Rounds to play against itself, as a league's new entry does.  [default: 100 with --isolate]"
)
@click.option("--position", metavar="TEXT", help="Try only this saved position, from a league's page.")
@options.json_option
def command(bots: tuple[str, ...], settings: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Test bots before a long run.

    Each must load, play legally under every preset and under --rules, play the same compiled and plain, and play
    the same position the same way twice. A failure gives status 1. Not compiling is only a warning.
    With --players, only that table is tried. With --isolate, each is read and tried as a league would an entry.
    """
    from chickensim.rules import parse_settings
    from chickensim.workbench.check import check

    checked = check(bots, set=parse_settings(settings), quiet=as_json, **arguments)
    if as_json:
        options.echo_json(checked.to_dict())
    else:
        click.echo(repr(checked))
    click.get_current_context().exit(0 if checked else 1)
