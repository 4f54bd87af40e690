"""What a broken bot did, told so that its author can find it."""

import dataclasses
import os
import reprlib
from dataclasses import dataclass
from pathlib import Path

from chickensim.bot.position_text import position_text
from chickensim.bot.view import view_of
from chickensim.engine.table import Table
from chickensim.errors import BotError
from chickensim.records.record import Record
from chickensim.records.tables import record_of
from chickensim.roster.player import Player, place_of
from chickensim.roster.roster import Roster
from chickensim.roster.source import BotSource
from chickensim.rules.spelling import rules_arguments
from chickensim.text.escaping import printable_lines
from chickensim.text.wording import command_text
from chickensim.tiles import Move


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

    @property
    def headline(self) -> str:
        """Who did what and where, on one line."""
        return str(self).splitlines()[0]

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
    """What a bot did in a process of its own, at the question of that `index`. Whoever knows the table tells more."""

    def __init__(self, what: str, place: str = "", index: int = 0, request: str = "") -> None:
        super().__init__(what)
        self.what, self.place, self.index, self.request = what, place, index, request


class Overtime(Misplay):
    """It has passed the limit on the mean time of its moves."""


def fault_at(roster: Roster, table: Table, what: str, place: str = "") -> Fault:
    """The fault of the bot that is to move at a table."""
    seated = [roster.entrants[index] for index in table.entrants[: roster.rules.players]]
    fault = Fault(
        seated[table.seat].name, what, place, table.deal + 1, table.round + 1, table.seat,
        position_text(view_of(table, table.seat)), record=record_of(table),
    )  # fmt: skip
    # The command would give the seed away, and run the bots unconfined.
    if not all(entrant.argument and not entrant.source.isolated for entrant in seated):
        return fault
    where = ["--seed", roster.seed, "--deal", fault.deal, "--round", fault.round]
    command = command_text("watch", [entrant.spec for entrant in seated], *rules_arguments(roster.rules), *where)
    return dataclasses.replace(fault, command=command)


def misplay_fault(roster: Roster, table: Table, misplay: Misplay) -> Fault:
    fault = fault_at(roster, table, misplay.what, misplay.place)
    request = f"\nIt was sent:\n  {misplay.request}" if misplay.request else ""
    return dataclasses.replace(fault, position=fault.position + request)


def describe_error(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"tried to exit the process, with status {error.code!r}"
    try:
        message = str(error)[:500]
    except Exception:
        message = ""
    return f"raised {type(error).__name__}" + (f": {message}" if message else "")


def describe_answer(answer: object) -> str:
    if isinstance(answer, Move):
        return f"returned the illegal move {answer}, which is not in view.moves"
    if answer is None:
        return "returned no move (None)"
    return f"returned the {type(answer).__name__} {reprlib.repr(answer)}, which is not a move from view.moves"


def advice_on(error: BaseException, source: BotSource) -> str:
    """For a bot that looked in the working folder for a file that lies beside it, a sentence with the cure."""
    if not (isinstance(error, OSError) and source.path):
        return ""
    # NumPy's text readers give the name only in their message.
    name = str(error.filename or str(error).removesuffix(" not found."))
    if Path(name).is_absolute() or os.path.exists(name) or not os.path.exists(Path(source.path).parent / name):  # noqa: PTH110
        return ""
    return f". It lies beside the bot, so write: Path(__file__).parent / {name!r}, after `from pathlib import Path`"


def plain_fault(roster: Roster, table: Table, player: Player, error: BaseException) -> Fault:
    """The fault of the bot that is to move, which has raised."""
    if isinstance(error, Misplay):
        return misplay_fault(roster, table, error)
    if isinstance(error, FaultError) and roster.entrants[table.entrants[table.seat]].source.is_remote:
        return error.fault
    what = describe_error(error) + advice_on(error, roster.entrants[table.entrants[table.seat]].source)
    return fault_at(roster, table, what, place_of(error, player.loaded.sources.__contains__))
