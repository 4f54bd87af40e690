"""`chickensim watch`."""

from typing import Any

import click

from chickensim.cli import options


@click.command("watch")
@options.bots_argument
@options.table_options
@options.seed_option
@click.option("--deal", default="1", show_default=True, metavar="D", help="Which of the seed's games, from 1.")
@click.option("--round", default="1", show_default=True, metavar="R", help="Which round of that game, from 1.")
@click.option("--count", metavar="N", help="Rounds to show, game after game.  [default: 1; with --differs, a game's]")
@click.option("--differs", is_flag=True, help="Show only the positions where two bots choose differently.")
@click.option("--top", default="20", show_default=True, metavar="N", help="With --differs: how many, costliest first.")
@click.option("--plain", is_flag=True, help="Run the bots in this process, so that print and breakpoint() work.")
@click.option("--html", metavar="FILE", help="Write the rounds as a page to step through.")
@click.option("--json", "as_json", is_flag=True, help="Print round records, one a line.")
@options.move_timeout_option
@options.isolate_option
def command(
    bots: tuple[str, ...], rules: str, settings: tuple[str, ...], players: int, as_json: bool, **arguments: Any
) -> None:
    """Show a round turn by turn.

    The bots sit in the order given, repeated to fill the table.
    """
    from chickensim.rules import load_rules, parse_settings
    from chickensim.workbench.watch import show_rounds

    table_rules = load_rules(rules, players, parse_settings(settings))
    for _ in show_rounds(bots, table_rules, "json" if as_json else "text", **arguments):
        pass
