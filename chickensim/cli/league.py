"""`chickensim league`."""

from pathlib import Path
from typing import Any

import click

from chickensim.cli import options


@click.command("league")
@click.argument("folder", metavar="DIR")
@click.argument("bots", nargs=-1, metavar="[BOT...]")
@click.option("--roster", metavar="FILE.csv", help="The students, in the columns match, name and alias.")
@click.option("--baseline", multiple=True, metavar="BOT", help="A fixed opponent to grade every entry against.")
@click.option("--rules", metavar="NAME|FILE", help="A preset, or a TOML file.  [default: texas]")
@options.set_option
@options.players_option
@options.rounds_option(None, "Rounds for each pair.  [default: 2500]")
@options.seed_option
@options.jobs_option
@click.option("--remove", multiple=True, metavar="NAME", help="Withdraw an entrant or a baseline.")
@click.option("--retry", multiple=True, metavar="NAME", help="Lift a refusal, and try the entry again as it is.")
@click.option("--isolate/--no-isolate", default=True, show_default=True, help="Keep each bot in a confined process.")
@click.option("--coach/--no-coach", default=True, show_default=True, help="Put advice on each entrant's page.")
@click.option("--move-timeout", type=float, metavar="SECONDS", help="The most that a move may take.  [default: 10]")
@options.mean_move_time_option("an isolated bot or a program", "0.01")
@options.json_option
def command(folder: str, bots: tuple[str, ...], settings: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Keep a standing competition among other people's bots, in the folder DIR.

    A BOT is a file, a program, a folder with one bot and its helpers and data, or a zip file of one entry or of a
    whole class. Each call enters its bots and plays what is missing. It writes index.html and standings.csv for you,
    a page for each entrant in feedback/, and a leaderboard that is safe to publish in public/. A bot that breaks is
    listed with its reason, and the rest play. Later calls take the rules, the roster and the baselines from DIR.
    """
    from chickensim.cli import INTERRUPTED
    from chickensim.cli.terminal import progress_bar
    from chickensim.leagues.api import InterruptedInPlay, league
    from chickensim.leagues.pages import INDEX, PUBLIC
    from chickensim.rules import parse_settings
    from chickensim.text.progress import note
    from chickensim.text.wording import command_text

    try:
        with progress_bar():
            result = league(folder, bots, set=parse_settings(settings), **arguments)
    except InterruptedInPlay:
        note(f"Stopped. To go on:\n  {command_text('league', [folder], *options.as_typed('remove', 'retry'))}")
        raise click.exceptions.Exit(INTERRUPTED) from None
    if as_json:
        options.echo_json(result.to_dict())
    else:
        click.echo(repr(result))
    note(f"Your own page is {Path(folder, INDEX)}, and the one to publish is {Path(folder, PUBLIC, INDEX)}")
