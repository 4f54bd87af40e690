"""Compares random programs compiled and plain, on fresh seeds, until its time is up. `make fuzz` runs this.

A seed decides a whole batch: its programs, their arguments, the positions and the width of mask. A third of the batches
are whole bots that remember. Each runs in a process of its own, so a crash is reported like any other difference.
"""

import collections
import concurrent.futures
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import click
from programs import run_batch, words_of
from remembering_programs import run_bots

_LONGEST_BATCH = 900  # seconds


@click.command(help=__doc__)
@click.option("--minutes", type=click.FloatRange(0), default=30, show_default=True, help="Start no batch after this.")
@click.option("--jobs", type=click.IntRange(1), default=1, show_default=True, help="How many batches run at once.")
@click.option("--repeat", type=click.IntRange(0), metavar="SEED", help="Run only this batch, in this process.")
def main(minutes, jobs, repeat):
    # What is compiled here is never needed again, and would push the bots out of the real cache.
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(CHICKENSIM_CACHE=cache, CHICKENSIM_DEBUG="1", OPENBLAS_NUM_THREADS="1")
        sys.exit(run_one(repeat) if repeat is not None else run_many(minutes, jobs))


def run_one(seed):
    # Three seeds in every nine, so that bots which remember meet each width of mask too.
    counts, differences = (run_bots if seed % 9 < 3 else run_batch)(seed)
    print(*differences, json.dumps(counts), sep="\n")
    return bool(differences)


def run_many(minutes, jobs):
    seeds, deadline = itertools.count(random.SystemRandom().randrange(10**9)), time.monotonic() + 60 * minutes
    total, failed = collections.Counter(), []

    def work():
        while True:
            seed = next(seeds)
            counts, report = in_a_process(seed)
            total.update(counts)
            print(f"seed {seed}, masks of {64 * words_of(seed)} bits: {report or summary(counts)}", flush=True)
            if report:
                failed.append(seed)
            if time.monotonic() > deadline:
                return

    with concurrent.futures.ThreadPoolExecutor(jobs) as threads:
        for worker in [threads.submit(work) for _ in range(jobs)]:
            worker.result()
    print(f"In all: {summary(total)}")
    for seed in failed:
        print(f'FAILED. To see it again: make fuzz ARGS="--repeat {seed}"')
    return bool(failed)


def in_a_process(seed):
    """A batch's counts if it passed, and otherwise all that it printed."""
    command = [sys.executable, "-X", "faulthandler", __file__, "--repeat", str(seed)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_LONGEST_BATCH)
    except subprocess.TimeoutExpired:
        return {}, f"FAILED to end within {_LONGEST_BATCH} seconds"
    if done.returncode:
        return {}, f"FAILED with status {done.returncode}\n{done.stdout}{done.stderr}"
    return json.loads(done.stdout), ""


def summary(counts):
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.items())


if __name__ == "__main__":
    main()
