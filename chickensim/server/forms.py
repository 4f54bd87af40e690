"""What a request may hold. It picks rules and bots by name from those that are offered, and so can name no file."""

from collections.abc import Mapping
from typing import Annotated

import msgspec

from chickensim.core.numbering import TILES
from chickensim.errors import InputError, did_you_mean, shown
from chickensim.records.record import Pair
from chickensim.rules import PRESETS, Rules, load_rules
from chickensim.rules.explanation import describe_presets
from chickensim.rules.loading import RulesSource
from chickensim.rules.options import MOST_PLAYERS
from chickensim.rules.resolved import given_name, named

MOST_FORM_BYTES = 64 * 2**10
MOST_LOADED_BYTES, MOST_LOADED_ROUNDS = 2 * 2**20, 200

Typed = Annotated[str, msgspec.Meta(max_length=100)]
Count = Annotated[int, msgspec.Meta(ge=1)]


class Form(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Setting(Form):
    """The rules and the size of the table."""

    rules: str
    players: int
    changes: dict[str, Typed] = {}


class NewGame(Form):
    setting: Setting
    opponents: Annotated[list[str], msgspec.Meta(max_length=MOST_PLAYERS)]


class Step(Form):
    version: int


class Turn(Step):
    move: Pair | None = None


class Place(Form):
    """The position before a turn. Rounds and turns count from 1."""

    round: Count
    turn: Count
    version: int | None = None  # of the game, if that round is not over


class TypedPosition(Form):
    """Named as the arguments of `advise` are."""

    setting: Setting
    hand: Annotated[list[Pair], msgspec.Meta(max_length=TILES)]
    ends: Annotated[list[int], msgspec.Meta(max_length=TILES)] = []
    played: Annotated[list[Pair], msgspec.Meta(max_length=TILES)] = []
    foot: int | None = None
    toes_left: Typed | None = None
    double: Typed | None = None
    hand_sizes: Typed | None = None
    yard: Typed | None = None


class OfferedRules:
    """The rules that the server was started with, which come first, and the presets. Raises InputError."""

    def __init__(self, rules: RulesSource, changes: Mapping[str, object] | None, players: int | None) -> None:
        self.usual = load_rules(rules, players, changes)
        name = given_name(self.usual) or "your rules"
        self._sources: dict[str, tuple[RulesSource, Mapping[str, object]]] = {name: (rules, changes or {})}
        for preset in PRESETS:
            self._sources.setdefault(preset, (preset, {}))

    def descriptions(self) -> dict[str, str]:
        presets = {each["name"]: each["description"] for each in describe_presets()}
        return {name: presets.get(name, "The rules that this server was started with.") for name in self._sources}

    def chosen(self, setting: Setting) -> Rules:
        if setting.rules not in self._sources:
            raise InputError(f"There are no rules {shown(setting.rules)}. {did_you_mean(setting.rules, self._sources)}")
        source, changes = self._sources[setting.rules]
        # The pages tell a game's length in words, so it is no part of the name.
        others = {option: value for option, value in setting.changes.items() if option != "game_length"}
        name = given_name(load_rules(source, setting.players, {**changes, **others}))
        return named(load_rules(source, setting.players, {**changes, **setting.changes}), name)
