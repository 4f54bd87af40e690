"""`Rules`, the value of every option at one table."""

from dataclasses import dataclass, fields, replace


@dataclass(frozen=True, repr=False)
class Rules:
    """Every option, resolved for a number of players. `load_rules` makes and checks one."""

    players: int
    highest: int
    hand: int
    opening: str
    leader: str
    arms: int
    toes: int
    reserve: int
    draw: str
    drawn_in_opening: str
    drawn_in_foot: str
    drawn_in_open: str
    double_blank: int
    blank: int
    dead_foot: str
    out_on_double: int
    order: str
    # An option that is added takes as its default what was played before it existed.
    game_length: int | str = "all"
    blocked: str = "all-stuck"

    # What the user called them, if that is known. It is no field, so equal rules are equal under any name.
    _name = ""

    def __repr__(self) -> str:
        """Saved studies are filed under a hash of this."""
        values = {"players": self.players, **self.options()}
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in values.items())})"

    def options(self) -> dict[str, int | str]:
        """The options by name, as a rules file could hold them.

        `game_length` and `blocked` are left out at their defaults, so that records and runs which do not use them
        stay as every version reads them.
        """
        defaults = {field.name: field.default for field in fields(self)}
        return {option: value for option, value in every_option(self).items() if value != defaults[option]}

    @property
    def doubles(self) -> tuple[int, ...]:
        """The opening number of each round of a game. Under `highest-held` only their count matters."""
        up = tuple(range(self.highest + 1))
        doubles = {"down": up[::-1], "up": up, "down-and-up": up[::-1] + up}[self.order]
        return doubles[: self.game_length] if isinstance(self.game_length, int) else doubles

    @property
    def tile_count(self) -> int:
        """The size of the whole set."""
        return (self.highest + 1) * (self.highest + 2) // 2

    def points(self, high: int, low: int) -> int:
        """What a tile scores when it is left in a hand."""
        if high == low == 0:
            return self.double_blank
        return high + low + (self.blank if 0 in (high, low) else 0)


def every_option(rules: Rules) -> dict[str, int | str]:
    """The value of each option, default or not."""
    return {field.name: getattr(rules, field.name) for field in fields(rules) if field.name != "players"}


def named(rules: Rules, name: str) -> Rules:
    """The same rules, which messages and pages will call by this name."""
    copy = replace(rules)
    object.__setattr__(copy, "_name", name)
    return copy


def given_name(rules: Rules) -> str:
    """What the user called the rules, such as `family.toml` or `texas with arms=4`. Empty if that is not known."""
    return rules._name
