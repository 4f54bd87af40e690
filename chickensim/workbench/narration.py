"""A round in words, turn by turn."""

from collections.abc import Callable, Sequence

from rich.cells import cell_len

from chickensim.records.position import Position
from chickensim.records.record import Record, TurnRecord, game_score, pairs_text
from chickensim.text.escaping import printable
from chickensim.text.wording import columns_text, tiles_text

Write = Callable[[str], None]


def say(text: str) -> None:
    """Print at once, so that the text keeps its place among what goes to standard error."""
    print(text, flush=True)


def seat_labels(players: int, names: Sequence[str] = ()) -> list[str]:
    return [f"seat {seat} {printable(names[seat])}" if names else f"seat {seat}" for seat in range(players)]


def table_text(position: Position) -> str:
    parts = [f"ends: {tiles_text(position.ends)}"]
    if position.toes_left:
        kind = "opening" if position.in_opening else "foot"
        parts.append(f"{kind}: {position.foot}-{position.foot} needs {position.toes_left} more")
    return "   ".join([*parts, f"yard: {position.yard_size}"])


def outcome_text(record: Record, labels: Sequence[str], totals: Sequence[int] = ()) -> str:
    """How a finished round ended. `totals` are the game's, this round included."""
    hands = Position(record, len(record.turns)).hands
    if record.end == "out":
        ending = f"Out: the round goes to {labels[hands.index(())]}, with no tiles left."
    else:
        ending = f"Blocked: the round goes to {lowest_text(labels, record.points)}, with the fewest points."
    rows = [["", "", "points", "game" if totals else "", "left in hand"]]
    for seat, label in enumerate(labels):
        total = str(totals[seat]) if totals else ""
        rows.append(["", label, str(record.points[seat]), total, pairs_text(hands[seat])])
    return f"{ending}\n{columns_text(rows, left=(1, 4))}"


def lowest_text(labels: Sequence[str], scores: Sequence[int]) -> str:
    return " and ".join(label for label, score in zip(labels, scores, strict=True) if score == min(scores))


class Narrator:
    """Tells one round with every hand face up. It can be given the round again as that grows."""

    def __init__(self, title: str, labels: Sequence[str], write: Write = say) -> None:
        self._title, self._labels, self._write = title, labels, write
        width = max(map(cell_len, labels))
        self._padded = [label + " " * (width - cell_len(label)) for label in labels]
        self._position: Position | None = None

    def catch_up(self, record: Record) -> None:
        """Tell whatever has not been told yet."""
        lines = []
        if self._position is None:
            self._position = Position(record)
            lines += self._deal_lines(record, self._position)
        for turn in record.turns[self._position.turn_count :]:
            self._position.take(turn)
            lines += self._turn_lines(turn, self._position)
        if lines:
            self._write("\n".join(lines))

    def finish(self, record: Record) -> None:
        self.catch_up(record)
        totals = game_score(record) if record.round or any(record.totals) else ()
        self._write(f"\n{outcome_text(record, self._labels, totals)}\n")

    def _deal_lines(self, record: Record, position: Position) -> list[str]:
        hands = [f"      {self._padded[seat]}  {pairs_text(sorted(hand))}" for seat, hand in enumerate(record.hands)]
        opening = f"{record.double}-{record.double} is on the table, and seat {record.first} plays first."
        return [self._title, *hands, "", opening, f"        {table_text(position)}"]

    def _turn_lines(self, turn: TurnRecord, position: Position) -> list[str]:
        action = f"plays {pairs_text([turn.played])}" if turn.played else "passes"
        if turn.drew:
            action = f"draws {pairs_text(turn.drew)}, {action}"
        hand = pairs_text(position.hands[turn.seat])
        line = f"{position.turn_count:>4}  {self._padded[turn.seat]}  {action:<20}  hand: {hand}"
        return [line, f"        {table_text(position)}"] if turn.played else [line]
