"""Makes checked `Rules` from a preset, a file or a mapping, and any options that override it."""

import dataclasses
import functools
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from chickensim.errors import InputError, did_you_mean, errors_at, located, shown
from chickensim.rules.options import OPTIONS, Value, check_value
from chickensim.rules.resolved import Rules, given_name, named
from chickensim.text.names import match_keys, match_name
from chickensim.text.toml import TomlFile, parse_toml, read_toml

PRESETS = ("texas", "trains", "double-six")
DEFAULT_PRESET = "texas"

_KEYS = (*OPTIONS, "players")

RulesSource = str | os.PathLike[str] | Mapping[str, Any] | Rules


class _Setting(NamedTuple):
    value: Value
    place: str  # such as mine.toml:3; empty unless a user's file set it


def load_rules(
    rules: RulesSource = DEFAULT_PRESET, players: int | None = None, options: Mapping[str, object] | None = None
) -> Rules:
    """Check rules and resolve them for a table: `load_rules("trains", 3, {"arms": 4})`.

    `rules` is a preset's name, a TOML file, or a mapping such as a file holds, and `options` override it.
    `players` is the file's unless given, and otherwise 4. A `Rules` is already resolved, so it keeps its own.
    """
    given = {} if players is None else {"players": _Setting(check_value("players", players), "")}
    if isinstance(rules, Rules) and given and rules.players != given["players"].value:
        raise InputError(f"These rules were resolved for {rules.players} players, not {players}. Load them again.")
    if not isinstance(options, Mapping | None):
        raise InputError(f"options must be a mapping such as {{'arms': 4}}, not {shown(options)}.")
    settings, changes = _settings_of(rules), _check_changes(options or {})
    resolved = _resolve(settings | changes | given)
    name = _name_of(rules)
    changed = [f"{key}={getattr(resolved, key)}" for key in changes if changes[key].value != settings[key].value]
    return named(resolved, f"{name} with {', '.join(changed)}" if name and changed else name)


def preset_options(name: str, players: int) -> dict[str, int | str]:
    """A preset's options at a table that it may be unable to seat. One that lacks an entry for it is left out."""
    values = {option: _at_table(value, players) for option, (value, _) in _preset(name).items()}
    return {option: value for option, value in values.items() if option in OPTIONS and value is not None}


def parse_settings(settings: Iterable[str]) -> dict[str, object]:
    """The options that `--set` texts such as `arms=4` and `hand={2=21,3=14}` give. An option's last value wins."""
    options: dict[str, object] = {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as arms=4, not {shown(setting)}.")
        checked = _check_changes({key.strip(): _typed_value(text.strip())}, lambda key: "--set")
        options |= {option: value for option, (value, _) in checked.items()}
    return options


def preset_file(name: str) -> TomlFile:
    """The shipped TOML file that defines the preset of this name."""
    path = Path(__file__).with_name("presets") / f"{name}.toml"
    # Our own files are UTF-8, so no command need wait a tenth of a second for their encoding to be detected.
    text = path.read_text(encoding="utf-8")
    return TomlFile(str(path), text, parse_toml(text, str(path)))


def _typed_value(text: str) -> object:
    """The value after the `=` of a `--set`: a dict if it is in braces, and otherwise its text without quotes."""
    if not text.startswith("{"):
        return text.strip("\"'")
    try:
        return parse_toml(f"table = {text.replace(':', '=')}", "--set")["table"]
    except InputError:
        raise InputError(f"--set: {shown(text)} is not a table by player count, such as '{{2=21,3=14}}'.") from None


def _settings_of(rules: RulesSource) -> dict[str, _Setting]:
    """Every option's setting, from whichever kind of source `rules` is."""
    if isinstance(rules, Rules):
        return _check_options(dataclasses.asdict(rules))
    if isinstance(rules, Mapping):
        return _laid_over_base(rules)
    if not isinstance(rules, str | os.PathLike):
        raise InputError(f"rules must be a preset's name, a file or a mapping of options, not {shown(rules)}.")
    if preset := match_name(rules, PRESETS):
        return _preset(preset)
    if isinstance(rules, str) and not _names_a_file(rules):
        raise InputError(f"There is no preset or rules file {shown(rules)}. {did_you_mean(rules, PRESETS)}")
    file = read_toml(rules)
    if not file.data:
        raise InputError(f'{file.name} holds no rules. It needs base = "texas", or an option such as arms = 4.')
    return _laid_over_base(file.data, file.place)


def _name_of(rules: RulesSource) -> str:
    """A file's name is given without its folder, since pages that show it are passed on."""
    if isinstance(rules, Rules):
        return given_name(rules)
    return "" if isinstance(rules, Mapping) else match_name(rules, PRESETS) or Path(rules).name


def _names_a_file(text: str) -> bool:
    return any(mark in text for mark in "./\\") or os.path.lexists(text)


@functools.cache
def _preset(name: str) -> dict[str, _Setting]:
    data = preset_file(name).data
    return _check_options(data) if name == DEFAULT_PRESET else _laid_over_base(data)


def _nowhere(key: str) -> str:
    return ""


def _laid_over_base(mapping: Mapping[str, Any], place: Callable[[str], str] = _nowhere) -> dict[str, _Setting]:
    """The settings of the preset that the mapping names as its `base`, overridden by the mapping's own."""
    key = match_keys(mapping, ("base", *_KEYS), "option", place).get("base")
    base = DEFAULT_PRESET
    if key is not None:
        word = mapping[key]
        base = match_name(word, PRESETS) or ""
        if not base:
            raise located(place(key), f"base must be a preset, not {shown(word)}. {did_you_mean(word, PRESETS)}")
    return _preset(base) | _check_options({other: mapping[other] for other in mapping if other != key}, place)


def _check_options(mapping: Mapping[str, Any], place: Callable[[str], str] = _nowhere) -> dict[str, _Setting]:
    settings = {}
    for option, key in match_keys(mapping, _KEYS, "option", place).items():
        with errors_at(place(key)):
            settings[option] = _Setting(check_value(option, mapping[key]), place(key))
    return settings


def _check_changes(mapping: Mapping[str, Any], place: Callable[[str], str] = _nowhere) -> dict[str, _Setting]:
    for key in mapping:
        if key not in OPTIONS and match_name(key, ["players"]):
            raise located(place(key), "players is not an option of the rules. Give it on its own, as with --players.")
    return _check_options(mapping, place)


def _at_table(value: Value, players: int) -> int | str | None:
    return value.get(players) if isinstance(value, dict) else players if value == "players" else value


def _resolve(settings: Mapping[str, _Setting]) -> Rules:
    """The rules that these settings give. Raises InputError if they do not fit together."""

    def refusal(message: str, *causes: str) -> InputError:
        return located(next((settings[option].place for option in causes if settings[option].place), ""), message)

    players: Any = settings["players"].value
    values: dict[str, Any] = {option: _at_table(value, players) for option, (value, _) in settings.items()}
    for option, value in values.items():
        if value is None:
            raise refusal(f"the table for {option} has no entry for {players} players.", option, "players")
    rules = Rules(**values)

    if isinstance(rules.game_length, int) and rules.game_length > len(rules.doubles):
        raise refusal(
            f"game_length is {rules.game_length}, but highest = {rules.highest} and order = {rules.order} give only "
            f"{len(rules.doubles)} rounds. Lower game_length.",
            "game_length",
            "highest",
            "order",
        )
    if rules.arms > rules.highest:
        arms = f"{rules.arms} (one for each player)" if settings["arms"].value == "players" else rules.arms
        message = f"arms is {arms}, but with highest = {rules.highest} only {rules.highest} tiles fit a double."
        raise refusal(f"{message} Lower arms or raise highest.", "arms", "highest", "players")
    aside = rules.opening == "set-aside"
    if players * rules.hand > rules.tile_count - aside:
        raise refusal(
            f"{players} players with hand = {shown(rules.hand)} need {shown(players * rules.hand)} tiles, but a "
            f"double-{rules.highest} set has {rules.tile_count - aside}{' besides the opening double' * aside}. "
            "Lower players or hand, or raise highest.",
            "hand",
            "highest",
            "players",
        )
    return rules
