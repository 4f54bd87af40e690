"""An amended bot: one that asks the user's bot for its usual move, and departs from it where some tips say so."""

import dataclasses
import keyword
import pickle
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from chickensim.coaching.tips import Tip, Weights
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import is_shipped
from chickensim.roster.spec import BotSpec

Amendment = Weights

_WIDTH = 120
_AMENDED_NAME = "_amended_for_coaching"

_UNPICKLING = """\
import pickle, types
from chickensim.roster.loader import load
base = types.ModuleType("base")
base.loaded = load(pickle.loads({source!r}))
base.choose = base.Bot = base.loaded.strategy"""
_USUAL_COUNT = """\
def usual_count(view: View, move: Move) -> int:
    \"""How the base bot seems to weigh a move.\"""
    return {terms}
"""
_FUNCTION = """\
def choose({parameters}) -> Move:
    usual = {asking}
{counting}
"""
_CLASS = """\
class Bot:
    def __init__({parameters}) -> None:
        self.base = {making}
{storing}

    def choose(self, view: View) -> Move:
        usual = self.base.choose(view)
{counting}
"""
_ROUND_OVER = """
    def round_over(self, view: View) -> None:
        self.base.round_over(view)
"""
_COUNTING = """\
best = max(usual_count(view, move) for move in view.moves)

def count(move: Move) -> float:
    # The usual move starts just ahead of every other.
    total = best + 0.5 if move == usual else float(usual_count(view, move))
{terms}
    return total

return max(view.moves, key=count)"""


@dataclass(frozen=True)
class Base:
    """The bot that is amended, and what has been found out about it."""

    bot: PreparedBot
    habits: Weights
    is_class: bool = False
    hears_of_rounds: bool = False


def amended_source(base: Base, amendment: Amendment, importing: str, docstring: str, first_step: str = "") -> str:
    """A bot's file, with a parameter for each tip's weight. `importing` binds the module `base`.

    `first_step` is a line that runs before the moves are counted.
    """
    measures = list(dict.fromkeys(tip.source for tip in (*base.habits, *amendment)))
    habits = [f"{'+-'[weight < 0]} {abs(weight)} * {tip.name}(view, move)" for tip, weight in base.habits.items()]
    usual_count = "\n        ".join(["(", "move.points", *habits]) + "\n    )" if habits else "move.points"
    vocabulary = "Move, Tile, View" if any("Tile(" in measure for measure in measures) else "Move, View"
    head = f'"""{docstring}"""\n\nfrom chickensim import {vocabulary}\n{importing}\n'
    return "\n\n".join([head, *measures, _USUAL_COUNT.format(terms=usual_count), _chooser(base, amendment, first_step)])


def _chooser(base: Base, amendment: Amendment, first_step: str) -> str:
    bot = base.bot
    settings = [f"{name}={value!r}" for name, value in bot.parameters.items() if value != bot.defaults[name]]
    making = f"base.Bot({', '.join(settings)})"
    as_class = base.is_class
    indent = "    " * (1 + as_class)
    weights = [f"{_parameter_of(tip)}: float = {float(weight)}" for tip, weight in amendment.items()]
    parameters = "".join(f"\n{indent}{each}," for each in ["self" if as_class else "view: View", *weights])
    terms = textwrap.indent(
        "\n".join(line for item in amendment.items() for line in _term(*item, "self." * as_class)), "    "
    )
    parts = {
        "parameters": f"{parameters}\n{indent[4:]}",
        "counting": textwrap.indent(first_step + _COUNTING.format(terms=terms), indent),
    }
    if as_class:
        # Each weight is a field of its own, so that all their values share one compile.
        storing = "\n".join(f"        self.{name} = {name}" for name in map(_parameter_of, amendment))
        return _CLASS.format(making=making, storing=storing, **parts) + _ROUND_OVER * base.hears_of_rounds
    return _FUNCTION.format(asking=f"base.choose({', '.join(['view', *settings])})", **parts)


def _parameter_of(tip: Tip) -> str:
    return f"for_{tip.name}"


def _term(tip: Tip, weight: int, owner: str) -> list[str]:
    name = owner + _parameter_of(tip)
    term = f"total += {name} * {tip.name}(view, move)"
    if not weight:
        return [f"if {name}:", f"    {term}"]
    return [*textwrap.wrap(tip.advice, _WIDTH - 12, initial_indent="# ", subsequent_indent="# "), term]


def amended_spec(base: Base, tips: Sequence[Tip]) -> BotSpec:
    """The bot amended with all these tips, each at no weight. It compiles once, and its file is only in memory."""
    bot = base.bot
    source, files = bot.source, dict(bot.source.files)
    if source.pickled:
        folder, files = Path(source.working_folder), {}
        # The amended bot is as isolated as this one, so by the time that it loads this it is in the sandbox.
        importing = _UNPICKLING.format(source=pickle.dumps(dataclasses.replace(source, isolated=False)))
    else:
        folder, module = Path(source.path).parent, module_name(bot)
        files[str(folder / f"{module}.py")] = files[source.path]
        importing = shipped_import(bot) or f"import {module} as base"
    unweighted = dict.fromkeys({tip.name: tip for tip in tips}.values(), 0)
    path = str(folder / f"{_AMENDED_NAME}.py")
    first_step = "" if bot.compiled else "view = still(view)\n"
    importing += "\nfrom chickensim.coaching.still_view import still"
    files[path] = amended_source(base, unweighted, importing, "", first_step).encode()
    shown = str(Path(source.shown).with_name(Path(path).name)) if source.path else Path(path).name
    return BotSpec(
        f"{bot.name} (amended)", "", dataclasses.replace(source, path=path, shown=shown, files=files, pickled=b"")
    )


def with_weights(amended: PreparedBot, amendment: Amendment) -> PreparedBot:
    """One version of the prepared `amended_spec`."""
    weights = {_parameter_of(tip): float(weight) for tip, weight in amendment.items()}
    return dataclasses.replace(amended, parameters={**amended.defaults, **weights})


def shipped_import(bot: PreparedBot) -> str:
    """Empty for a bot that does not ship with chickensim."""
    path, shipped = Path(bot.source.path), Path(bot.source.shipped_folder)
    # In a sandbox, the user's own bots in that folder cannot be read.
    is_there = is_shipped(bot.source) if bot.source.isolated else path.is_relative_to(shipped)
    if not is_there or module_name(bot) != path.stem:
        return ""
    return f"from {'.'.join(['chickensim.bots', *path.relative_to(shipped).parent.parts])} import {path.stem} as base"


def module_name(bot: PreparedBot) -> str:
    """The name by which a file beside the bot's can import it. If that is not the file's own, it needs a copy."""
    path = Path(bot.source.path)
    is_taken = path.stem in {*sys.stdlib_module_names, "chickensim", "numpy"} or keyword.iskeyword(path.stem)
    if path.suffix == ".py" and path.stem.isascii() and path.stem.isidentifier() and not is_taken:
        return path.stem
    return "_" + "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in path.stem)
