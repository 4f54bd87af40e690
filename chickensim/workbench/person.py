"""The person's side of `play`: what one seat may see, and the question of its move."""

from collections.abc import Callable, Sequence

from chickensim.bot.position_text import ends_text, foot_text
from chickensim.bot.view import View
from chickensim.errors import InputError
from chickensim.records.position import Position
from chickensim.records.reading import parse_move
from chickensim.records.record import Pair, Record, TurnRecord, pairs_text, tile_of
from chickensim.text.wording import counted, tiles_text
from chickensim.tiles import Move
from chickensim.workbench.narration import say

_HOW = "Type a move's number, or the move itself, or hint, or quit."


class Left(Exception):
    """The person has left the table."""


class Commentator:
    """Tells a round as one seat sees it: of the other hands, only what is played."""

    def __init__(self, seat: int, names: Sequence[str], start: Record) -> None:
        self._seat, self._names, self._position = seat, names, Position(start)
        self._chosen: set[int] = set()
        say(f"{start.double}-{start.double} is on the table, and needs {counted(start.rules.arms, 'tile')}.")
        say(f"Your hand: {pairs_text(sorted(start.hands[seat]))}\n")

    def catch_up(self, record: Record) -> None:
        for turn in record.turns[self._position.turn_count :]:
            say(self._sentence(turn, forced=self._position.turn_count not in self._chosen))
            self._position.take(turn)

    def ask(self, view: View, hint: Callable[[], str]) -> Move:
        """Show the position, and read the person's move. Raises Left."""
        self._chosen.add(len(view.history))
        held = self._position.hands[self._seat]
        drawn = [tile for tile in view.hand if (tile.high, tile.low) not in held]
        others = [(view.seat + step) % view.players for step in range(1, view.players)]
        lines = {
            "tiles": ", ".join(
                [*(f"{self._names[seat]} {view.hand_size(seat)}" for seat in others), f"yard {view.yard_size}"]
            ),
            "ends": ends_text(view),
            "foot": foot_text(view),
            "drew": tiles_text(drawn) if drawn else "",
            "hand": tiles_text(view.hand),
            "moves": "   ".join(f"{number}) {move}" for number, move in enumerate(view.moves, 1)),
        }
        say("\n".join(["", *(f"  {label:<7}{text}" for label, text in lines.items() if text)]))
        while True:
            try:
                answer = input(f"Your move (1 to {len(view.moves)}, hint, quit): ").strip().lower()
            except EOFError:
                raise Left from None
            except UnicodeDecodeError:
                answer = ""
            if answer in ("q", "quit", "exit"):
                raise Left
            reply = hint() if answer in ("h", "hint", "?") else _understood(answer, view)
            if isinstance(reply, Move):
                return reply
            say(reply)

    def _sentence(self, turn: TurnRecord, forced: bool) -> str:
        mine = turn.seat == self._seat
        deeds = []
        if turn.drew:
            deeds.append(f"draw {pairs_text(turn.drew)}" if mine else f"draws {counted(len(turn.drew), 'tile')}")
        if turn.played is None:
            deeds.append("pass" if mine else "passes")
        else:
            verb = "plays" if not mine else "must play" if forced else "play"
            deeds.append(f"{verb} {pairs_text([turn.played])}")
        call = " Chickie!" if turn.played and turn.played[0] == turn.played[1] else ""
        return f"{'You' if mine else self._names[turn.seat]} {' and '.join(deeds)}.{call}"


def _understood(answer: str, view: View) -> Move | str:
    """The move that was typed, or what to tell the person."""
    by_number = {str(number): move for number, move in enumerate(view.moves, 1)}
    if answer.rstrip(").") in by_number:
        return by_number[answer.rstrip(").")]
    try:
        typed: Pair = parse_move(answer if "-" in answer else "-".join(answer.split()))
    except InputError:
        return _HOW
    by_numbers = {(move.covers, move.leaves): move for move in view.moves}
    if move := by_numbers.get(typed) or by_numbers.get((typed[1], typed[0])):
        return move
    if tile_of(typed) not in [(tile.high, tile.low) for tile in view.hand]:
        return f"You do not hold {pairs_text([typed])}."
    return f"{pairs_text([typed])} does not fit. A tile must cover one of: {tiles_text(view.wanted)}."
