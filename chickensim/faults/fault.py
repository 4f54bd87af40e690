"""What a broken bot did, told so that its author can find it."""

import os
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from chickensim.bot.position_text import position_text
from chickensim.bot.view import view_of
from chickensim.engine.table import Table
from chickensim.errors import BotError
from chickensim.records.record import Record
from chickensim.records.tables import record_of
from chickensim.roster.roster import Roster
from chickensim.roster.source import BotSource
from chickensim.rules.spelling import rules_arguments
from chickensim.text.escaping import printable_lines
from chickensim.text.wording import command_text

_MOST_FRAMES = 20


@dataclass(frozen=True)
class Fault:
    bot: str
    what: str  # completes a sentence that starts with the bot's name
    place: str = ""
    # The rest is for a fault in play, not on import. Deals and rounds count from 1 here, as they do for `watch`.
    deal: int | None = None
    round: int | None = None
    seat: int | None = None
    position: str = ""
    command: str = ""
    record: Record | None = None  # the round up to the fault
    traceback: str = ""  # of an exception, through the bot's own files

    @property
    def headline(self) -> str:
        """Who did what and where, on one line."""
        return str(self).splitlines()[0]

    @property
    def calls(self) -> str:
        """The traceback under Python's heading. Empty if there is none."""
        return f"Traceback (most recent call last):\n{self.traceback}" if self.traceback else ""

    def __str__(self) -> str:
        lines = [f"{self.bot} {self.what}" + (f" ({self.place})" if self.place else "")]
        if self.deal is not None:
            lines += [f"It sat in seat {self.seat}, in round {self.round} of deal {self.deal}:", self.position]
        if self.command:
            lines += ["To see that round again:", f"  {self.command}"]
        return printable_lines("\n".join(lines))


class FaultError(BotError):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class SlowBotError(FaultError):
    """A bot has been too slow over many moves, which no replay of one deal could confirm."""


class Misplay(Exception):
    """What a bot did wrong when it was asked. Whoever knows the table makes a `Fault` of it.

    A bot in another process is asked many questions at once, and `index` says at which. `request` is what a program
    was sent.
    """

    def __init__(self, what: str, place: str = "", index: int = 0, request: str = "", traceback: str = "") -> None:
        super().__init__(what)
        self.what, self.place, self.index, self.request, self.traceback = what, place, index, request, traceback


class Overtime(Misplay):
    """It has passed the limit on the mean time of its moves."""


def fault_at(bot: str, table: Table, misplay: Misplay, roster: Roster | None = None) -> Fault:
    """The fault of the bot that is to move. Given the table's roster, it has the command that shows the round again."""
    request = f"\nIt was sent:\n  {misplay.request}" if misplay.request else ""
    return Fault(
        bot, misplay.what, misplay.place, table.deal + 1, table.round + 1, table.seat,
        position_text(view_of(table, table.seat)) + request, _watch_command(roster, table) if roster else "",
        record_of(table), misplay.traceback,
    )  # fmt: skip


def _watch_command(roster: Roster, table: Table) -> str:
    seated = [roster.entrants[index] for index in table.entrants[: roster.rules.players]]
    # A function cannot be named in a command. And the seed of isolated bots must stay a secret from their authors.
    if not all(entrant.argument and not entrant.source.isolated for entrant in seated):
        return ""
    where = ["--seed", roster.seed, "--deal", table.deal + 1, "--round", table.round + 1]
    return command_text("watch", [entrant.spec for entrant in seated], *rules_arguments(roster.rules), *where)


def describe_error(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"tried to exit the process, with status {error.code!r}"
    try:
        message = str(error)[:500]
    except Exception:
        message = ""
    return f"raised {type(error).__name__}" + (f": {message}" if message else "")


def advice_on(error: BaseException, source: BotSource) -> str:
    """For a bot that looked in the working folder for a file that lies beside it, a sentence with the cure."""
    if not (isinstance(error, OSError) and source.path):
        return ""
    # NumPy's text readers give the name only in their message.
    name = str(error.filename or str(error).removesuffix(" not found."))
    if Path(name).is_absolute() or os.path.exists(name) or not os.path.exists(Path(source.path).parent / name):  # noqa: PTH110
        return ""
    return f". It lies beside the bot, so write: Path(__file__).parent / {name!r}, after `from pathlib import Path`"


def place_of(error: BaseException, is_source: Callable[[str], bool]) -> str:
    """`mine.py:12`: the last line of the bot's own code that an exception passed through, if any."""
    lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return next((f"{file}:{line}" for file, line in reversed(lines) if is_source(file)), "")


def traceback_of(error: BaseException, is_source: Callable[[str], bool]) -> str:
    """The calls in the bot's own code that led to an exception, as Python prints them. Its message is left out."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_source(frame.filename)]
    return "".join(traceback.format_list(frames[-_MOST_FRAMES:]))
