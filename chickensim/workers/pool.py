"""Somewhere to run tasks."""

import contextlib
import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from typing import TYPE_CHECKING, Any, Protocol, Self

from chickensim.workers.supervisor import Limits, Supervisor

if TYPE_CHECKING:
    from chickensim.tournament.job import Job


class Pool(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks run at once."""

    @property
    def batch_seconds(self) -> float:
        """How long a task should take, for the cost of sending it to vanish."""

    def submit(self, task: Callable[..., Any], job: "Job | None", *args: Any) -> "Future[Any]":
        """As `Supervisor.run`. The future can be cancelled even while its task runs."""

    def rounds_under_way(self) -> float:
        """The finished rounds of unfinished batches, as far as they are known."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    """Worker processes on this machine, each watched by a thread. They start at once, and end with the `with`."""

    batch_seconds = 0.2

    def __init__(self, slots: int, limits: Limits, note: Callable[[str], None]) -> None:
        self.slots = slots
        self._tasks: queue.SimpleQueue[tuple[Future[Any], Any] | None] = queue.SimpleQueue()
        with contextlib.ExitStack() as unless_all_start:
            self._supervisors = [
                unless_all_start.enter_context(contextlib.closing(Supervisor(limits, note))) for _ in range(slots)
            ]
            unless_all_start.pop_all()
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

    def rounds_under_way(self) -> float:
        return sum(supervisor.rounds_under_way() for supervisor in self._supervisors)

    def _serve(self, supervisor: Supervisor) -> None:
        for future, (task, job, args) in iter(self._tasks.get, None):
            if not future.cancelled():
                with contextlib.suppress(InvalidStateError):
                    try:
                        future.set_result(supervisor.run(task, job, args, future.cancelled))
                    except BaseException as error:
                        future.set_exception(error)
