"""Runs the real command and the C yardstick, each in a scratch folder and on chosen cores."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

EXPERIMENTS = Path(__file__).resolve().parents[1]
KINDS_OF_HEAVIEST = EXPERIMENTS / "bots" / "heaviest_kinds"
CHICKENSIM = (sys.executable, "-m", "chickensim")

_SAMPLING_SECONDS = 0.25


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    peak_mb: float  # of its largest process

    @property
    def result(self) -> dict[str, Any]:
        return json.loads(self.output)

    @property
    def rate(self) -> float:
        """Rounds a second, from the first round to the last."""
        return self.result["rounds"] / self.result["timing"]["play"]

    @property
    def turn_rate(self) -> float:
        return self.rate * self.result["turns"]


class Workshop:
    """A folder with copies of the bots, and a compile cache that has never seen them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.kinds = sorted(Path(shutil.copy(path, folder)).name for path in KINDS_OF_HEAVIEST.glob("*.py"))
        self._runs = itertools.count()
        self._yardstick = folder / "yardstick"
        subprocess.run(["cc", "-O3", "-march=native", EXPERIMENTS / "yardstick.c", "-o", self._yardstick], check=True)

    def yardstick_rate(self, rounds: int) -> float:
        return self.run([self._yardstick, 4, rounds], cores=1).result["rounds_per_second"]

    def tourney(self, bots: Sequence[str], rounds: int, *options: object, cores: int = 1) -> Finished:
        where = ["--out", f"run-{next(self._runs)}"]
        return self.run(
            [*CHICKENSIM, "tourney", *bots, "--rounds", rounds, "--seed", 1, "--json", *where, *options], cores
        )

    def run(self, command: Sequence[object], cores: int) -> Finished:
        """The command and all its workers share the cores, so that none does its work on the side."""
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            began = time.perf_counter()
            process = psutil.Popen(
                list(map(str, command)),
                cwd=self.folder,
                env={**os.environ, "CHICKENSIM_CACHE": str(self.folder / "cache")},
                stdout=output,
                stderr=errors,
                preexec_fn=lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:]),
            )
            peak_mb = _peak_mb_until_it_ends(process)
            seconds = time.perf_counter() - began
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                raise RuntimeError(f"{command} failed:\n{errors.read()}")
            return Finished(output.read(), seconds, peak_mb)


@contextlib.contextmanager
def new_workshop() -> Iterator[Workshop]:
    with tempfile.TemporaryDirectory(prefix="chickensim-bench-") as folder:
        yield Workshop(Path(folder))


def _peak_mb_until_it_ends(process: Any) -> float:
    peak_kb = 0
    ending = threading.Thread(target=process.communicate)
    ending.start()
    while ending.is_alive():
        with contextlib.suppress(psutil.Error, OSError, IndexError):
            for each in (process, *process.children(recursive=True)):
                status = Path(f"/proc/{each.pid}/status").read_text()
                peak_kb = max(peak_kb, int(status.split("VmHWM:")[1].split()[0]))
        ending.join(_SAMPLING_SECONDS)
    return peak_kb / 1024
