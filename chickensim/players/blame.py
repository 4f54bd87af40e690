"""Blames a bot for what goes wrong while it is asked.

It takes two steps. An exception from the bot's code becomes a `Misplay`, which says what it did and on which line.
That becomes a `Fault`, with the position, in the process that has the whole table: a sandbox never does.
"""

import bdb
import traceback
from typing import NoReturn

from chickensim.engine.table import Table
from chickensim.faults.fault import (
    FaultError,
    Misplay,
    Overtime,
    SlowBotError,
    advice_on,
    describe_error,
    fault_at,
    place_of,
    traceback_of,
)
from chickensim.players.player import Player
from chickensim.players.redo import Mismatch, Slip
from chickensim.roster.importer import remember_source
from chickensim.roster.roster import Roster
from chickensim.workers import heartbeat


def raise_misplay(player: Player, error: BaseException) -> NoReturn:
    """Raise what came out of a call to the player as its Misplay, unless that is none of its code's doing."""
    # The player of a bot in another process has already said what happened there.
    if player.bot.source.is_external or isinstance(error, Mismatch | Slip):
        raise error
    # Ctrl-C never reaches a supervised process, so there the bot must have raised it.
    if _is_interruption(error) and not heartbeat.current.is_shared:
        raise KeyboardInterrupt from None
    # Another version of the same file may have been loaded since.
    for name, text in player.sources.items():
        remember_source(name, text)
    what, is_source = describe_error(error) + advice_on(error, player.bot.source), player.sources.__contains__
    raise Misplay(what, place_of(error, is_source), traceback=traceback_of(error, is_source)) from error


def raise_fault(player: Player, table: Table, misplay: Misplay, roster: Roster | None) -> NoReturn:
    """Raise the FaultError of the player, which sits in the seat that is to move."""
    kind = SlowBotError if isinstance(misplay, Overtime) else FaultError
    raise kind(fault_at(player.bot.name, table, misplay, roster)) from misplay.__cause__


def _is_interruption(error: BaseException) -> bool:
    """Ctrl-C, or `quit` in the debugger, which from Python 3.14 on exits."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    is_quit = isinstance(error, SystemExit) and frame.f_globals.get("__name__") == "pdb"
    return is_quit or isinstance(error, KeyboardInterrupt | bdb.BdbQuit)
