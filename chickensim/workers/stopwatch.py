"""Measures a process's own time: what it spends computing or asleep, and not what it spends waiting for a core."""

import contextlib
import ctypes
import os
import sys
import time
from collections.abc import Iterator

_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
# The kernel brings a running process's time up to date only at its own ticks, so that arrives in lumps.
_KERNEL_LAG = 0.02
_RESOLUTION = 0.005  # since asking the kernel takes as long as a quick bot's move
_TIMER_LAG = 0.0003  # by which a wait outlasts its time-out on an idle machine


class Stopwatch:
    """The kernel counts the computing. Sleep is sampled: whoever waits for the process calls `add_sleep` now and then.

    Off Linux, a process always seems asleep and never computes, so all the time spent waiting for it counts.
    """

    def __init__(self, pid: int) -> None:
        self._pid, self._seconds = pid, 0.0
        clock = ctypes.c_int()
        self._clock = clock.value if _LIBC and _LIBC.clock_getcpuclockid(pid, ctypes.byref(clock)) == 0 else None
        self._due = self._computed = 0.0
        self._read_at = time.perf_counter()

    def read(self) -> float:
        """The seconds so far. They never pass quicker than the clock's, however many cores it uses."""
        now, computed = time.perf_counter(), self._computed
        if now - self._read_at < _RESOLUTION:
            return self._seconds
        with contextlib.suppress(OSError):
            computed = computed if self._clock is None else time.clock_gettime(self._clock)
        due = self._due + computed - self._computed
        counted = min(due, now - self._read_at)
        self._seconds, self._due = self._seconds + counted, min(due - counted, _KERNEL_LAG)
        self._computed, self._read_at = computed, now
        return self._seconds

    @property
    def computed(self) -> float:
        """The CPU seconds as of the last `read`, without sleep. Off Linux the two cannot be told apart."""
        return self._seconds if self._clock is None else self._computed

    def add_sleep(self, waited: float, asked_for: float) -> None:
        """Count a wait at whose end it was asleep, but not the part that a busy or sleeping machine has added."""
        self._due += min(waited, asked_for + _TIMER_LAG)

    def is_asleep(self) -> bool:
        """Whether none of its threads is running or ready to."""
        return not any(state == b"R" for state in self._states())

    def _states(self) -> Iterator[bytes]:
        for thread in threads_of(self._pid):
            with contextlib.suppress(OSError), open(f"{thread}/stat", "rb", buffering=0) as status:  # noqa: PTH123
                # The state follows the thread's name, which is in brackets and may hold any.
                yield status.read().rpartition(b") ")[2][:1]


def threads_of(pid: int) -> list[str]:
    """The folder under /proc of each thread of a process. There are none if it has gone, or off Linux."""
    try:
        return [f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]  # noqa: PTH208
    except OSError:
        return []
