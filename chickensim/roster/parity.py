"""Checks that a bot makes the same moves compiled and plain. A 64-bit overflow or a set's order can part them."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any

from chickensim.compiler import NativeError, answer_code
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.score import close_round
from chickensim.engine.table import OVER, Table, new_table
from chickensim.engine.turn import advance, is_legal, play
from chickensim.roster.player import Player, playing
from chickensim.rules import Rules
from chickensim.tiles import CODES_PER_TILE

# The budget is a count of work, not a time, so that every machine reaches the same verdict.
MOST_POSITIONS = 600
MOST_LINES = 400_000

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


def check_parity(player: Player, rules: Rules, positions: int = MOST_POSITIONS, lines: int = MOST_LINES) -> Parity:
    """Play the bot against itself. With no native code, it is compared with itself.

    A fault in plain play ends the check, since the run will meet and report it.
    """
    budget = _LineBudget(lines)
    compared = 0
    with playing([player]):
        for table in _choices(rules, positions):
            stream = table.streams[table.seat]
            start = stream.position
            try:
                with budget.spending():
                    answer = player.ask_plain(table)
            except KeyboardInterrupt:
                raise
            except BaseException:
                break
            code, end = answer_code(answer), stream.position
            if not is_legal(table, *divmod(code, CODES_PER_TILE)):
                break
            stream.position = start
            if not player.native:
                if (again := _asked_again(player, table)) is not None and again != code:
                    return Parity(compared, "it gave two answers to one position")
            else:
                try:
                    native_code = player.ask_native(table)
                except NativeError as error:
                    return Parity(compared, f"compiled, it raises {error} where plain Python plays {answer}")
                if (native_code, stream.position) != (code, end):
                    return Parity(
                        compared, f"compiled, it chooses otherwise where plain Python plays {answer}; {_HINT}"
                    )
            compared += 1
            play(table, *divmod(code, CODES_PER_TILE))
    return Parity(compared)


def _asked_again(player: Player, table: Table) -> int | None:
    try:
        return answer_code(player.ask_plain(table))
    except Exception:
        return None


def _choices(rules: Rules, count: int) -> Iterator[Table]:
    """Up to `count` positions with a choice. The caller makes a move in each."""
    table = new_table(rules)
    rounds = 0
    while True:
        begin_game(table, _SEED, rounds)
        more = True
        while more:
            deal_round(table)
            advance(table)
            while table.step != OVER and count > 0:
                count -= 1
                yield table
                advance(table)
            rounds += 1
            # Under some rules a choice is rare, or never comes.
            if count == 0 or rounds >= MOST_POSITIONS // 2:
                return
            more = close_round(table)
