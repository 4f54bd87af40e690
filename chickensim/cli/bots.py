"""`chickensim bots`."""

import click

from chickensim.cli import options


@click.command("bots")
@options.json_option
def command(as_json: bool) -> None:
    """List the shipped bots, with their parameters."""
    from chickensim.workbench.listing import describe_shipped_bots, listing_text

    bots = describe_shipped_bots()
    if as_json:
        options.echo_json({"format": 1, "bots": bots})
    else:
        click.echo(listing_text(bots))
