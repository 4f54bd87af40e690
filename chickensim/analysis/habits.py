"""What each seat did in a recorded round, and what it was left holding. Workers run this, so it imports little."""

from collections.abc import Sequence

from chickensim.records.record import Pair, Record

TILE_KINDS = ("double_blank", "other_doubles", "ordinary_tiles")
# Where a point can come from. The last is the penalty for going out with a double.
SOURCES = (*(f"{kind}_{end}" for end in ("out", "blocked") for kind in TILE_KINDS), "out_on_double")
HABITS = ("lays_double", "takes_heaviest", "draws", "passes", "makes_next_draw")

_LAYS_DOUBLE, _TAKES_HEAVIEST, _DRAWS, _PASSES, _MAKES_NEXT_DRAW = range(len(HABITS))


class RoundCounts:
    """`points` is by [seat, source]. `chances` and `taken` are by [seat, habit]."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self.chances = [[0] * len(HABITS) for _ in record.hands]
        self.taken = [[0] * len(HABITS) for _ in record.hands]
        hands = self._follow_turns()
        self.points = [self._sources(hand, score) for hand, score in zip(hands, record.points, strict=True)]

    def _follow_turns(self) -> list[list[Pair]]:
        """Returns the hands as they ended."""
        record = self._record
        hands = [list(hand) for hand in record.hands]
        ends: list[int] = []
        foot, toes_left = record.double, record.rules.arms
        just_played = None
        for turn in record.turns:
            seat, hand = turn.seat, hands[turn.seat]
            hand += turn.drew
            self._count(seat, _DRAWS, bool(turn.drew))
            self._count(seat, _PASSES, turn.played is None)
            if just_played is not None:
                self._count(just_played, _MAKES_NEXT_DRAW, bool(turn.drew))
            just_played = None if turn.played is None else seat
            if turn.played is None:
                continue

            covers, leaves = turn.played
            tile = (covers, leaves) if covers > leaves else (leaves, covers)
            wanted = (foot,) if toes_left else ends
            fitting = [held for held in hand if held[0] in wanted or held[1] in wanted]
            if len(fitting) > 1:
                self._count_choice(seat, tile, fitting)
            hand.remove(tile)
            if toes_left:
                toes_left -= 1
            else:
                ends.remove(covers)
            if covers == leaves:
                foot, toes_left = covers, record.rules.toes
            else:
                ends.append(leaves)
        return hands

    def _count_choice(self, seat: int, tile: Pair, fitting: Sequence[Pair]) -> None:
        """A choice counts only where the bot could have done otherwise."""
        if 0 < sum(high == low for high, low in fitting) < len(fitting):
            self._count(seat, _LAYS_DOUBLE, tile[0] == tile[1])
        points = self._record.rules.points
        weights = [points(high, low) for high, low in fitting]
        if min(weights) < max(weights):
            self._count(seat, _TAKES_HEAVIEST, points(*tile) == max(weights))

    def _count(self, seat: int, habit: int, taken: bool) -> None:
        self.chances[seat][habit] += 1
        self.taken[seat][habit] += taken

    def _sources(self, hand: Sequence[Pair], score: int) -> list[int]:
        points = [0] * len(SOURCES)
        start = len(TILE_KINDS) if self._record.end == "blocked" else 0
        for high, low in hand:
            kind = 2 if high != low else 1 if high else 0
            points[start + kind] += self._record.rules.points(high, low)
        points[-1] = 0 if hand else score
        return points
