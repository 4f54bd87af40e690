"""`chickensim review`."""

from typing import Any

import click

from chickensim.cli import options


@click.command("review")
@click.argument("file")
@click.option("--seat", metavar="N", help="Judge only this seat, from 0.")
@click.option("--html", metavar="FILE", help="Write the rounds, with their marked moves, as a page to step through.")
@options.judge_option
@options.seed_option
@options.jobs_option
@options.json_option
def command(as_json: bool, **arguments: Any) -> None:
    """Judge each choice in saved rounds, from what its seat could see.

    FILE holds records such as `play --save` writes and `watch --json` prints; - is standard input.
    """
    from chickensim.cli.terminal import progress_bar
    from chickensim.coaching.review import review

    with progress_bar("Judging"):
        found = review(**arguments)
    if as_json:
        options.echo_json(found.to_dict())
    else:
        click.echo(repr(found))
