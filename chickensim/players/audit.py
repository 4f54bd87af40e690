"""The audit: while a run plays, a sample of the compiled bots' choices is asked of plain Python too.

The engine picks the choices by the seed, so a difference is found at any `--jobs`. Each may run so many lines of
Python, drawn such that a move of N lines is seen through with a chance of about _USUAL_LINES / N. So a slow bot's
audit costs little more than a quick one's.
"""

import dataclasses
import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from chickensim.engine.stream import derive
from chickensim.engine.table import Table
from chickensim.players.asking import compiled_move
from chickensim.players.player import Player
from chickensim.players.redo import Mismatch
from chickensim.players.trial import MOST_LINES, LineBudget, difference_from_plain
from chickensim.roster.prepared import PreparedBot
from chickensim.text.progress import note
from chickensim.tiles import Move
from chickensim.workers import heartbeat

P = ParamSpec("P")
T = TypeVar("T")

_USUAL_LINES = 200

_distrusted: dict[str, str] = {}  # the difference, by the digest of a bot's source


def audited_move(player: Player, table: Table) -> Move | None:
    """`compiled_move`, with Python asked too. Raises Mismatch if the two differ."""
    stream_before = table.streams[table.seat].position
    if not (move := compiled_move(player, table)):
        return None
    lines = _USUAL_LINES * MOST_LINES // (1 + derive(stream_before, table.turn_count) % MOST_LINES)
    with heartbeat.doing(heartbeat.CHECKING):
        difference = difference_from_plain(player, table, move, stream_before, LineBudget(min(lines, MOST_LINES)))
    if difference:
        # An isolated bot is told no deal's number.
        deal = f" of deal {table.deal + 1}" if table.deal >= 0 else ""
        raise Mismatch(player.bot.name, player.bot.source.digest, f"in round {table.round + 1}{deal}, {difference}")
    return move


def distrust(mismatch: Mismatch, quietly: bool = False) -> None:
    """Tell the user, and have `as_trusted` make that bot plain from now on."""
    if not quietly:
        note(f"{mismatch} Its rounds are played again in plain Python.")
    _distrusted[mismatch.digest] = mismatch.difference


def as_trusted(bot: PreparedBot) -> PreparedBot:
    """The bot, made plain if it has failed an audit."""
    difference = _distrusted.get(bot.source.digest)
    return dataclasses.replace(bot, compiled=False, why_plain=difference, differs=True) if difference else bot


def restarting_plain(command: Callable[P, T]) -> Callable[P, T]:
    """Have a command that prepares its own bots start again whenever one of them fails an audit."""

    @functools.wraps(command)
    def restarting(*args: P.args, **kwargs: P.kwargs) -> T:
        while True:
            try:
                return command(*args, **kwargs)
            except Mismatch as mismatch:
                distrust(mismatch)

    return restarting
