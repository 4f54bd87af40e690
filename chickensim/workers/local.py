"""A pool of worker processes on this machine."""

import contextlib
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from typing import Any, Self

from chickensim.errors import ChickensimError
from chickensim.roster.roster import Roster
from chickensim.workers.bot_limits import Limits
from chickensim.workers.logs import Logs
from chickensim.workers.supervisor import Supervisor


class LocalPool:
    """Worker processes on this machine, each watched by a thread. They start at once, and end with the `with`."""

    batch_seconds = 0.2

    def __init__(self, slots: int, limits: Limits, note: Callable[[str], None], logs: Logs | None = None) -> None:
        self.slots, self._is_closed = slots, False
        self._tasks: queue.SimpleQueue[tuple[Future[Any], Any] | None] = queue.SimpleQueue()
        with contextlib.ExitStack() as unless_all_start:
            self._supervisors = [
                unless_all_start.enter_context(contextlib.closing(Supervisor(limits, note, logs))) for _ in range(slots)
            ]
            unless_all_start.pop_all()
        for supervisor in self._supervisors:
            threading.Thread(target=self._serve, args=(supervisor,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_closed = True
        for supervisor in self._supervisors:
            supervisor.close()
            self._tasks.put(None)

    def submit(self, task: Callable[..., Any], job: Roster | None, *args: Any) -> "Future[Any]":
        if self._is_closed:
            raise ChickensimError("the workers have been stopped.")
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
