"""Programs rely on these names and arguments. Add to the file freely, and never take anything out of it."""

import inspect
from pathlib import Path

import click

import chickensim
from chickensim import rl
from chickensim.cli import COMMANDS, cli
from chickensim.roster.shipped import shipped_bots
from chickensim.workbench.listing import describe_shipped_bots

PROMISED = Path(__file__).parent / "fixtures" / "public-surface.txt"


def arguments_of(name, function):
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        yield f"{name}({'*' if argument.kind is argument.KEYWORD_ONLY else place} {argument.name})"


def surface():
    for name, value in [*((name, getattr(chickensim, name)) for name in chickensim.__all__), ("rl.env", rl.env)]:
        yield name
        if not inspect.isclass(value):
            yield from arguments_of(name, value)
        elif not issubclass(value, Exception):
            for member in {*dir(value), *getattr(value, "__dataclass_fields__", ())}:
                if not member.startswith("_"):
                    yield f"{name}.{member}"
                    if inspect.isfunction(getattr(value, member, None)):
                        yield from arguments_of(f"{name}.{member}", getattr(value, member))
    for name in COMMANDS:
        options = (option for each in cli.get_command(click.Context(cli), name).params for option in each.opts)
        yield from (f"chickensim {name} {option}" for option in options)
    yield from (f"bot {name}" for name in shipped_bots())
    yield from (f"bot {bot['name']}:{key}" for bot in describe_shipped_bots() for key in bot["parameters"])


def test_the_public_surface_is_the_promised_one():
    assert sorted(surface()) == PROMISED.read_text(encoding="utf-8").splitlines()
