"""`chickensim advise`."""

from typing import Any

import click

from chickensim.cli import options


@click.command("advise")
@click.option("--hand", required=True, metavar="TILES", help="Your tiles, such as '9-4 6-4 2-1'.")
@click.option("--ends", default="", metavar="NUMBERS", help="The number of each open end, such as 4,4,9.")
@click.option("--foot", metavar="DOUBLE", help="The double that is still owed tiles, such as 4-4.")
@click.option("--toes-left", metavar="N", help="How many it is owed.")
@click.option("--double", metavar="DOUBLE", help="The round's opening double.")
@click.option("--played", default="", metavar="TILES", help="The tiles on the table, as far as you know them.")
@click.option("--hand-sizes", metavar="SIZES", help="The others' tiles, from seat 1: 3,5,1.")
@click.option("--yard", metavar="N", help="How many tiles are face down.")
@click.option(
    "--lacks", multiple=True, metavar="SEAT=NUMBERS", help="What a seat could not play on: 1=4,9. Repeatable."
)
@click.option("--totals", metavar="SCORES", help="The game's scores so far, yours first: 40,12,77,0.")
@options.table_options
@options.judge_option
@options.seed_option
@options.jobs_option
@options.json_option
def command(settings: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Rank the moves of a position that you type in, each with the points that it gives up.

    You are seat 0, and seat 1 plays next. Give what you remember. The rest is sampled from rounds that agree with it.
    """
    from chickensim.coaching.advise import advise
    from chickensim.rules import parse_settings

    ranking = advise(set=parse_settings(settings), **arguments)
    if as_json:
        options.echo_json(ranking.to_dict())
    else:
        click.echo(repr(ranking))
