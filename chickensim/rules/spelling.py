"""The shortest way to write a set of rules: a preset, and the options that differ from it."""

from typing import NamedTuple

from chickensim.errors import InputError
from chickensim.rules.loading import PRESETS, load_rules, preset_options
from chickensim.rules.resolved import Rules


class Spelling(NamedTuple):
    preset: str
    changes: dict[str, int | str]

    @property
    def settings(self) -> list[str]:
        """The changes as `--set` takes them."""
        return [f"{option}={value}" for option, value in self.changes.items()]


def spelling_of(rules: Rules) -> Spelling:
    """The rules as changes to the nearest preset, and to one that seats their players if any does."""
    spellings = []
    for preset in [preset for preset in PRESETS if can_seat(preset, rules.players)] or PRESETS:
        base = preset_options(preset, rules.players)
        spellings.append(
            Spelling(preset, {key: value for key, value in rules.options().items() if base.get(key) != value})
        )
    return min(spellings, key=lambda spelling: len(spelling.changes))


def can_seat(preset: str, players: int) -> bool:
    try:
        load_rules(preset, players)
    except InputError:
        return False
    return True


def rules_arguments(rules: Rules) -> list[str]:
    """The options of a command that give these rules, with no need of a rules file."""
    spelling = spelling_of(rules)
    settings = [word for setting in spelling.settings for word in ("--set", setting)]
    return ["--rules", spelling.preset, *settings, "--players", str(rules.players)]


def rules_name(rules: Rules) -> str:
    """The rules in a few words.

    >>> rules_name(load_rules("texas", 3, {"arms": 4}))
    'texas with arms=4, 3 players'
    """
    spelling = spelling_of(rules)
    changes = f" with {', '.join(spelling.settings)}" if spelling.changes else ""
    return f"{spelling.preset}{changes}, {rules.players} players"
