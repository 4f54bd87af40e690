"""Somewhere to run tasks."""

import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Protocol, Self

from chickensim.tournament.supervisor import Limits, Supervisor

if TYPE_CHECKING:
    from chickensim.tournament.job import Job


class Pool(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks run at once."""

    def submit(self, task: Callable[..., Any], job: "Job | None", *args: Any) -> "Future[Any]":
        """As `Supervisor.run`."""

    def rounds_under_way(self) -> int:
        """The finished rounds of unfinished batches, as far as they are known."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    """Worker processes on this machine, each watched by a thread. They start at once, and end with the `with`."""

    def __init__(self, slots: int, limits: Limits, note: Callable[[str], None]) -> None:
        self.slots = slots
        self._tasks: queue.SimpleQueue[tuple[Future[Any], Any] | None] = queue.SimpleQueue()
        self._supervisors = [Supervisor(limits, note) for _ in range(slots)]
        for supervisor in self._supervisors:
            threading.Thread(target=self._serve, args=(supervisor,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for supervisor in self._supervisors:
            supervisor.close()
            self._tasks.put(None)

    def submit(self, task: Callable[..., Any], job: "Job | None", *args: Any) -> "Future[Any]":
        future: Future[Any] = Future()
        self._tasks.put((future, (task, job, args)))
        return future

    def rounds_under_way(self) -> int:
        return sum(supervisor.rounds_under_way() for supervisor in self._supervisors)

    def _serve(self, supervisor: Supervisor) -> None:
        for future, call in iter(self._tasks.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(supervisor.run(*call))
                except BaseException as error:
                    future.set_exception(error)
