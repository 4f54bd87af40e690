"""`public-surface.txt` lists what the manual lets programs rely on, so that none of it changes by accident.

That is all on the API page, the commands with their options, and the shipped bots with their parameters. When one of
those changes on purpose, edit its line, and say in the changelog what users must do about it.
"""

import json
from pathlib import Path

import click
import griffe

from chickensim.cli import COMMANDS, cli
from scripts import api_page

RECORDED = Path(__file__).parent / "fixtures" / "public-surface.txt"


def call(name, function):
    """The order of the arguments matters to a caller only before the `*`, so the rest are sorted."""
    arguments = api_page.arguments(function)
    keywords = sorted(each.name for each in arguments if each.kind is griffe.ParameterKind.keyword_only)
    positional = [each.name for each in arguments if each.name not in keywords]
    return f"{name}({', '.join([*positional, '*', *keywords] if keywords else positional)})"


def python_names():
    for group in api_page.contents().values():
        for name, item in group.items():
            if item.is_function:
                yield call(name, item)
            else:
                yield call(name, maker) if (maker := api_page.constructor(item)) else name
                yield from (f"{name}.{attribute}" for attribute in api_page.attributes(item))
                yield from (call(f"{name}.{method.name}", method) for method in api_page.methods(item))


def commands():
    for name in COMMANDS:
        parameters = cli.get_command(click.Context(cli), name).params
        positional = [each.name.upper() for each in parameters if isinstance(each, click.Argument)]
        options = [each for each in parameters if isinstance(each, click.Option)]
        flags = sorted(flag for option in options for flag in option.opts + option.secondary_opts)
        yield " ".join(["command", name, *positional, *flags])


def test_the_public_surface_is_the_recorded_one(cli):
    shipped = json.loads(cli("bots", "--json").stdout)["bots"]
    bots = [" ".join(["bot", bot["name"], *sorted(bot["parameters"])]) for bot in shipped]
    assert sorted([*python_names(), *commands(), *bots]) == RECORDED.read_text(encoding="utf-8").splitlines()
