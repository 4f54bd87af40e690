"""A pool of Dask workers. Each of their threads supervises a process of its own, as the local pool's threads do."""

import contextlib
import itertools
import logging
import pickle
import queue
import sys
import threading
import time
import uuid
import warnings
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from dataclasses import dataclass
from typing import Any

from chickensim.errors import ChickensimError, InputError
from chickensim.roster.roster import Roster
from chickensim.workers import cluster_worker
from chickensim.workers.bot_limits import Limits
from chickensim.workers.census import CallAbandoned, Census
from chickensim.workers.local import LocalPool
from chickensim.workers.supervisor import WorkerLost

CONNECT_SECONDS = 5
# Batches grow with the cluster, so that no more than this many come back each second.
MOST_BATCHES_A_SECOND = 50
LEAST_BATCH_SECONDS = 0.5

_COUNT_SECONDS = 1.0


@contextlib.contextmanager
def cluster_pool(
    cluster: Any, local: LocalPool, limits: Limits, note: Callable[[str], None]
) -> Iterator["ClusterPool"]:
    """A pool on a Dask cluster. `cluster` is a scheduler's address, or a Client, which is left open."""
    with _client_for(cluster) as client, contextlib.closing(ClusterPool(client, local, limits, note)) as pool:
        yield pool


def batch_seconds_for(slots: int) -> float:
    return max(LEAST_BATCH_SECONDS, slots / MOST_BATCHES_A_SECOND)


@dataclass
class _Task:
    call: bytes
    remote: Any = None  # Dask's future, which is replaced when the task is sent again


class ClusterPool:
    """Tasks with a job go to the cluster. The rest load bots from their files, and so stay on this machine."""

    def __init__(self, client: Any, local: LocalPool, limits: Limits, note: Callable[[str], None]) -> None:
        self._client, self._local, self._limits, self._note = client, local, limits, note
        self._address = client.scheduler.address
        self._census = Census(client, note)
        self._key = uuid.uuid4().hex
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._waiting: dict[Future[Any], _Task] = {}
        self._finished: queue.SimpleQueue[Future[Any] | None] = queue.SimpleQueue()
        self._jobs: weakref.WeakValueDictionary[str, Roster] = weakref.WeakValueDictionary()
        self._published: set[str] = set()
        self._notes: set[str] = set()
        self._failure: ChickensimError | None = None
        self._has_result = self._is_closed = False
        self._under_way = self._counted_at = 0.0
        self._remote = cluster_worker.entry_point()
        with self._talking():
            self._census.take_if_due()
            self._check_python()
            for worker, traits in self._census.broadcast(client.run, cluster_worker.probe()).items():
                cluster_worker.admit(worker, traits)
        self._placement = self._census.placement
        threading.Thread(target=self._collect, daemon=True).start()

    @property
    def slots(self) -> int:
        return max(self._census.threads, 1)

    @property
    def batch_seconds(self) -> float:
        return batch_seconds_for(self.slots)

    def rounds_under_way(self) -> float:
        return 0.0 if self._has_result else self._under_way

    def submit(self, task: Callable[..., Any], job: Roster | None, *args: Any) -> Future[Any]:
        if job is None:
            return self._local.submit(task, None, *args)
        future: Future[Any] = Future()
        with self._talking():
            self._publish(job)
            call = pickle.dumps((self._key, self._limits, task, job.key, args))
            with self._lock:
                if self._failure:
                    raise self._failure
                self._waiting[future] = _Task(call, self._send(call, future))
        future.add_done_callback(self._forget)
        return future

    def close(self) -> None:
        self._is_closed = True
        self._finished.put(None)
        with self._lock:
            waiting = list(self._waiting)
        for future in waiting:
            future.cancel()
        if self._failure is None and self._client.status == "running":
            # Not waited for beyond a moment: workers tidy up by themselves after a while.
            tidying = threading.Thread(target=self._tidy, daemon=True)
            tidying.start()
            tidying.join(1.0)

    def _tidy(self) -> None:
        with contextlib.suppress(Exception):
            self._set_job(None)
            self._census.broadcast(self._client.run, cluster_worker.dismiss, self._key)

    def _publish(self, job: Roster) -> None:
        """Once, to the scheduler, whence each worker fetches it. As a dependency it would tie tasks to one worker."""
        if job.key in self._published:
            return
        self._jobs[job.key] = job
        for key in self._published - set(self._jobs):
            self._set_job(None, key)
        self._set_job(pickle.dumps(job), job.key)
        self._published = set(self._jobs)

    def _set_job(self, content: bytes | None, *key: str) -> None:
        self._census.ask_scheduler(self._client.set_metadata, [cluster_worker.JOBS, self._key, *key], content)

    def _send(self, call: bytes, future: Future[Any]) -> Any:
        key = f"chickensim-{self._key}{next(self._numbers):08}"
        remote = self._client.submit(
            self._remote, cluster_worker.traits(), call, key=key, pure=False, workers=self._placement
        )
        remote.add_done_callback(lambda _: self._finished.put(future))
        return remote

    def _avoid_frozen_workers(self) -> None:
        """Every task is sent again, since any of them may be running on a frozen worker, or queued for one."""
        if self._census.placement == self._placement:
            return
        with self._lock:
            self._placement = self._census.placement
            for future, task in self._waiting.items():
                task.remote.release()
                task.remote = self._send(task.call, future)

    def _forget(self, future: Future[Any]) -> None:
        with self._lock:
            self._waiting.pop(future).remote.release()

    def _collect(self) -> None:
        try:
            with self._talking():
                while not self._is_closed:
                    self._hand_over(self._next_finished())
                    if self._client.status != "running":
                        raise OSError("the connection was closed")
                    self._census.take_if_due()
                    self._count_rounds_under_way()
                    self._avoid_frozen_workers()
        except ChickensimError as error:
            with self._lock:
                self._failure, waiting = error, list(self._waiting)
            for future in waiting:
                _settle(future, error, None)

    def _next_finished(self) -> dict[Future[Any], Any]:
        """The futures whose tasks are over, each with Dask's."""
        finished = []
        with contextlib.suppress(queue.Empty):
            finished.append(self._finished.get(timeout=0.25))
            while True:
                finished.append(self._finished.get_nowait())
        with self._lock:
            remotes = {future: self._waiting[future].remote for future in finished if future in self._waiting}
            return {future: remote for future, remote in remotes.items() if remote.done()}

    def _hand_over(self, remotes: dict[Future[Any], Any]) -> None:
        """One round trip fetches all. A result that went down with its worker is as good as a lost batch."""
        ready = {remote.key: remote for remote in remotes.values() if remote.status == "finished"}
        try:
            replies = self._census.ask_workers(self._client.gather, ready, errors="skip") if ready else {}
        except CallAbandoned:
            replies = {}
        for future, remote in remotes.items():
            if not replies.get(remote.key):
                _settle(future, WorkerLost("of the cluster was lost"), None)
                continue
            worker, traits, outcome = replies[remote.key]
            cluster_worker.admit(worker, traits)
            error, result, notes = pickle.loads(outcome)
            for text in notes:
                if text not in self._notes:
                    self._notes.add(text)
                    self._note(f"On the cluster: {text}")
            self._has_result = True
            _settle(future, error, result)

    def _count_rounds_under_way(self) -> None:
        """Until a batch comes back, this is all that a time estimate has to go on."""
        if not self._has_result and self._waiting and time.monotonic() > self._counted_at + _COUNT_SECONDS:
            counts = self._census.broadcast(self._client.run, cluster_worker.rounds_under_way, self._key)
            self._under_way, self._counted_at = sum(counts.values()), time.monotonic()

    def _check_python(self) -> None:
        """As `Client.get_versions` would, which waits for every worker."""
        workers = self._census.broadcast(self._client.scheduler.broadcast, msg={"op": "versions"})
        members = {"the scheduler": self._census.ask_scheduler(self._client.scheduler.versions)}
        members |= {f"the worker {address}": each for address, each in workers.items()}
        here = "{}.{}".format(*sys.version_info)
        for member, each in members.items():
            there = ".".join(each["packages"]["python"].split(".")[:2])
            if there != here:
                raise InputError(f"--cluster: {member} runs Python {there}, and this is {here}. Dask needs them alike.")

    @contextlib.contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except ChickensimError:
            raise
        except Exception as error:
            raise ChickensimError(f"the Dask scheduler at {self._address} was lost ({error!r}).") from error


def _settle(future: "Future[Any]", error: BaseException | None, result: object) -> None:
    with contextlib.suppress(InvalidStateError):
        future.set_exception(error) if error else future.set_result(result)


@contextlib.contextmanager
def _client_for(cluster: Any) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise InputError("--cluster needs Dask: pip install 'chickensim[cluster]'") from None

    if isinstance(cluster, distributed.Client):
        if cluster.asynchronous or cluster.status != "running":
            raise InputError("the Client given as cluster must be open, and not asynchronous.")
        yield cluster
        return
    if not isinstance(cluster, str) or not cluster.strip():
        raise InputError(
            f"--cluster takes an address such as tcp://127.0.0.1:8786, or a distributed.Client, not {cluster!r}."
        )
    with _without_dask_logs():
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
                client = distributed.Client(cluster.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise InputError(f"--cluster: no Dask scheduler answers at {cluster} ({error}).") from None
        try:
            yield client
        finally:
            with contextlib.suppress(Exception):
                client.close(timeout=1)


@contextlib.contextmanager
def _without_dask_logs() -> Iterator[None]:
    """Silence Dask's client, which logs tracebacks for what is reported here in one line."""
    logger = logging.getLogger("distributed")
    levels = {each: each.level for each in (logger, logger.getChild("client"))}
    for each in levels:
        each.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for each, level in levels.items():
            each.setLevel(level)
