from typing import Any

import click

from chickensim.cli import options


@click.command("tourney")
@options.bots_argument
@options.table_options
@options.rounds_option("1M", "Rounds to play, such as 2M or 1e6. Rounded up to keep the schedule fair.")
@options.seed_option
@options.jobs_option
@options.against_option
@options.plain_option
@options.on_fault_option
@options.move_timeout_option
@options.json_option
def command(bots: tuple[str, ...], settings: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Play bots against each other, and rank them.

    A BOT is a file, a folder, a glob or a shipped bot's name, with any parameters: mine.py:loyalty=2,bold=true
    """
    from chickensim.cli.terminal import process_start, terminal_observer
    from chickensim.rules import parse_settings
    from chickensim.running import tourney

    with terminal_observer() as observer:
        result = tourney(bots, set=parse_settings(settings), _observer=observer, _began=process_start(), **arguments)
    if as_json:
        options.echo_json(result.to_dict())
    else:
        click.echo(repr(result))
