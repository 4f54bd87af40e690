"""The options of the rules, and the values that each may take on its own. `loading` checks them together."""

from collections.abc import Mapping
from dataclasses import fields

from chickensim.errors import InputError, did_you_mean, shown
from chickensim.rules.resolved import Rules
from chickensim.text.names import match_name
from chickensim.text.numbers import parse_whole

Value = int | str | dict[int, int]

FEWEST_PLAYERS = 2
MOST_PLAYERS = 12
HIGHEST_NUMBER = 18
MOST_POINTS = 1000

OPTIONS = tuple(field.name for field in fields(Rules) if field.name != "players")

CHOICES: dict[str, tuple[str, ...]] = {
    "opening": ("set-aside", "draw-laps", "draw-in-turn", "highest-held"),
    "leader": ("rotate", "random"),
    "draw": ("one", "until-playable"),
    "drawn_in_opening": ("play", "keep"),
    "drawn_in_foot": ("play", "keep"),
    "drawn_in_open": ("play", "keep"),
    "dead_foot": ("drain", "end-round"),
    "order": ("down", "up", "down-and-up"),
    "blocked": ("all-stuck", "first-stuck"),
}

RANGES: dict[str, tuple[int, int | None]] = {
    "highest": (3, HIGHEST_NUMBER),
    "hand": (1, None),
    "arms": (1, MOST_PLAYERS),
    "toes": (1, 4),
    "reserve": (0, 190),
    "double_blank": (0, MOST_POINTS),
    "blank": (0, MOST_POINTS),
    "out_on_double": (0, MOST_POINTS),
    "game_length": (1, 2 * (HIGHEST_NUMBER + 1)),
}

BY_PLAYER_COUNT = ("hand", "reserve")
NUMBER_OR_WORD = {"arms": "players", "game_length": "all"}


def check_value(option: str, value: object) -> Value:
    """An option's value in its standard form, or an error that says what the option takes."""
    if option == "players":
        return parse_whole(value, option, FEWEST_PLAYERS, MOST_PLAYERS)
    if option in CHOICES:
        return _check_word(option, value, CHOICES[option])
    if option in BY_PLAYER_COUNT and isinstance(value, Mapping):
        return _check_table(option, value)
    if option in NUMBER_OR_WORD and isinstance(value, str) and value.strip()[:1].isalpha():
        if word := match_name(value, [NUMBER_OR_WORD[option]]):
            return word
        raise InputError(f"{option} must be a whole number or '{NUMBER_OR_WORD[option]}', not {shown(value)}.")
    return parse_whole(value, option, *RANGES[option])


def _check_word(option: str, value: object, choices: tuple[str, ...]) -> str:
    word = match_name(value, choices)
    if word is None:
        raise InputError(f"{option} cannot be {shown(value)}. {did_you_mean(value, choices)}")
    return word


def _check_table(option: str, table: Mapping[object, object]) -> dict[int, int]:
    """An option's values by the number of players, such as `{2: 21, 3: 14}`."""
    checked: dict[int, int] = {}
    for key, value in table.items():
        players = parse_whole(key, f"a player count in the table for {option}", FEWEST_PLAYERS, MOST_PLAYERS)
        if players in checked:
            raise InputError(f"the table for {option} gives {players} players twice. Keep one.")
        checked[players] = parse_whole(value, f"{option} for {players} players", *RANGES[option])
    return checked
