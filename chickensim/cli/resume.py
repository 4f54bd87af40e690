"""`chickensim resume`."""

import functools
from typing import Any

import click

from chickensim.cli import options
from chickensim.cli.tourney import play_and_print, report_option


@click.command("resume")
@click.argument("run")
@options.rounds_option(None, "A new total of rounds.  [default: the run's own]")
@options.jobs_option
@options.cluster_option
@click.option(
    "--on-fault",
    type=click.Choice(["stop", "drop"], case_sensitive=False),
    help="Stop when a bot breaks, or go on without it.  [default: the run's own]",
)
@click.option(
    "--move-timeout", type=float, metavar="SECONDS", help="The most that a move may take.  [default: the run's own]"
)
@report_option
@options.json_option
def command(run: str, as_json: bool, report: bool, **arguments: Any) -> None:
    """Finish a stopped run, or extend one.

    RUN is its folder. The sources that were saved there play, and the figures are those of an unbroken run.
    """
    from chickensim.tournament.resume import resume

    play_and_print(functools.partial(resume, run, **arguments), as_json, report)
