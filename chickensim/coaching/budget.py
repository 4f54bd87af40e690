"""How many rounds the coach can afford. It counts a bot's work rather than its time, so a seed repeats its advice."""

import contextlib
import dataclasses
import itertools
import sys
from types import FrameType
from typing import Any

from chickensim.engine.driver import answer, choices, rounds
from chickensim.faults.attribution import result_of
from chickensim.faults.fault import FaultError
from chickensim.players.asking import ask
from chickensim.players.player import playing
from chickensim.players.preparation import players_of, run_beside_the_bot
from chickensim.players.supervised_table import supervised_table
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.rules import Rules
from chickensim.workers.logs import unheard
from chickensim.workers.pool import Pool

CHOICES_A_TILE = 0.4  # in a typical round, for each tile of the set

# Rough costs on one core, fitted to the shipped bots.
_SECONDS_A_TILE = 3e-8  # the engine's, for each tile of the set in each round
_SECONDS_A_COMPILED_LINE = 8e-11
_SECONDS_A_PLAIN_LINE = 1e-7
_SECONDS_A_PLAIN_AMENDMENT = 4e-5
_SECONDS_A_TRIP = 1e-6  # of a question to a sandbox and back
_SECONDS_A_PROGRAMS_CHOICE = 5e-5  # a guess, since its lines cannot be counted
# Plain Python plays so few rounds that it is given longer.
_PATIENCE = 3
_LINES_A_CALL = 10  # of the view, or of a library

_MOST_CHOICES = 30
_MOST_LINES = 100_000
_MOST_ROUNDS = 100
_LINES_OF_A_SEARCH = 3_000_000  # for a bot that does not finish one move within _MOST_LINES


def rounds_within(seconds: float, pool: Pool, bot: PreparedBot, field: PreparedBot, rules: Rules) -> int:
    """About the rounds that one core plays in that time, of the amended bot in its field. Plain bots get longer."""
    own = _seconds_a_choice(pool, bot, rules)
    theirs = own if field.is_same_bot(bot) else _seconds_a_choice(pool, field, rules)
    # An amendment has to work out the bot's habits again.
    amended = 2 * own + _SECONDS_A_PLAIN_AMENDMENT * (not bot.compiled)
    choice = (amended + (rules.players - 1) * theirs) / rules.players
    seconds *= 1 if bot.compiled and field.compiled else _PATIENCE
    return int(float(f"{seconds / (rules.tile_count * (_SECONDS_A_TILE + CHOICES_A_TILE * choice)):.1g}"))


def _seconds_a_choice(pool: Pool, bot: PreparedBot, rules: Rules) -> float:
    if bot.source.is_program:
        return _SECONDS_A_PROGRAMS_CHOICE
    roster = Roster(rules, 0, (dataclasses.replace(bot, compiled=False),))
    lines = result_of(pool.submit(run_beside_the_bot, roster, _lines_a_choice), roster)
    # An isolated bot could report any figure.
    lines = min(max(0.0, lines), _LINES_OF_A_SEARCH)
    a_line = _SECONDS_A_COMPILED_LINE if bot.compiled else _SECONDS_A_PLAIN_LINE
    return lines * a_line + _SECONDS_A_TRIP * bot.source.isolated


def _lines_a_choice(roster: Roster) -> float:
    """In a worker. A fault only ends the count, since the tryouts will meet it and say where."""
    (player,), table = players_of(roster), supervised_table(roster)
    sources = player.sources
    lines = answered = 0

    def is_the_bots(frame: FrameType | None) -> bool:
        """A shipped bot that it imports is part of its work."""
        return frame is not None and (
            frame.f_code.co_filename in sources or frame.f_globals.get("__name__", "").startswith("chickensim.bots.")
        )

    def count_line(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        # Not the lines of other files, whose caches make them depend on what this worker did before.
        if not is_the_bots(frame):
            lines += _LINES_A_CALL * is_the_bots(frame.f_back)
            return None
        lines += 1
        if lines > _MOST_LINES:
            raise TimeoutError
        return count_line

    dealt = itertools.islice((each for deal in itertools.count() for each in rounds(table, 0, deal)), _MOST_ROUNDS)
    with playing([player]), unheard(), contextlib.suppress(FaultError):
        for _ in itertools.islice((seat for _ in dealt for seat in choices(table)), _MOST_CHOICES):
            before = sys.gettrace()
            sys.settrace(count_line)
            try:
                move = ask(player, table, roster)
            finally:
                sys.settrace(before)
            answer(table, move._key)
            answered += 1
    return lines / answered if answered else _LINES_OF_A_SEARCH * (lines > _MOST_LINES)
