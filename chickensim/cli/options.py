"""The options that several commands share. Their values are checked by the Python functions that take them."""

import json
from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

bots_argument = click.argument("bots", nargs=-1, required=True, metavar="BOT...")
rules_option = click.option(
    "--rules", default="texas", show_default=True, metavar="NAME|FILE", help="A preset, or a TOML file."
)
set_option = click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change one option of the rules."
)
players_option = click.option(
    "--players", type=int, metavar="N", help="Seats at a table.  [default: as in the rules file, or 4]"
)
seed_option = click.option("--seed", metavar="N", help="Gives the same figures again.  [default: random]")
jobs_option = click.option("--jobs", metavar="N", help="Worker processes.  [default: one for each usable core]")
against_option = click.option("--against", metavar="BOT", help="Seat each bot alone in a field of this one.")
by_option = click.option(
    "--by",
    type=click.Choice(["margin", "wins"], case_sensitive=False),
    default="margin",
    show_default=True,
    help="Judge a bot by its margin in points, or by its share of games won.",
)
plain_option = click.option("--plain", is_flag=True, help="Run the bots as plain Python, without compiling them.")
cluster_option = click.option("--cluster", metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
isolate_option = click.option("--isolate", is_flag=True, help="Keep each bot in a confined process of its own.")
judge_option = click.option(
    "--judge", default="champion", show_default=True, metavar="BOT", help="Judge moves with this bot from `train`."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
move_timeout_option = click.option(
    "--move-timeout",
    type=float,
    default=10.0,
    show_default=True,
    metavar="SECONDS",
    help="The most that a move may take.",
)
on_fault_option = click.option(
    "--on-fault",
    type=click.Choice(["stop", "drop"], case_sensitive=False),
    default="stop",
    show_default=True,
    help="Stop when a bot breaks, or go on without it.",
)


def rounds_option(default: str | None, help: str) -> Decorator:
    return click.option("--rounds", default=default, show_default=True, metavar="N", help=help)


def mean_move_time_option(whose: str, default: str) -> Decorator:
    help = f"The most for the mean move of {whose}.  [default: {default}]"
    return click.option("--mean-move-time", type=float, metavar="SECONDS", help=help)


def as_typed(*but: str) -> list[str]:
    """The words of the options that the running command was given, but for those of these names."""
    context, words = click.get_current_context(), []
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is click.core.ParameterSource.COMMANDLINE
        if isinstance(option, click.Option) and is_given and option.name not in but:
            value = context.params[option.name or ""]
            if option.is_flag:
                words.append(option.opts[0] if value else option.secondary_opts[0])
            else:
                words += [word for each in (value if option.multiple else [value]) for word in (option.opts[0], each)]
    return list(map(str, words))


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """--rules, --set and --players."""
    return rules_option(set_option(players_option(command)))


def echo_json(content: object) -> None:
    click.echo(json.dumps(content, indent=1, allow_nan=False))
