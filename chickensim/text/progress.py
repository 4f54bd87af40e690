"""Notes and progress for the user. They go to the display in force, which a command or a worker may replace."""

import contextlib
import contextvars
import sys
import time
from collections.abc import Callable, Iterator

from chickensim.text.escaping import printable_lines


class Display:
    """The default: notes go to standard error, and progress is not shown."""

    def note(self, text: str) -> None:
        print(printable_lines(text), file=sys.stderr, flush=True)

    def progress(self, fraction: float) -> None:
        pass

    def waiting_since(self) -> float:
        """When the user began to wait, on the clock of `time.perf_counter`."""
        return time.perf_counter()


_in_force = contextvars.ContextVar("display", default=Display())  # noqa: B039  (it holds no state)


def display() -> Display:
    return _in_force.get()


def note(text: str) -> None:
    display().note(text)


@contextlib.contextmanager
def shown_on(other: Display) -> Iterator[None]:
    token = _in_force.set(other)
    try:
        yield
    finally:
        _in_force.reset(token)


def portion(low: float, high: float) -> contextlib.AbstractContextManager[None]:
    """Show progress from 0 to 1 as progress from `low` to `high`, for work that is a part of a larger piece."""
    return shown_on(_Relay(low=low, high=high))


def only_notes(wanted: Callable[[str], bool]) -> contextlib.AbstractContextManager[None]:
    """Leave out the notes that `wanted` refuses."""
    return shown_on(_Relay(wanted))


def each_note_once() -> contextlib.AbstractContextManager[None]:
    told: set[str] = set()

    def is_new(text: str) -> bool:
        is_known = text in told
        told.add(text)
        return not is_known

    return only_notes(is_new)


class _Relay(Display):
    def __init__(self, wanted: Callable[[str], bool] = bool, low: float = 0.0, high: float = 1.0) -> None:
        self._outer, self._wanted, self._low, self._high = display(), wanted, low, high

    def note(self, text: str) -> None:
        if self._wanted(text):
            self._outer.note(text)

    def progress(self, fraction: float) -> None:
        self._outer.progress(self._low + (self._high - self._low) * fraction)


class Pace:
    """An estimate of the time left. It counts from the first sign of progress, and so leaves out start-up."""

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
