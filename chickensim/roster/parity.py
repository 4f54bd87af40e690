"""Checks that a bot makes the same moves compiled and plain. A 64-bit overflow or a set's order can part them."""

import contextlib
import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any

from chickensim.compiler import NativeError
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.moves import is_legal_code
from chickensim.engine.table import Table, new_table
from chickensim.roster.player import Player, code_of_answer, playing
from chickensim.rules import Rules

# The budget is a count of work, not a time, so that every machine reaches the same verdict.
MOST_POSITIONS = 600
MOST_LINES = 400_000

_MOST_ROUNDS = 300
_SEED = 20_260_101
_HINT = "look for a 64-bit overflow, round() or the order of a set"


@dataclass(frozen=True)
class Parity:
    positions: int  # how many were compared; none, for a bot too slow as plain Python
    difference: str = ""


class _BudgetSpent(BaseException):
    pass


class _LineBudget:
    def __init__(self, lines: int) -> None:
        self.lines_left = lines

    def _trace(self, frame: FrameType, event: str, arg: Any) -> Any:
        self.lines_left -= 1
        if self.lines_left < 0:
            raise _BudgetSpent
        return self._trace

    @contextlib.contextmanager
    def spending(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._trace)
        try:
            yield
        finally:
            sys.settrace(before)


def difference_at(player: Player, table: Table, move: object, stream_before: int) -> str:
    """How the bot departs from its plain `move` when it is asked again, compiled if it can be. Empty if it does not.

    It is given the random stream as it was before that move, and must leave it where that move did.
    """
    stream = table.streams[table.seat]
    stream_after, stream.position = stream.position, stream_before
    try:
        if not player.native:
            with contextlib.suppress(Exception):
                if code_of_answer(player.ask_plain(table)) != code_of_answer(move):
                    return "it gave two answers to one position"
        elif (player.ask_native(table), stream.position) != (code_of_answer(move), stream_after):
            return f"compiled, it chooses otherwise where plain Python plays {move}; {_HINT}"
    except NativeError as error:
        return f"compiled, it raises {error} where plain Python plays {move}"
    finally:
        stream.position = stream_after
    return ""


def check_parity(player: Player, rules: Rules, positions: int = MOST_POSITIONS, lines: int = MOST_LINES) -> Parity:
    """Play the bot against itself, and look for a difference at each choice.

    A fault in plain play ends the check, since the run will meet and report it.
    """
    budget, table = _LineBudget(lines), new_table(rules)
    # Under some rules a choice is rare, or never comes.
    dealt = (each for deal in range(0, _MOST_ROUNDS, len(rules.doubles)) for each in rounds(table, _SEED, deal))
    compared = 0
    with playing([player]):
        for seat in itertools.islice((seat for _ in dealt for seat in choices(table)), positions):
            stream_before = table.streams[seat].position
            try:
                with budget.spending():
                    move = player.ask_plain(table)
            except KeyboardInterrupt:
                raise
            except BaseException:
                break
            if not is_legal_code(table, code_of_answer(move)):
                break
            if difference := difference_at(player, table, move, stream_before):
                return Parity(compared, difference)
            compared += 1
            answer(table, code_of_answer(move))
    return Parity(compared)
