"""What a bot's move costs, for the coach's budget.

Its work is counted rather than timed, so that a seed gives the same advice on any machine. The clock overrules the
count only for a bot that is far slower than its lines can explain, such as one that sleeps, and not because the
machine is slow or busy.
"""

import contextlib
import dataclasses
import itertools
import math
import operator
import sys
import time
import timeit
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from chickensim.engine.driver import answer, choices, rounds
from chickensim.faults.attribution import result_of
from chickensim.faults.fault import FaultError
from chickensim.players.asking import ask
from chickensim.players.batch_asking import cpu_clock
from chickensim.players.external.external_player import ExternalPlayer
from chickensim.players.player import Player, playing
from chickensim.players.preparation import players_of, run_beside_the_bot
from chickensim.players.supervised_table import supervised_table
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.rules import Rules
from chickensim.workers.logs import unheard
from chickensim.workers.pool import Pool

# Rough costs on one core, fitted to the shipped bots.
_SECONDS_A_COMPILED_LINE = 8e-11
_SECONDS_A_PLAIN_LINE = 1e-7
_SECONDS_A_TRIP = 1e-6  # of a question to a sandbox and back
_SECONDS_A_PROGRAMS_CHOICE = 5e-5  # a guess, since its lines cannot be counted
_SECONDS_A_YARDSTICK = 1e-3  # of the sum in `_slowness`
_LINES_A_CALL = 10  # of the view, or of a library
_LINES_A_LIBRARYS_OWN_CALL = 5

_MOST_CHOICES, _MOST_ROUNDS, _MOST_SECONDS = 30, 100, 3.0
_MOST_PROGRAMS_CHOICES = 300  # since its clock moves in steps of some milliseconds
_MOST_LINES = 100_000
_LINES_OF_A_SEARCH = 3_000_000  # for a bot that does not finish one move within _MOST_LINES
# The clock is believed if it says this much, and this many times the count.
_SURELY_SLOW, _FAR_SLOWER = 5e-4, 4


class _Clocks(NamedTuple):
    """A reading of a player's clocks, or how far they moved during a choice."""

    elapsed: float
    computed: float  # the seconds for which this thread ran
    waits: int  # how often it gave up its core, as it does to sleep. Having the core taken from it does not count.


def seconds_a_choice(pool: Pool, bot: PreparedBot, rules: Rules) -> float:
    def measured(task: Callable[[Roster], float], entrant: PreparedBot, most: float) -> float:
        roster = Roster(rules, 0, (entrant,))
        # An isolated bot could report any figure.
        return min(max(0.0, result_of(pool.submit(run_beside_the_bot, roster, task), roster)), most)

    counted = _SECONDS_A_PROGRAMS_CHOICE
    if not bot.source.is_program:
        lines = measured(_lines_a_choice, dataclasses.replace(bot, compiled=False), _LINES_OF_A_SEARCH)
        counted = lines * (_SECONDS_A_COMPILED_LINE if bot.compiled else _SECONDS_A_PLAIN_LINE)
        counted += _SECONDS_A_TRIP * bot.source.isolated
    timed = measured(_timed_choice, bot, 3600)
    return _roughly(timed) if timed > max(_SURELY_SLOW, _FAR_SLOWER * counted) else counted


def _roughly(amount: float) -> float:
    """The nearest power of four, which is seldom changed by a cache or by the pace of the machine."""
    return 4.0 ** round(math.log(amount, 4)) if amount > 0 else 0.0


def _timed_choice(roster: Roster) -> float:
    """In a worker. The seconds of a choice on an idle machine of the usual speed."""
    is_program = roster.entrants[0].source.is_program
    count = _MOST_PROGRAMS_CHOICES if is_program else _MOST_CHOICES
    if is_program:
        _ask_a_few(roster, None, count)  # to start a process for each seat, and warm it up
    before, answers, after = _slowness(), sorted(_ask_a_few(roster, None, count)), _slowness()
    answers = answers[:-1] or answers  # The longest may have imported something.
    if is_program or sys.platform != "linux":
        seconds = [clocks.elapsed for clocks in answers]
    else:
        seconds = [clocks.elapsed if clocks.waits else clocks.computed / max(before, after) for clocks in answers]
    return sum(seconds) / max(len(seconds), 1)


def _slowness() -> float:
    """How many times as long as the usual machine this one takes to run Python just now."""
    return timeit.timeit("sum(n * n for n in range(20_000))", timer=cpu_clock, number=1) / 1e9 / _SECONDS_A_YARDSTICK


def _read_clocks(player: Player) -> _Clocks:
    if isinstance(player, ExternalPlayer):
        # A program's processes know their own time, which leaves out waiting for a core.
        return _Clocks(sum(process.seconds for process in player.processes.values()), 0.0, 0)
    waits = 0
    if sys.platform == "linux":
        import resource

        waits = resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw
    return _Clocks(time.perf_counter(), cpu_clock() / 1e9, waits)


def _lines_a_choice(roster: Roster) -> float:
    """In a worker."""
    sources = players_of(roster)[0].sources
    lines = library_calls = 0

    def is_the_bots(frame: FrameType | None) -> bool:
        """A shipped bot that it imports is part of its work."""
        return frame is not None and (
            frame.f_code.co_filename in sources or frame.f_globals.get("__name__", "").startswith("chickensim.bots.")
        )

    def count_line(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines, library_calls
        if not is_the_bots(frame):
            lines += _LINES_A_CALL * is_the_bots(frame.f_back)
            library_calls += not frame.f_globals.get("__name__", "").startswith("chickensim.")
            return None
        lines += 1
        if lines > _MOST_LINES:
            raise TimeoutError
        return count_line

    _ask_a_few(roster, count_line, 3)  # to fill the libraries' caches
    lines = library_calls = 0
    answered = len(_ask_a_few(roster, count_line))
    if not answered:
        return _LINES_OF_A_SEARCH * (lines > _MOST_LINES)
    return lines / answered + _LINES_A_LIBRARYS_OWN_CALL * _roughly(library_calls // answered)


def _ask_a_few(roster: Roster, trace: Any, count: int = _MOST_CHOICES) -> list[_Clocks]:
    """What each answer took. A fault only ends them, since the tryouts will meet it and say where."""
    (player,), table, answers = players_of(roster), supervised_table(roster), list[_Clocks]()
    dealt = itertools.islice((each for deal in itertools.count() for each in rounds(table, 0, deal)), _MOST_ROUNDS)
    player.forget_games()
    with playing([player]), unheard(), contextlib.suppress(FaultError):
        for _ in itertools.islice((seat for _ in dealt for seat in choices(table)), count):
            before, began = sys.gettrace(), _read_clocks(player)
            sys.settrace(trace)
            try:
                move = ask(player, table, roster)
            finally:
                sys.settrace(before)
            answers.append(_Clocks._make(map(operator.sub, _read_clocks(player), began)))
            answer(table, move._key)
            if sum(clocks.elapsed for clocks in answers) > _MOST_SECONDS:
                break
    return answers
