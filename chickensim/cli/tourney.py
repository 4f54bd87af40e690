"""`chickensim tourney`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from chickensim.cli import options

if TYPE_CHECKING:
    from chickensim.tournament.result import Result

report_option = click.option("--report", is_flag=True, help="Also write the run's report.")


@click.command("tourney")
@options.bots_argument
@options.table_options
@options.rounds_option("1M", "Rounds to play, such as 2M or 1e6. Rounded up to keep the schedule fair.")
@options.seed_option
@options.jobs_option
@options.cluster_option
@options.against_option
@options.by_option
@options.plain_option
@click.option("--out", metavar="DIR", help="Where to save the run.  [default: a new folder under results/runs]")
@click.option("--keep-rounds", is_flag=True, help="Also save a row for each round.")
@options.on_fault_option
@options.move_timeout_option
@options.isolate_option
@report_option
@options.json_option
def command(bots: tuple[str, ...], settings: tuple[str, ...], as_json: bool, report: bool, **arguments: Any) -> None:
    """Play bots against each other, and rank them.

    A BOT is a file, a folder, a glob or a shipped bot's name, with any parameters: mine.py:loyalty=2,bold=true

    An executable file that is not a .py is run as a program, over lines of JSON.
    """
    from chickensim.rules import parse_settings
    from chickensim.store.run_folder import NEW_RUN
    from chickensim.tournament.api import tourney

    arguments |= {"set": parse_settings(settings), "out": NEW_RUN if arguments["out"] is None else arguments["out"]}
    play_and_print(lambda: tourney(bots, **arguments), as_json, report)


def play_and_print(play: Callable[[], "Result"], as_json: bool, report: bool) -> None:
    from chickensim.cli import INTERRUPTED
    from chickensim.cli.terminal import progress_bar
    from chickensim.text.progress import note
    from chickensim.tournament.runner import Interrupted

    try:
        with progress_bar():
            result = play()
    except Interrupted as stop:
        if stop.result:
            _print(stop.result, as_json)
        note(f"Stopped. {stop.advice}{' --report' * report}{' --json' * as_json}")
        raise click.exceptions.Exit(INTERRUPTED) from None
    _print(result, as_json)

    from chickensim.store.run_folder import command_for

    assert result.out
    if report:
        click.echo(f"The report is {result.report()}", err=True)
    else:
        click.echo(f"For charts, and why the winner won: {command_for('report', result.out)}", err=True)


def _print(result: "Result", as_json: bool) -> None:
    if as_json:
        options.echo_json(result.to_dict())
    else:
        click.echo(repr(result))
