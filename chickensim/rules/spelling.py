"""The shortest way to write a set of rules: a preset, and the options that differ from it."""

from chickensim.errors import InputError
from chickensim.rules.loading import PRESETS, load_rules
from chickensim.rules.resolved import Rules


def nearest_preset(rules: Rules) -> tuple[str, list[str]]:
    """The preset that differs least from these rules, and the settings, such as `arms=4`, that make up the rest."""
    changes = {}
    for preset in PRESETS:
        try:
            base = load_rules(preset, rules.players).options()
        except InputError:  # it does not seat this many
            continue
        changes[preset] = [f"{option}={value}" for option, value in rules.options().items() if base[option] != value]
    return min(changes.items(), key=lambda item: len(item[1]))


def rules_arguments(rules: Rules) -> list[str]:
    """The shortest command-line arguments that give these rules, with no need of a rules file."""
    preset, changes = nearest_preset(rules)
    settings = [word for change in changes for word in ("--set", change)]
    return ["--rules", preset, *settings, "--players", str(rules.players)]


def rules_name(rules: Rules) -> str:
    """A short name for these rules, such as `texas with arms=4, 4 players`."""
    preset, changes = nearest_preset(rules)
    return f"{preset}{' with ' if changes else ''}{', '.join(changes)}, {rules.players} players"
