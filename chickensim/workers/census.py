"""Which workers of a Dask cluster answer, and calls to the cluster that no frozen machine can hold up."""

import asyncio
import concurrent.futures
import time
from collections.abc import Callable
from typing import Any

SILENT_SECONDS = 15.0
SCHEDULER_SECONDS = 60.0

# Dask spaces its heartbeats out by a two-hundredth of a second for each worker.
_SECONDS_PER_WORKER = 0.01
_CENSUS_SECONDS = 1.0


class CallAbandoned(Exception):
    """A worker fell silent or came back during a call, which was given up."""


class Census:
    """The workers that the scheduler hears from. Dask itself waits five minutes before it gives up on one."""

    def __init__(self, client: Any, note: Callable[[str], None]) -> None:
        self._client, self._note = client, note
        self._heartbeats: dict[str, tuple[float, float]] = {}  # the last of each worker, and when it was new here
        self._due_at = 0.0
        self.answering: list[str] = []
        self.silent: set[str] = set()
        self.threads = -1

    @property
    def placement(self) -> list[str] | None:
        """The workers that tasks must be kept to, or None for any."""
        return self.answering if self.silent and self.answering else None

    def take_if_due(self) -> None:
        if time.monotonic() < self._due_at:
            return
        workers = self.ask_scheduler(self._client.scheduler.identity)["workers"]
        now, patience = time.monotonic(), SILENT_SECONDS + _SECONDS_PER_WORKER * len(workers)
        self._heartbeats = {address: self._heartbeat(address, worker, now) for address, worker in workers.items()}
        silent = {address for address, (_, heard_at) in self._heartbeats.items() if now - heard_at > patience}
        for address in sorted(silent - self.silent):
            self._note(f"The worker {address} has been frozen for {patience:.0f} s. Its batches go to the others.")
        for address in sorted(self.silent.intersection(workers) - silent):
            self._note(f"The worker {address} answers again.")
        self.silent, self.answering = silent, sorted(workers.keys() - silent)
        before, self.threads = self.threads, sum(workers[address]["nthreads"] for address in self.answering)
        if before and not self.threads:
            self._note(f"The cluster has no worker. Waiting for one: dask worker {self._client.scheduler.address}")
        self._due_at = now + max(_CENSUS_SECONDS, _SECONDS_PER_WORKER * len(workers))

    def ask_scheduler(self, method: Callable[..., Any], *args: Any) -> Any:
        """The result of a method of the client that involves no worker. Raises TimeoutError."""
        return self._client.sync(method, *args, callback_timeout=SCHEDULER_SECONDS)

    def ask_workers(self, method: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """The result of a method of the client that waits for workers, however slow. Raises CallAbandoned."""

        async def call() -> Any:
            return await method(*args, **options)

        silent = self.silent
        answer = asyncio.run_coroutine_threadsafe(call(), self._client.loop.asyncio_loop)
        try:
            while not concurrent.futures.wait([answer], _CENSUS_SECONDS).done:
                self.take_if_due()
                if self.silent != silent:
                    raise CallAbandoned
            return answer.result()
        finally:
            answer.cancel()

    def broadcast(self, method: Callable[..., Any], *args: Any, **options: Any) -> dict[str, Any]:
        """The reply of each worker that answers, from a method of the client that takes `workers`."""
        while self.answering:
            try:
                return self.ask_workers(method, *args, workers=self.answering, on_error="ignore", **options)
            except CallAbandoned:
                continue
        return {}

    def _heartbeat(self, address: str, worker: dict[str, Any], now: float) -> tuple[float, float]:
        known = self._heartbeats.get(address)
        # A worker that Dask has paused for want of memory still beats, but plays nothing.
        is_stuck = known and (known[0] == worker["last_seen"] or worker["status"] == "paused")
        return known if known and is_stuck else (worker["last_seen"], now)
