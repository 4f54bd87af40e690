"""The time and the memory that a bot may use."""

import math
from dataclasses import dataclass

from chickensim.errors import InputError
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


def checked_seconds(seconds: object, option: str) -> float:
    if isinstance(seconds, bool) or not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise InputError(f"{option} must be a number of seconds above 0, not {seconds!r}.")
    return seconds
