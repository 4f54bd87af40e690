"""What each seat did in a finished round, and what it was left holding."""

from chickensim.core.numbering import DOUBLES_FROM, NO_TILE, ONLY
from chickensim.engine.moves import showing_any
from chickensim.engine.score import mask_points, round_score
from chickensim.engine.table import NOBODY, Table

TILE_KINDS = ("double_blank", "other_doubles", "ordinary_tiles")
# Where a point can come from. The last is the penalty for going out with a double.
SOURCES = (*(f"{kind}_{end}" for end in ("out", "blocked") for kind in TILE_KINDS), "out_on_double")
HABITS = ("lays_double", "takes_heaviest", "draws", "passes", "makes_next_draw")

_LAYS_DOUBLE, _TAKES_HEAVIEST, _DRAWS, _PASSES, _MAKES_NEXT_DRAW = range(len(HABITS))


_TILES_BY_KIND = (ONLY[0], DOUBLES_FROM[1], ~DOUBLES_FROM[0])


class RoundCounts:
    """A finished table's counts. `points` is by [seat, source]. `chances` and `taken` are by [seat, habit]."""

    def __init__(self, table: Table) -> None:
        self._table, self._rules = table, table.rules
        hands = [table.hands[seat] for seat in range(self._rules.players)]
        self.points = [self._sources(seat, hand) for seat, hand in enumerate(hands)]
        self.chances = [[0] * len(HABITS) for _ in hands]
        self.taken = [[0] * len(HABITS) for _ in hands]
        self._undo_turns(hands)

    def _undo_turns(self, hands: list[int]) -> None:
        table = self._table
        drawn, next_drew = iter(table.yard[table.yard_size :]), None
        for entry in reversed(table.history[: table.turn_count]):
            seat, tile = entry.seat, entry.tile
            self._count(seat, _DRAWS, entry.drew > 0)
            self._count(seat, _PASSES, tile == NO_TILE)
            if tile != NO_TILE:
                hands[seat] |= ONLY[tile]
                self._count_choice(seat, tile, hands[seat] & showing_any(table.rules, entry.wanted))
                if next_drew is not None:
                    self._count(seat, _MAKES_NEXT_DRAW, next_drew > 0)
            for _ in range(entry.drew):
                hands[seat] ^= ONLY[next(drawn)]
            next_drew = entry.drew

    def _count_choice(self, seat: int, tile: int, fitting: int) -> None:
        """A choice counts only where the bot could have done otherwise."""
        if fitting == ONLY[tile]:
            return
        if 0 < fitting & DOUBLES_FROM[0] < fitting:
            self._count(seat, _LAYS_DOUBLE, bool(ONLY[tile] & DOUBLES_FROM[0]))
        has_heavier = bool(fitting & self._rules.heavier[tile])
        if has_heavier or mask_points(self._rules, fitting) < fitting.bit_count() * self._rules.tile_points[tile]:
            self._count(seat, _TAKES_HEAVIEST, not has_heavier)

    def _count(self, seat: int, habit: int, taken: bool) -> None:
        self.chances[seat][habit] += 1
        self.taken[seat][habit] += taken

    def _sources(self, seat: int, hand: int) -> list[int]:
        held, nothing = [mask_points(self._rules, hand & tiles) for tiles in _TILES_BY_KIND], [0] * len(TILE_KINDS)
        by_ending = nothing + held if self._table.went_out == NOBODY else held + nothing
        return [*by_ending, 0 if hand else round_score(self._table, seat)]
