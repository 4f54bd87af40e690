"""The trial: before a bot's first run, it plays itself, and each compiled move is asked of plain Python too."""

import collections
import contextlib
import dataclasses
import itertools
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any

from chickensim.compiler import cache, digest, is_authors_module
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import Table, new_table
from chickensim.faults.fault import Misplay
from chickensim.players.asking import compiled_move, plain_move, tell_seat
from chickensim.players.player import Player, playing
from chickensim.players.python_player import PythonPlayer
from chickensim.players.redo import Mismatch
from chickensim.rules import Rules
from chickensim.tiles import Move
from chickensim.workers import heartbeat

# A budget is a count of work, not a time, so that every machine reaches the same verdict.
MOST_POSITIONS = 600
MOST_LINES = 400_000

_MOST_ROUNDS = 300  # under some rules a choice is rare, or never comes
_SEED = 20_260_101
_UNCOUNTED = "chickensim.players."


@dataclass(frozen=True)
class Parity:
    """What a trial found."""

    positions: int  # how many were compared; none, for a bot too slow as plain Python
    difference: str = ""
    handed_back: int = 0  # in how many more the compiled bot left the choice to Python
    why_handed_back: str = ""  # the commonest reason, with its place
    remark: str = ""  # on what it keeps in its module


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
        module = frame.f_globals.get("__name__") or "__main__"
        if module.startswith(_UNCOUNTED):
            return None
        self._lines_left -= 1
        # Only in the bot's own code, since ours has a seat's changes to put away. Nor as a generator is closed, which
        # would print it.
        if self._lines_left < 0 and event == "line" and is_authors_module(module):
            raise _OutOfLines
        return self._trace


def difference_from_plain(
    player: Player, table: Table, move: Move, stream_before: int, budget: LineBudget | None
) -> str:
    """How plain Python departs from the move that the bot has just made. Empty if it does not.

    It is given the random stream as that was before the move, and must leave it where the move did.
    """
    stream = table.streams[table.seat]
    stream_after, stream.position = stream.position, stream_before
    plain = None
    try:
        with budget.spending() if budget else contextlib.nullcontext():
            plain = plain_move(player, table, is_audit=True)
        if plain != move:
            difference = f"it plays {move} compiled, but {plain} as plain Python"
        else:
            difference = "it draws at random otherwise than as plain Python" * (stream.position != stream_after)
    except Misplay as misplay:
        difference = f"it plays {move} compiled, but as plain Python it {misplay.what}"
    except Mismatch as mismatch:
        difference = mismatch.difference
    stream.position = stream_after
    if budget and budget.is_spent:
        player.forget_audits()
        return ""
    return difference


def check_parity(player: Player, rules: Rules, positions: int = MOST_POSITIONS, lines: int = MOST_LINES) -> Parity:
    """Play a bot against itself, and ask it again in plain Python at each choice.

    A bot with no native code is compared with a twin. A fault ends the trial, since the run will report it.
    """
    assert isinstance(player, PythonPlayer)
    second = player if player.native else player.for_other_tables(1)
    with playing([player, second]), heartbeat.doing(heartbeat.CHECKING), contextlib.redirect_stdout(None):
        parity = _play_trial(player, second, rules, positions, lines)
    return dataclasses.replace(parity, remark=player.seats.state.remark)


def _play_trial(player: Player, second: Player, rules: Rules, positions: int, lines: int) -> Parity:
    budget, table = LineBudget(lines), new_table(rules)
    compared, difference, handed_back = 0, "", collections.Counter[int]()
    player.forget_games()
    try:
        for seat in itertools.islice(_choices_of_games(table, rules, [player, second], budget), positions):
            if budget.is_spent:
                break
            stream_before = table.streams[seat].position
            move = compiled = compiled_move(player, table, handed_back)
            if not compiled:
                with budget.spending():
                    move = plain_move(player, table)
            if not move or budget.is_spent:
                break
            if compiled or not player.native:
                difference = difference_from_plain(second, table, move, stream_before, budget)
                if difference or budget.is_spent:
                    break
                compared += 1
            answer(table, move._key)
    except Mismatch as mismatch:
        difference = mismatch.difference
    except Misplay:
        pass
    why = player.why_handed_back(handed_back.most_common()[0][0]) if handed_back else ""
    return Parity(compared, difference, handed_back.total(), why)


def _choices_of_games(table: Table, rules: Rules, players: list[Player], budget: LineBudget) -> Iterator[int]:
    for deal in range(0, _MOST_ROUNDS, len(rules.doubles)):
        for _ in rounds(table, _SEED, deal):
            yield from choices(table)
            for player, seat in itertools.product(dict.fromkeys(players), range(rules.players)):
                if player.hears_of_rounds and not budget.is_spent:
                    # Each is told on a copy, and so draws the same numbers.
                    ended = Table.from_buffer_copy(table)
                    ended.seat = seat
                    with budget.spending():
                        tell_seat(player, ended)


def parity_of(player: Player, rules: Rules, positions: int = MOST_POSITIONS) -> Parity:
    """The outcome of a compiled player's trial, which is kept in the cache."""
    assert player.compilation
    key = digest(
        "parity", player.compilation.key, player.compilation.place, rules, dict(player.bot.parameters), positions
    )
    if stored := cache.get(key):
        return Parity(*json.loads(stored))
    parity = check_parity(player, rules, positions)
    cache.put(key, json.dumps(dataclasses.astuple(parity)).encode())
    return parity
