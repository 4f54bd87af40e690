"""The time and the memory that a bot may use."""

import contextlib
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass

from chickensim.errors import InputError
from chickensim.text.numbers import parse_whole
from chickensim.workers.heartbeat import CHECKING, LOCATING, PLAYING

DEFAULT_MOVE_TIMEOUT = 10.0
DEFAULT_MEAN_MOVE_TIME = 0.01  # in a league
DEFAULT_MEMORY_MB = 2048

_LOCATING_SECONDS = 1.5


@dataclass(frozen=True)
class Limits:
    move_seconds: float = DEFAULT_MOVE_TIMEOUT
    memory_mb: int = DEFAULT_MEMORY_MB
    mean_move_seconds: float = math.inf  # binds only a bot in a process of its own

    def seconds_for(self, activity: int) -> float:
        seconds = {PLAYING: self.move_seconds, CHECKING: max(5.0, self.move_seconds), LOCATING: _LOCATING_SECONDS}
        return seconds.get(activity, max(5.0, 3 * self.move_seconds))

    def overtime_text(self, activity: int) -> str:
        """Completes a sentence about a bot that has run out of time."""
        over = " over one move (--move-timeout)" if activity == PLAYING else ""
        return f"took more than {self.seconds_for(activity):g} s{over}"

    @property
    def slowness_text(self) -> str:
        """The same, for one whose moves are too slow on the whole."""
        return f"took more than {self.mean_move_seconds:g} s a move on average (--mean-move-time)"


# A worker replaces these with its supervisor's.
current = Limits()


@contextlib.contextmanager
def in_force(limits: Limits) -> Iterator[None]:
    """Holds the external bots to these limits, in a process that asks them itself and has no supervisor."""
    global current
    former, current = current, limits
    try:
        yield
    finally:
        current = former


def checked_limits(move_timeout: float, mean_move_time: float = math.inf) -> Limits:
    """The limits that the options and the environment ask for. Raises InputError."""
    memory_mb = parse_whole(os.environ.get("CHICKENSIM_MEMORY_MB", DEFAULT_MEMORY_MB), "CHICKENSIM_MEMORY_MB", 256)
    return Limits(checked_seconds(move_timeout, "--move-timeout"), memory_mb, mean_move_time)


def checked_seconds(seconds: object, option: str) -> float:
    if isinstance(seconds, bool) or not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise InputError(f"{option} must be a number of seconds above 0, not {seconds!r}.")
    return seconds
