"""A pool runs tasks in supervised worker processes, here or on a cluster."""

import contextlib
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, Protocol

from chickensim.limits import MAX_JOBS
from chickensim.roster.roster import Roster
from chickensim.text.numbers import parse_whole
from chickensim.text.progress import display
from chickensim.workers.bot_limits import checked_limits
from chickensim.workers.cluster import cluster_pool
from chickensim.workers.local import LocalPool
from chickensim.workers.logs import Logs

Cluster = Any  # a Dask scheduler's address, or a `distributed.Client`


class Pool(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks run at once."""

    @property
    def batch_seconds(self) -> float:
        """How long a task should take, for the cost of sending it to vanish."""

    def submit(self, task: Callable[..., Any], job: Roster | None, *args: Any) -> Future[Any]:
        """Run `task(job, *args)`, or `task(*args)` with no job. The future can be cancelled even while it runs."""

    def rounds_under_way(self) -> float:
        """The finished rounds of unfinished batches, as far as they are known."""


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    import loky  # slow to import, and not needed with --jobs

    return loky.cpu_count()


@contextlib.contextmanager
def open_pool(
    jobs: object,
    move_timeout: float,
    cluster: Cluster = None,
    *,
    logs: Logs | None = None,
    mean_move_time: float = math.inf,
) -> Iterator[Pool]:
    """The pool that `--jobs`, `--move-timeout` and `--cluster` ask for. Without `logs`, bots print to stderr."""
    slots = usable_cores() if jobs is None else parse_whole(jobs, "--jobs", 1, MAX_JOBS)
    limits, note = checked_limits(move_timeout, mean_move_time), display().note
    with (
        LocalPool(slots, limits, note, logs) as local,
        contextlib.nullcontext(local) if cluster is None else cluster_pool(cluster, local, limits, note) as pool,
    ):
        yield pool
