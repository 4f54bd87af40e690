"""`chickensim play`."""

from typing import Any

import click

from chickensim.cli import options


@click.command("play")
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@options.table_options
@options.seed_option
@click.option("--seat", default="0", show_default=True, metavar="N", help="Your seat, from 0.")
@click.option("--game", is_flag=True, help="Play a whole game, not just one round.")
@click.option("--hint", metavar="BOT", help="Take hints from this bot, and not from the judge.")
@options.judge_option
@click.option("--save", metavar="FILE", help="Add each finished round to a file of records.")
@click.option("--review/--no-review", default=True, show_default=True, help="End with a review of your own moves.")
@options.move_timeout_option
@options.isolate_option
def command(bots: tuple[str, ...], settings: tuple[str, ...], **arguments: Any) -> None:
    """Sit at the table yourself.

    The bots take the other seats in the order given, repeated to fill the table. With none, you play kitchen_table.
    """
    from chickensim.rules import parse_settings
    from chickensim.workbench.play import USUAL_OPPONENT, play

    play(bots or USUAL_OPPONENT, set=parse_settings(settings), **arguments)
