"""The shortest way to write a set of rules: a preset, and the options that differ from it."""

from chickensim.errors import InputError
from chickensim.rules import PRESETS, Rules, load_rules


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


def rules_name(rules: Rules) -> str:
    """Such as `texas with arms=4, 4 players`."""
    preset, *changes = rules_arguments(rules)[1:-2:2]
    return f"{preset}{' with ' if changes else ''}{', '.join(changes)}, {rules.players} players"
