"""`Rules`, the value of every option at one table."""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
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

    def options(self) -> dict[str, int | str]:
        """Every option by name, as a rules file could hold them."""
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "players"}

    @property
    def doubles(self) -> tuple[int, ...]:
        """The opening number of each round of a game. Under `highest-held` only their count matters."""
        up = tuple(range(self.highest + 1))
        return {"down": up[::-1], "up": up, "down-and-up": up[::-1] + up}[self.order]

    @property
    def tile_count(self) -> int:
        """The size of the whole set."""
        return (self.highest + 1) * (self.highest + 2) // 2

    def points(self, high: int, low: int) -> int:
        """What a tile scores when it is left in a hand."""
        if high == low == 0:
            return self.double_blank
        return high + low + (self.blank if 0 in (high, low) else 0)
