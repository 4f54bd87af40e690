"""A command's display: a progress bar on a terminal, and now and then a line of progress in a log."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chickensim.text.escaping import printable_lines
from chickensim.text.progress import Display, shown_on

_FIRST_LINE_SECONDS, _LINE_SECONDS = 10, 20

_imported = time.perf_counter()


class _Terminal(Display):
    def __init__(self, label: str) -> None:
        self._label = label
        self._lock = threading.Lock()
        self._bar: Any = None
        self._next_line = time.monotonic() + _FIRST_LINE_SECONDS

    def waiting_since(self) -> float:
        return _process_start()

    def note(self, text: str) -> None:
        with self._lock:
            if self._bar:
                self._bar.console.print(
                    printable_lines(text), markup=False, highlight=False, emoji=False, soft_wrap=True
                )
            else:
                super().note(text)

    def progress(self, fraction: float) -> None:
        if not sys.stderr.isatty():
            if time.monotonic() >= self._next_line:
                self._next_line = time.monotonic() + _LINE_SECONDS
                self.note(f"{self._label}: {fraction:.0%} done")
            return
        with self._lock:
            self._bar = self._bar or self._start()
            task = self._bar.tasks[0]
            if fraction < task.completed - 0.05:
                self._bar.reset(task.id)
            self._bar.update(task.id, completed=max(fraction, task.completed))

    def _start(self) -> Any:
        from rich import progress
        from rich.console import Console

        columns = [progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()]
        bar = progress.Progress(
            self._label, *columns, "left", console=Console(stderr=True), transient=True, redirect_stdout=False
        )
        bar.add_task("", total=1.0)
        bar.start()
        return bar

    def close(self) -> None:
        if self._bar:
            self._bar.stop()


@contextlib.contextmanager
def progress_bar(label: str = "Playing") -> Iterator[None]:
    with contextlib.closing(_Terminal(label)) as terminal, shown_on(terminal):
        yield


def _process_start() -> float:
    """When the process started, by `time.perf_counter`. Off Linux, when this module was imported."""
    if sys.platform != "linux":
        return _imported
    ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
    return min(time.perf_counter() - age, _imported)
