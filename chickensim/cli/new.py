"""`chickensim new`."""

import click


@click.command("new")
@click.argument("file")
def command(file: str) -> None:
    """Start a bot from a template. An existing FILE is never written over."""
    from chickensim.text.escaping import printable
    from chickensim.text.wording import command_text
    from chickensim.workbench.new import new

    bot = str(new(file))
    steps = [command_text("check", [bot]), *(command_text(name, [bot, "heaviest"]) for name in ("watch", "compare"))]
    click.echo("\n  ".join(map(printable, [f"Wrote {bot}. Edit its choose, and then try:", *steps])))
