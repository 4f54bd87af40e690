"""What lies on the table between the turns of a record. Whether those turns were legal is the engine's business."""

from chickensim.records.record import Record, TurnRecord, tile_of


class Moment:
    """The hands, the ends and the foot, as they stand after `turn_count` turns."""

    def __init__(self, record: Record, turn_count: int = 0) -> None:
        self.rules, self.double = record.rules, record.double
        self.hands = [set(hand) for hand in record.hands]
        self.yard_size = len(record.yard)
        self.ends: list[int] = []
        self.foot, self.toes_left = record.double, record.rules.arms
        self.turn_count = 0
        for turn in record.turns[:turn_count]:
            self.take(turn)

    @property
    def in_opening(self) -> bool:
        return self.toes_left > 0 and self.foot == self.double

    @property
    def wanted(self) -> list[int]:
        return [self.foot] if self.toes_left else sorted(set(self.ends))

    def take(self, turn: TurnRecord) -> None:
        self.turn_count += 1
        self.yard_size -= len(turn.drew)
        self.hands[turn.seat].update(turn.drew)
        if turn.played is None:
            return
        covers, leaves = turn.played
        self.hands[turn.seat].remove(tile_of(turn.played))
        if self.toes_left:
            self.toes_left -= 1
        else:
            self.ends.remove(covers)
        if covers == leaves:
            self.foot, self.toes_left = covers, self.rules.toes
        else:
            self.ends = sorted([*self.ends, leaves])
