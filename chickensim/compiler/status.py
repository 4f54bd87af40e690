"""The two ways in which compiling can fall short: an obstacle to a whole bot, and the status of one move.

Every compiled function returns a status, which is 0 if all went well. Any other says where and why it failed.
"""

from typing import NamedTuple

# A status holds the number of a reason in these low bits, and the number of a location above them. A bot that hands a
# move back answers with the negative of its status.
REASON_BITS = 14
# Set in a reason whose exception may no longer be caught by compiled code.
UNCATCHABLE = 1 << REASON_BITS - 1
# The status of a seat that Python has taken over without a hand-back. It has this number in every bot.
LEFT_TO_PYTHON = 1


class Obstacle(Exception):
    """Why a whole bot plays as plain Python. `source` counts the bot's files, so a cached one fits a moved file."""

    def __init__(self, source: int, line: int, reason: str) -> None:
        super().__init__(source, line, reason)
        self.source, self.line, self.reason = source, line, reason


class StatusTable(NamedTuple):
    """What the numbers in a status stand for. A location is a source and a line. Line 0 is the first of `choose`."""

    locations: list[tuple[int, int]]
    reasons: list[str]

    def explain(self, status: int) -> tuple[int, int, str]:
        location, reason = divmod(status, 1 << REASON_BITS)
        source, line = self.locations[location]
        return source, line, self.reasons[reason % UNCATCHABLE]
