"""`Rules`, the value of every option at one table."""

from dataclasses import dataclass, fields, replace


@dataclass(frozen=True)
class Rules:
    """The value of every option at one table. A bot reads them as `view.rules`, and a result has them as `rules`.

    Each option is an attribute, resolved for the number of players: where a rules file says `arms = "players"`, `arms`
    is a number. Rules cannot be changed, and two with the same values are equal.

    Every function that takes `rules` also takes one of these. The constructor checks nothing, but those functions do,
    and raise `InputError` for values that do not fit together.

    Attributes:
        players: The number of seats.
        highest: The highest number on a tile, such as 9 for a double-9 set.
        hand: The number of tiles that each player is dealt.
        opening: How the opening double is found: `set-aside`, `draw-laps`, `draw-in-turn` or `highest-held`.
        leader: How the seat that leads each round is chosen: `rotate` or `random`.
        arms: The number of tiles that the opening double needs.
        toes: The number of tiles that any later double needs.
        reserve: The number of tiles in the yard that are never drawn.
        draw: What a player who cannot play draws: `one` tile, or tiles `until-playable`.
        drawn_in_opening: Whether to `play` or `keep` a drawn tile that fits, while the opening double needs tiles.
        drawn_in_foot: The same, while a later double needs tiles.
        drawn_in_open: The same, in open play.
        double_blank: The points that 0-0 scores.
        blank: The points that the blank half of any other tile scores.
        dead_foot: Whether to play on (`drain`) or to `end-round` when too few tiles are left for a foot.
        out_on_double: The points that a seat scores when its last tile is a double.
        order: The order of the opening doubles in a game: `down`, `up` or `down-and-up`.
        game_length: The number of rounds in a game, or `all`.
        blocked: When a round is blocked: `all-stuck` or `first-stuck`.
    """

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
    # A new option takes as its default what is played without it. See `store/fingerprints.py`.
    game_length: int | str = "all"
    blocked: str = "all-stuck"

    # What the user called them, if that is known. It is no field, so equal rules are equal under any name.
    _name = ""

    def options(self) -> dict[str, int | str]:
        """Every option, as a rules file could hold it.

        Returns:
            A new dict from each option's name to its value. `players` is not an option, and is not among them.
        """
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "players"}

    @property
    def doubles(self) -> tuple[int, ...]:
        """The number on the opening double of each round of a game, in order.

        Under `highest-held` the hands decide which double opens, so only the count of these matters.
        """
        up = tuple(range(self.highest + 1))
        doubles = {"down": up[::-1], "up": up, "down-and-up": up[::-1] + up}[self.order]
        return doubles[: self.game_length] if isinstance(self.game_length, int) else doubles

    @property
    def tile_count(self) -> int:
        """The number of tiles in the whole set, such as 55 for double-9."""
        return (self.highest + 1) * (self.highest + 2) // 2

    def points(self, high: int, low: int) -> int:
        """What a tile scores when it is left in a hand.

        Args:
            high: One of the tile's numbers.
            low: The other. The two may come in either order, and are not checked against the set.

        Returns:
            `double_blank` for 0-0. For any other tile, the sum of its numbers, plus `blank` if one of them is 0.
        """
        if high == low == 0:
            return self.double_blank
        return high + low + (self.blank if 0 in (high, low) else 0)


def named(rules: Rules, name: str) -> Rules:
    """The same rules, which messages and pages will call by this name."""
    copy = replace(rules)
    object.__setattr__(copy, "_name", name)
    return copy


def given_name(rules: Rules) -> str:
    """What the user called the rules, such as `family.toml` or `texas with arms=4`. Empty if that is not known."""
    return rules._name
