"""How work in progress talks to whoever started it."""

import sys
import time

from chickensim.text.escaping import printable_lines


class Observer:
    """Notes go to standard error, and progress nowhere. The command line puts a bar in its place."""

    def note(self, text: str) -> None:
        print(printable_lines(text), file=sys.stderr, flush=True)

    def progress(self, fraction: float) -> None:
        pass


class Pace:
    """Timed from the first sign of progress, since what comes before it is start-up."""

    def __init__(self) -> None:
        self._initial: float | None = None
        self._start: tuple[float, float] | None = None
        self.elapsed = 0.0

    def seconds_left(self, fraction: float) -> float | None:
        if self._initial is None:
            self._initial = fraction
        if self._start is None:
            self._start = (time.monotonic(), fraction) if fraction > self._initial else None
            return None
        self.elapsed, gained = time.monotonic() - self._start[0], fraction - self._start[1]
        return self.elapsed * (1 - fraction) / gained if gained > 0 else None


def duration_text(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"
