"""A pool with no workers, for work that is already in a supervised or a confined process."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from chickensim.errors import ChickensimError
from chickensim.roster.roster import Roster


class InlinePool:
    """Runs each task as it is submitted."""

    slots = 1
    batch_seconds = 0.2

    def submit(self, task: Callable[..., Any], job: Roster | None, *args: Any) -> "Future[Any]":
        future: Future[Any] = Future()
        try:
            future.set_result(task(*args) if job is None else task(job, *args))
        except ChickensimError as error:
            future.set_exception(error)
        return future

    def rounds_under_way(self) -> float:
        return 0.0
