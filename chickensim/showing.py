"""A position in words, and a command's options as a shell takes them."""

import shlex
from collections.abc import Iterable

from chickensim.bot.view import View
from chickensim.errors import InputError
from chickensim.rules import PRESETS, Rules, load_rules


def tiles_text(tiles: Iterable[object]) -> str:
    return " ".join(map(str, tiles)) or "none"


def ends_text(view: View) -> str:
    """Each open end's number, rising."""
    return tiles_text(number for number in range(view.rules.highest + 1) for _ in range(view.ends(number)))


def foot_text(view: View) -> str:
    """Empty in open play."""
    if not view.toes_left:
        return ""
    return f"{view.foot}-{view.foot} needs {view.toes_left} more tile{'s' if view.toes_left > 1 else ''}"


def position_text(view: View) -> str:
    lines = {
        "hand": tiles_text(view.hand),
        "ends": ends_text(view),
        "foot": foot_text(view),
        "moves": tiles_text(view.moves),
    }
    return "\n".join(f"  {label:<6}{text}" for label, text in lines.items() if text)


def rules_arguments(rules: Rules) -> list[str]:
    """The shortest options that give these rules, with no need of a rules file."""
    spellings = []
    for preset in PRESETS:
        try:
            base = load_rules(preset, rules.players).options()
        except InputError:
            continue
        changes = [f"{option}={value}" for option, value in rules.options().items() if base[option] != value]
        spellings.append(["--rules", preset, *(word for change in changes for word in ("--set", change))])
    return [*min(spellings, key=len), "--players", str(rules.players)]


def command_text(command: str, bots: Iterable[str], *arguments: object) -> str:
    paths = (f"./{bot}" if bot.startswith("-") else bot for bot in bots)
    return shlex.join(["chickensim", command, *paths, *map(str, arguments)])
