"""The `chickensim` command. Each subcommand is a thin module here, with a `command`, that imports late."""

import contextlib
import errno
import importlib
import os
import sys
from typing import Any

import click

from chickensim import __version__
from chickensim.errors import ChickensimError, did_you_mean

INTERRUPTED = 130
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)

# In the order of the help, with its one line for each, so that `--help` imports none of them.
COMMANDS = {
    "tourney": "Play bots against each other, and rank them.",
    "resume": "Finish a stopped run, or extend one.",
    "report": "Write a page that says who won a run, and why.",
    "league": "Keep a standing competition among other people's bots.",
    "new": "Start a bot from a template.",
    "check": "Test bots before a long run.",
    "watch": "Show a round turn by turn.",
    "compare": "Play until it is clear which of two bots is better.",
    "coach": "Find the changes that gain a bot most.",
    "tune": "Search for a bot's best parameters.",
    "play": "Sit at the table yourself.",
    "serve": "Play, practise and ask for advice in a browser.",
    "replay": "Hold round records against the rules, and show them.",
    "advise": "Rank the moves of a position that you type in.",
    "review": "Judge each choice in saved rounds.",
    "experiment": "Run a study that a TOML file describes.",
    "dataset": "Write bots' choices to a Parquet file.",
    "train": "Learn a bot for your rules and table.",
    "rules": "List and explain the rules.",
    "bots": "List the shipped bots.",
}


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command:
        if name not in COMMANDS:
            raise click.UsageError(f"there is no command '{name}'. {did_you_mean(name, COMMANDS)}", context)
        return importlib.import_module(f"chickensim.cli.{name}").command

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except ChickensimError as error:
            click.echo(f"Error: {error}", err=True)
            context.exit(error.exit_status)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            context.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="chickensim")
def cli() -> None:
    """Tournaments and simulations of Chicken Foot dominoes."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # This process only adds up tallies, so it has no use for a pool of BLAS threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        try:
            cli(prog_name="chickensim", windows_expand_args=False)
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:
        if error.errno not in (*_CANNOT_WRITE, errno.EPIPE):
            raise
        with contextlib.suppress(OSError):
            if error.errno != errno.EPIPE:
                click.echo(f"Error: {error.filename or 'the output'} cannot be written: {error.strerror}.", err=True)
        # Or Python would try the rest again as it exits, and complain.
        sys.stdout = sys.stderr = None
        sys.exit(ChickensimError.exit_status)
