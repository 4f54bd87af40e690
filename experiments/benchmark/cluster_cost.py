"""What one batch costs the parent and the scheduler of a cluster, and so how many cores they can feed.

A real scheduler and worker start on 127.0.0.1. The parent keeps as many batches in flight as it would for 1,000
cores, but each is a single deal, so that they come back fast. What it does for a batch does not depend on the length.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil

from chickensim.roster.spec import parse_bots
from chickensim.rules import load_rules
from chickensim.store.run import Options, Plan
from chickensim.store.run_folder import RunFolder
from chickensim.tournament.runner import Runner, load_bots
from chickensim.workers.cluster import ClusterPool, batch_seconds_for
from chickensim.workers.pool import open_pool

CORES = 1000

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@dataclass
class Cluster:
    address: str
    scheduler: "subprocess.Popen[bytes]"
    folder: Path
    ending: contextlib.ExitStack

    def add_worker(self) -> "subprocess.Popen[bytes]":
        options = ("--nthreads", "1", "--no-nanny", "--local-directory", str(self.folder))
        return self.ending.enter_context(_dask(self.folder, "worker", self.address, *options))


@contextlib.contextmanager
def _dask(folder: Path, *arguments: str) -> Iterator["subprocess.Popen[bytes]"]:
    command = [sys.executable, "-m", "dask", *arguments, *_LOOPBACK]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def loopback_cluster() -> Iterator[Cluster]:
    """A `dask scheduler`, with no worker yet."""
    with contextlib.ExitStack() as ending:
        folder = Path(ending.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        file = folder / "scheduler.json"
        scheduler = ending.enter_context(_dask(folder, "scheduler", "--port", "0", "--scheduler-file", str(file)))
        while not (file.exists() and file.read_text().rstrip().endswith("\n}")):
            if scheduler.poll() is not None:
                raise RuntimeError("`dask scheduler` did not start.")
            time.sleep(0.05)
        yield Cluster(json.loads(file.read_text())["address"], scheduler, folder, ending)


@dataclass(frozen=True)
class Cost:
    """CPU time for one batch, over all of a process's threads, saving included."""

    parent_seconds: float
    scheduler_seconds: float

    @staticmethod
    def load(seconds: float) -> float:
        """The share of its time that a process is busy, when it spends this on each batch of `CORES` cores."""
        return seconds * CORES / batch_seconds_for(CORES)


def measure(bots: int = 8, batches: int = 2000) -> Cost:
    rules = load_rules()
    specs = tuple(parse_bots(["heaviest", "random_move"] * (bots // 2)))
    plan = Plan(rules, 1, batches * bots * len(rules.doubles), specs, None, Options())
    with loopback_cluster() as cluster:
        cluster.add_worker()
        with (
            open_pool(1, plan.options.move_timeout, cluster.address) as pool,
            RunFolder.create(cluster.folder / "run") as folder,
            mock.patch.multiple(ClusterPool, slots=CORES, batch_seconds=0.0),
        ):
            run = load_bots(plan, pool)
            processes = psutil.Process(), psutil.Process(cluster.scheduler.pid)
            before = [sum(process.cpu_times()[:2]) for process in processes]
            Runner(run, pool, folder).play()
            costs = [(sum(each.cpu_times()[:2]) - was) / batches for each, was in zip(processes, before, strict=True)]
    return Cost(*costs)
