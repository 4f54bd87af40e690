"""A record played back on the engine, turn by turn."""

from collections.abc import Iterator

from chickensim.bot.sequences import moves_by_code
from chickensim.bot.snapshot import snapshot_of
from chickensim.bot.view import View
from chickensim.core.numbering import move_code, tile_index
from chickensim.engine.driver import answer, choices
from chickensim.engine.moves import move_codes
from chickensim.engine.stream import derive
from chickensim.engine.table import CHOICE, count_ends, in_opening
from chickensim.engine.turn import take_turn
from chickensim.errors import InputError
from chickensim.records.reading import parse_record
from chickensim.records.record import Pair, Record, TurnRecord, tile_of
from chickensim.records.tables import pairs_in, table_at_start
from chickensim.tiles import Move


class Position:
    """The table after a record's first `turn_count` turns, which must be legal."""

    def __init__(self, record: Record, turn_count: int = 0) -> None:
        self.rules, self.table = record.rules, table_at_start(record)
        for turn in record.turns[:turn_count]:
            self.take(turn)

    def take(self, turn: TurnRecord | None) -> None:
        """Have the engine take the next turn. At a choice it makes this turn's move if that is legal, and else any."""
        table = self.table
        take_turn(table)
        if table.step == CHOICE and not (turn and turn.played and answer(table, code_of(turn.played))):
            answer(table, move_codes(table, table.seat)[0])

    @property
    def turn_count(self) -> int:
        return self.table.turn_count

    @property
    def yard_size(self) -> int:
        return self.table.yard_size

    @property
    def hands(self) -> list[tuple[Pair, ...]]:
        """By seat, in tile order."""
        return [pairs_in(self.table.hands[seat]) for seat in range(self.rules.players)]

    @property
    def ends(self) -> list[int]:
        """The number of each open end, rising."""
        return [number for number in range(self.rules.highest + 1) for _ in range(count_ends(self.table, number))]

    @property
    def wanted(self) -> list[int]:
        """The numbers that a tile may cover now."""
        return [number for number in range(self.rules.highest + 1) if self.table.wanted >> number & 1]

    @property
    def toes_left(self) -> int:
        return self.table.toes_left

    @property
    def foot(self) -> int:
        """The number of the double that is owed those toes."""
        return self.table.foot

    @property
    def in_opening(self) -> bool:
        return in_opening(self.table)


def views_of(record: Record) -> Iterator[tuple[View, Move]]:
    """`Record.views`. Raises InputError on reaching a choice at which the record has no legal move."""
    record = parse_record(record.to_dict())  # one that was built by hand may have any shape
    table = table_at_start(record)
    for seat in choices(table):
        if (number := table.turn_count) >= len(record.turns):
            return
        # A record keeps no random streams, so each choice is given one.
        table.streams[seat].position = derive(table.held % 2**62, number)
        view, turn = snapshot_of(table, seat), record.turns[number]
        if turn.seat != seat or not (turn.played and answer(table, code_of(turn.played))):
            raise InputError(f"the record breaks the rules by turn {number + 1}. `chickensim replay` tells how.")
        yield view, moves_by_code(table.rules)[code_of(turn.played)]


def code_of(move: Pair) -> int:
    """The `move_code` of (covers, leaves)."""
    return move_code(tile_index(*tile_of(move)), move[0])
