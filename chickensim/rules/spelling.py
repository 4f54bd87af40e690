"""The shortest way to write a set of rules: a preset, and the options that differ from it."""

from typing import NamedTuple

from chickensim.errors import InputError
from chickensim.rules.loading import DEFAULT_PRESET, PRESETS, load_rules, preset_options
from chickensim.rules.resolved import Rules, given_name
from chickensim.text.escaping import printable


class Spelling(NamedTuple):
    preset: str
    changes: dict[str, int | str]

    @property
    def settings(self) -> list[str]:
        """The changes as `--set` takes them."""
        return [f"{option}={value}" for option, value in self.changes.items()]


def spelling_of(rules: Rules) -> Spelling:
    """The rules as changes to the nearest preset, and to one that seats their players if any does."""
    # A preset with a set of its own is named for that set, so it would misname a game with any other.
    bases = {preset: preset_options(preset, rules.players) for preset in PRESETS}
    sets = (rules.highest, bases[DEFAULT_PRESET]["highest"])
    presets = [preset for preset, base in bases.items() if base["highest"] in sets]
    spellings = []
    for preset in [preset for preset in presets if can_seat(preset, rules.players)] or presets:
        base = bases[preset]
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
    """The rules as the user called them, or else spelled out, and the size of the table.

    >>> rules_name(load_rules("texas", 3, {"arms": 4}))
    'texas with arms=4, 3 players'
    """
    return f"{printable(given_name(rules))}, {rules.players} players" if given_name(rules) else spelled_out(rules)


def spelled_out(rules: Rules) -> str:
    """The rules as changes to a preset, whatever the user called them, and the size of the table."""
    spelling = spelling_of(rules)
    changes = f" with {', '.join(spelling.settings)}" if spelling.changes else ""
    return f"{spelling.preset}{changes}, {rules.players} players"
