"""The check of compiled code against plain Python: at one choice, and in a trial before a bot's first run."""

import collections
import contextlib
import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any

from chickensim.bot.sequences import moves_by_code
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.moves import is_legal_code
from chickensim.engine.table import Table, new_table
from chickensim.roster.player import Player, code_of_answer, playing
from chickensim.rules import Rules

# A budget is a count of work, not a time, so that every machine reaches the same verdict.
MOST_POSITIONS = 600
MOST_LINES = 400_000

_MOST_ROUNDS = 300  # under some rules a choice is rare, or never comes
_SEED = 20_260_101


@dataclass(frozen=True)
class Parity:
    """What a trial found."""

    positions: int  # how many were compared; none, for a bot too slow as plain Python
    difference: str = ""
    handed_back: int = 0  # in how many more the compiled bot left the choice to Python
    why_handed_back: str = ""  # the commonest reason, with its place


class _OutOfLines(BaseException):
    pass


class LineBudget:
    """Stops Python code once it has run so many lines."""

    def __init__(self, lines: int) -> None:
        self._lines_left = lines

    @property
    def is_spent(self) -> bool:
        return self._lines_left < 0

    @contextlib.contextmanager
    def spending(self) -> Iterator[None]:
        """Look at `is_spent` afterwards: the code is then cut short, or has caught the exception and gone astray."""
        before = sys.gettrace()
        sys.settrace(self._trace)
        try:
            with contextlib.suppress(_OutOfLines):
                yield
        finally:
            sys.settrace(before)

    def _trace(self, frame: FrameType, event: str, arg: Any) -> Any:
        self._lines_left -= 1
        # Not in the code that ends the spending, which must run, nor as a generator is closed, which would print it.
        if self._lines_left < 0 and event == "line" and frame.f_code.co_filename not in (__file__, contextlib.__file__):
            raise _OutOfLines
        return self._trace


def difference_from_plain(
    player: Player, table: Table, code: int, stream_before: int, budget: LineBudget | None
) -> str:
    """How plain Python departs from the legal move that the bot has just given. Empty if it does not.

    It is given the random stream as that was before the move, and must leave it where the move did.
    """
    stream, move = table.streams[table.seat], moves_by_code(table.rules)[code]
    stream_after, stream.position = stream.position, stream_before
    plain: object = None
    try:
        with budget.spending() if budget else contextlib.nullcontext():
            plain = player.ask_plain(table)
        if code_of_answer(plain) != code:
            difference = f"it plays {move} compiled, but {plain} as plain Python"
        else:
            difference = "it draws at random otherwise than as plain Python" * (stream.position != stream_after)
    except (Exception, SystemExit) as error:
        difference = f"it plays {move} compiled, but raises {type(error).__name__} as plain Python"
    stream.position = stream_after
    return "" if budget and budget.is_spent else difference


def check_parity(player: Player, rules: Rules, positions: int = MOST_POSITIONS, lines: int = MOST_LINES) -> Parity:
    """Play a bot against itself, and ask it again in plain Python at each choice.

    A bot with no native code is so compared with itself. A fault ends the trial, since the run will report it.
    """
    budget, table = LineBudget(lines), new_table(rules)
    dealt = (each for deal in range(0, _MOST_ROUNDS, len(rules.doubles)) for each in rounds(table, _SEED, deal))
    compared, difference, handed_back = 0, "", collections.Counter[int]()
    with playing([player]):
        for seat in itertools.islice((seat for _ in dealt for seat in choices(table)), positions):
            stream_before = table.streams[seat].position
            native = player.ask_native(table) if player.native else None
            is_handed_back = native is not None and native < 0
            if native is not None and is_handed_back:
                handed_back[native] += 1
            code = _plain_code(player, table, budget) if native is None or native < 0 else native
            if code is None or not is_legal_code(table, code):
                break
            if not is_handed_back:
                player.forget_games()
                difference = difference_from_plain(player, table, code, stream_before, budget)
                if difference or budget.is_spent:
                    break
                compared += 1
            answer(table, code)
    why = player.why_handed_back(handed_back.most_common()[0][0]) if handed_back else ""
    return Parity(compared, difference, handed_back.total(), why)


def _plain_code(player: Player, table: Table, budget: LineBudget) -> int | None:
    """A plain answer by a new instance. None if the bot raises, or the budget runs out."""
    player.forget_games()
    with contextlib.suppress(Exception, SystemExit), budget.spending():
        code = code_of_answer(player.ask_plain(table))
        return None if budget.is_spent else code
    return None
