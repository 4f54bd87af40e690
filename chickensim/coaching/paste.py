"""The coach's code: Python that, added to the end of a bot's file, makes the bot follow some tips.

The bots that the coach measures are made of this same text, so what a user pastes is what was measured.
"""

import ast
import functools
import importlib.util
import inspect
import itertools
import math
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from chickensim.coaching.tips import Tip, Weights
from chickensim.roster.parameters import ParameterValue, spell, with_settings
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import as_python, names_bound, parse_source

_WIDTH = 116

_AMENDING = """\
def {usual_count}(view, move):
    # How the bot above seems to weigh a move already.
    return {habits}


def {with_advice}({arguments}):{first_step}
    best = max({usual_count}(view, move) for move in view.moves)

    def count(move):
        # The bot's usual move starts just ahead of every other.
        total = best + 0.5 if move == usual else float({usual_count}(view, move))
{terms}
        return total

    return max(view.moves, key=count)
"""
_FUNCTION = """\
{before} = choose


def choose({parameters}):
    usual = {before}({passed})
    return {with_advice}({arguments})
"""
# It holds the bot rather than inheriting from it, and leaves the name `Bot` alone, so that any kind of class will do.
_CLASS = """\
{before} = {entry}


class {advised}:
    def __init__({parameters}):
        self.bot = {before}({passed})
{storing}

    def choose(self, view):
        usual = self.bot.choose(view)
        return {with_advice}({arguments})
{round_over}

# This plays in the place of the bot above.
choose = {advised}
"""
_ROUND_OVER = """
    def round_over(self, view):
        self.bot.round_over(view)
"""
_SHARING = """

# The bot keeps values on its function.
choose.__dict__ = {before}.__dict__
vars(choose).pop("__wrapped__", None)
"""
_COUNTING = """\
def choose({parameters}):
    def count(move):
        total = move.points + view.random() / 2  # A tie goes to any of the moves.
{terms}
        return total
{first_step}
    return max(view.moves, key=count)
"""
_SLIP = """
    if view.random() < {slip:.2f}:
        return view.moves[int(view.random() * len(view.moves))]"""


@dataclass(frozen=True)
class Base:
    """The bot that is amended, and what has been found out about it."""

    bot: PreparedBot
    habits: Weights
    is_class: bool = False
    hears_of_rounds: bool = False
    is_replaced: bool = False  # whether the count alone is to choose, with no regard to the bot's usual move

    @functools.cached_property
    def source(self) -> bytes:
        """Its own file, or nothing for a function."""
        source = self.bot.source
        return as_python(source.files.get(source.path, b""), source.shown)

    @property
    def entry(self) -> str:
        return "Bot" if self.is_class and "choose" not in self._bound else "choose"

    @functools.cached_property
    def calls_itself(self) -> bool:
        """Whether a function of it uses `choose`, as one that looks ahead does. The paste changes those calls too."""
        functions = [node for node in ast.walk(self._tree) if isinstance(node, ast.FunctionDef | ast.Lambda)]
        names = {node.id for function in functions for node in ast.walk(function) if isinstance(node, ast.Name)}
        return "choose" in names and not self.is_class

    @property
    def hidden_builtins(self) -> list[str]:
        """Those that the paste needs, and to which the bot's file may have given another meaning."""
        return [name for name in ("float", "len", "max", "range") if {name, "*"} & self._bound]

    def name(self, wanted: str) -> str:
        """That name, with a number if the bot's file has it already."""
        names = (wanted if number == 1 else f"{wanted}_{number}" for number in itertools.count(1))
        return next(name for name in names if name not in self._words)

    def parameter(self, tip: Tip) -> str:
        return self.name(f"for_{tip.name}")

    @functools.cached_property
    def text(self) -> str:
        return importlib.util.decode_source(self.source)

    @functools.cached_property
    def _tree(self) -> ast.Module:
        return parse_source(self.source, self.bot.source.shown)

    @functools.cached_property
    def _bound(self) -> set[str]:
        return {name for name, _ in names_bound(self._tree)}

    @functools.cached_property
    def _words(self) -> set[str]:
        return {*re.findall(r"\w+", self.text), *self.bot.parameters}


def paste_for(base: Base, amendment: Weights, is_hurried: bool = False) -> str:
    """Each weight is a parameter. `is_hurried` code plays the same moves, and is faster as plain Python."""
    if base.is_replaced:
        head, code = "# The coach's sheet. It takes the place of the bot above.\n", counting_source(base, amendment)
    else:
        head = "# The coach's advice. The bot above makes its usual move, unless these rules outweigh it.\n"
        head += f"from chickensim.coaching.still_view import still as {base.name('still')}\n" * is_hurried
        measures = _measures(base, [*base.habits, *amendment])
        code = "\n\n".join([*measures, _amending(base, amendment, is_hurried), _entry(base, amendment)])
    for builtin in base.hidden_builtins:
        head += f"from builtins import {builtin} as {base.name(f'python_{builtin}')}\n"
        code = re.sub(rf"\b{builtin}\(", f"{base.name(f'python_{builtin}')}(", code)
    return f"\n\n{head}{code}"


def _amending(base: Base, amendment: Weights, is_hurried: bool) -> str:
    habits = [
        f"{'+-'[weight < 0]} {abs(weight)} * {base.name(tip.name)}(view, move)" for tip, weight in base.habits.items()
    ]
    return _AMENDING.format(
        usual_count=base.name("usual_count"),
        habits="\n        ".join(["(", "move.points", *habits]) + "\n    )" if habits else "move.points",
        with_advice=base.name("with_advice"),
        arguments=_listed(["view", "usual", *map(base.parameter, amendment)], 0),
        first_step=f"\n    view = {base.name('still')}(view)" * is_hurried,
        terms=_terms(base, amendment),
    )


def _entry(base: Base, amendment: Weights) -> str:
    """What the harness is to call. It passes the bot's own parameters on."""
    bot, depth, before = base.bot, int(base.is_class), base.name("bot_before_advice")
    weights = {base.parameter(tip): float(weight) for tip, weight in amendment.items()}
    # A bot that calls itself counts on its defaults in those calls.
    own = bot.defaults if base.calls_itself else bot.parameters
    code = (_CLASS if base.is_class else _FUNCTION).format(
        before=before,
        entry=base.entry,
        advised=base.name("BotWithAdvice"),
        parameters=_listed(["self" if base.is_class else "view", *_defaults({**own, **weights})], depth),
        passed=_listed(["view"] * (not base.is_class) + [f"{name}={name}" for name in own], depth + 1),
        storing="\n".join(f"        self.{name} = {name}" for name in weights),
        with_advice=base.name("with_advice"),
        arguments=_listed(["view", "usual", *("self." * base.is_class + name for name in weights)], depth + 1),
        round_over=_ROUND_OVER * base.hears_of_rounds,
    )
    if settings := {name: spell(value) for name, value in bot.parameters.items() if value != own[name]}:
        code += f"\n\n# Play it as it was measured, with {with_settings('', settings)} after the file's name.\n"
    keeps_values = not base.is_class and re.search(r"(?<![.\w])choose\.\w", base.text)
    return code + _SHARING.format(before=before) * bool(keeps_values)


def counting_source(base: Base, weights: Weights, slip: float = 0.0) -> str:
    """A bot that plays the highest count of a tile's points and these weights, or with the chance `slip` any move."""
    parameters = _defaults({base.parameter(tip): float(weight) for tip, weight in weights.items()})
    chooser = _COUNTING.format(
        parameters=_listed(["view", *parameters], 0),
        terms=_terms(base, weights),
        first_step=_SLIP.format(slip=slip) if slip else "",
    )
    return "\n\n".join([*_measures(base, weights), chooser])


def _measures(base: Base, tips: Iterable[Tip]) -> list[str]:
    """Their functions, with no name in them that the bot's file could have taken."""
    sources = [
        f"def {base.name(measure.__name__)}(view, move):\n{''.join(inspect.getsourcelines(measure)[0][1:])}"
        for measure in dict.fromkeys(tip.measure for tip in tips)
    ]
    tile = base.name("Tile")
    importing = f"from chickensim import Tile{f' as {tile}' * (tile != 'Tile')}\n"
    return [importing] * any("Tile(" in each for each in sources) + [
        each.replace("Tile(", f"{tile}(") for each in sources
    ]


def _terms(base: Base, weights: Weights) -> str:
    lines = []
    for tip, weight in weights.items():
        term = f"total += {base.parameter(tip)} * {base.name(tip.name)}(view, move)"
        comment = textwrap.wrap(tip.advice, _WIDTH - 8, initial_indent="# ", subsequent_indent="# ")
        lines += [*comment, term] if weight else [f"if {base.parameter(tip)}:", f"    {term}"]
    return textwrap.indent("\n".join(lines), " " * 8)


def _defaults(values: dict[str, ParameterValue]) -> list[str]:
    return [f"{name}={value}" if math.isfinite(value) else f'{name}=float("{value}")' for name, value in values.items()]


def _listed(items: list[str], depth: int) -> str:
    """For the inside of brackets, on one line if they are short."""
    line, indent = ", ".join(items), "    " * depth
    return line if len(line) <= 80 else "".join(f"\n{indent}    {item}," for item in items) + f"\n{indent}"
