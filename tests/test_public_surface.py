"""Programs rely on these names and arguments. Add to the file freely, and never take anything out of it."""

import dataclasses
import inspect
import json
import typing
from pathlib import Path

import click

import chickensim
from chickensim import rl
from chickensim.cli import COMMANDS, cli

PROMISED = Path(__file__).parent / "fixtures" / "public-surface.txt"
RETURNING_CLASSES = ("advise", "check", "coach", "compare", "dataset", "replay", "review", "train", "tune")


def arguments_of(name, function):
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        yield f"{name}({'*' if argument.kind is argument.KEYWORD_ONLY else place} {argument.name})"


def members_of(name, kind):
    for member in {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}:
        if not member.startswith("_"):
            yield f"{name}.{member}"
            if inspect.isfunction(getattr(kind, member, None)):
                yield from arguments_of(f"{name}.{member}", getattr(kind, member))


def dataclasses_in(annotation):
    """The dataclasses that an annotation names, and those that their fields name in turn."""
    if dataclasses.is_dataclass(annotation):
        yield annotation
        parts = typing.get_type_hints(annotation).values()
    else:
        parts = typing.get_args(annotation)
    for part in parts:
        yield from dataclasses_in(part)


def surface(shipped_bots):
    public = {name: getattr(chickensim, name) for name in chickensim.__all__}
    for name, value in [*public.items(), *((f"rl.{name}", getattr(rl, name)) for name in rl.__all__)]:
        yield name
        if not inspect.isclass(value):
            yield from arguments_of(name, value)
        elif not issubclass(value, Exception):
            yield from members_of(name, value)
    # What these return cannot be imported from the package, but programs read its fields.
    for function in (public[name] for name in RETURNING_CLASSES):
        for kind in dataclasses_in(inspect.signature(function, eval_str=True).return_annotation):
            yield from members_of(kind.__name__, kind)
    yield from members_of("League", inspect.signature(chickensim.league, eval_str=True).return_annotation)
    for name in COMMANDS:
        options = (option for each in cli.get_command(click.Context(cli), name).params for option in each.opts)
        yield from (f"chickensim {name} {option}" for option in options)
    for bot in shipped_bots:
        yield f"bot {bot['name']}"
        yield from (f"bot {bot['name']}:{key}" for key in bot["parameters"])


def test_the_public_surface_is_the_promised_one(cli):
    shipped_bots = json.loads(cli("bots", "--json").stdout)["bots"]
    assert sorted(set(surface(shipped_bots))) == PROMISED.read_text(encoding="utf-8").splitlines()
