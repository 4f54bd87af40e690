"""`chickensim replay`."""

import click


@click.command("replay")
@click.argument("file")
@click.option("--quiet", is_flag=True, help="Only check the rounds.")
@click.option("--html", metavar="FILE", help="Write the rounds as a page to step through.")
def command(file: str, quiet: bool, html: str | None) -> None:
    """Hold round records against the rules, and show them.

    FILE holds records such as `watch --json` prints; - is standard input. One that breaks a rule gives status 1.
    """
    from chickensim.text.wording import counted
    from chickensim.workbench.replay import replay_rounds

    count = sum(1 for _ in replay_rounds(file, quiet, html))
    click.echo(f"{counted(count, 'round')} checked, and no rule is broken.", err=True)
