"""Places in a bot's code at which it cannot be compiled, or hands a move back to Python."""

from typing import NamedTuple

# A status is a place's number and then a reason's, in these low bits. A bot's answer for a hand-back is its negative.
REASON_BITS = 14
# Set in a reason whose exception may no longer be caught by compiled code.
UNCATCHABLE = 1 << REASON_BITS - 1


class Obstacle(Exception):
    """Why a whole bot plays as plain Python. `source` counts the bot's files, so a cached one fits a moved file."""

    def __init__(self, source: int, line: int, reason: str, keeps_state: bool = False) -> None:
        super().__init__(source, line, reason, keeps_state)
        self.source, self.line, self.reason, self.keeps_state = source, line, reason, keeps_state


class StatusTable(NamedTuple):
    """What the numbers in a status stand for. A place is a source and a line, and line 0 is the first of `choose`."""

    locations: list[tuple[int, int]]
    reasons: list[str]

    def explain(self, status: int) -> tuple[int, int, str]:
        location, reason = divmod(status, 1 << REASON_BITS)
        source, line = self.locations[location]
        return source, line, self.reasons[reason % UNCATCHABLE]
