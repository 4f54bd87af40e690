"""A bot's own process, from the worker's side. Nothing that it does can block the worker, or fill its memory."""

import codecs
import contextlib
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from time import perf_counter

from chickensim.workers import limits, logs
from chickensim.workers.spawner import OWN, SCRATCH, die_with_parent, spawner
from chickensim.workers.supervisor import Cause, WorkerLost, ending_of, stack_in

MOST_SCRATCH_MB = 256
MOST_SCRATCH_FILES = 1000
MOST_THREADS = 64

_TICK_MS = 50
_LONGEST_TICK = 0.5
_INSPECTION_SECONDS = 0.25
_CHUNK = 2**16
_TAIL_CHARACTERS = 20_000


class Folder:
    """A temporary folder with a bot's files, and room for it to write."""

    def __init__(self, files: Mapping[str, bytes], executable: str = "") -> None:
        self.path = Path(tempfile.mkdtemp(prefix="bot-")).resolve()
        self.remove = weakref.finalize(self, _remove, self.path)
        self.own, self.scratch = self.path / OWN, self.path / SCRATCH
        self.own.mkdir()
        self.scratch.mkdir()
        for name, content in files.items():
            (self.own / name).parent.mkdir(parents=True, exist_ok=True)
            (self.own / name).write_bytes(content)
        if executable:
            (self.own / executable).chmod(0o700)

    @property
    def is_overfull(self) -> bool:
        waiting, count, size = [str(self.scratch)], 0, 0
        for folder in waiting:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
                for entry in entries:
                    count, size = count + 1, size + entry.stat().st_size
                    if count > MOST_SCRATCH_FILES or size > MOST_SCRATCH_MB * 2**20:
                        return True
                    waiting += [entry.path] if entry.is_dir() else []
        return False


def _remove(path: Path) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        # A bot can nest folders deeper than Python can follow.
        subprocess.run(["rm", "-rf", "--", path], stderr=subprocess.DEVNULL, check=False)


class Child:
    """A process and the pipes to its standard streams. What it writes to the third goes to the log of `bot`."""

    def __init__(self, bot: str, folder: Folder) -> None:
        self.bot, self.folder = bot, folder
        self.waited = 0.0  # the seconds spent in `receive`
        self.tail = ""  # the end of its standard error
        (their_input, self._input), (self._output, their_output), (self._errors, their_errors) = (
            os.pipe() for _ in range(3)
        )
        self._theirs = [their_input, their_output, their_errors]
        self._on_closing = contextlib.ExitStack()
        self.close = weakref.finalize(self, self._on_closing.close)
        self._on_closing.callback(folder.remove)
        for pipe in (self._input, self._output, self._errors):
            os.set_blocking(pipe, False)
            self._on_closing.callback(os.close, pipe)
        self._poll = select.poll()
        self._poll.register(self._output, select.POLLIN)
        self._poll.register(self._errors, select.POLLIN)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unsent = b""
        self._is_resting = False
        self._inspect_at = perf_counter() + _INSPECTION_SECONDS
        self._pid = 0
        self._end: Callable[[], int] = int

    def start_confined(self, setup: str, arguments: Sequence[object], shared_file: int | None = None) -> None:
        """Have the spawner fork it. See `Spawner.fork`."""
        parent, folder = spawner(), os.open(self.folder.path, os.O_RDONLY)
        files = [*self._theirs, self._theirs[-1] if shared_file is None else shared_file, folder]
        try:
            pid = self._pid = parent.fork(setup, arguments, files, limits.current.memory_mb)
        finally:
            for file in (*self._theirs, folder):
                os.close(file)
        unless_ended = weakref.finalize(self, parent.forget, pid)
        self._on_closing.callback(unless_ended)
        self._end = lambda: parent.end(pid) if unless_ended.detach() else 0

    def start_freely(self, program: Path, working_folder: str) -> None:
        """Run a program with no confinement. Raises OSError."""
        input, output, errors = self._theirs
        try:
            process = subprocess.Popen(
                [program], stdin=input, stdout=output, stderr=errors, cwd=working_folder, preexec_fn=die_with_parent
            )
        finally:
            for pipe in self._theirs:
                os.close(pipe)

        def end() -> int:
            process.kill()
            return process.wait()

        self._pid, self._end = process.pid, end
        self._on_closing.callback(end)

    def send(self, data: bytes) -> None:
        """What the pipe has no room for is sent during `receive`."""
        if self._is_resting:
            self._is_resting = False
            self._signal(signal.SIGCONT)
        self._unsent += data
        self._flush()

    def receive(self) -> bytes:
        """What it writes within a tick, which may be nothing. Raises WorkerLost if it dies or passes a limit."""
        began, data = perf_counter(), None
        for pipe, _ in self._poll.poll(_TICK_MS):
            if pipe == self._output:
                data = os.read(pipe, _CHUNK)
            elif pipe == self._errors:
                self._log()
            else:
                self._poll.unregister(pipe)
                self._flush()
        # A machine's sleep is not taken for a hang.
        self.waited += min(perf_counter() - began, _LONGEST_TICK)
        if data == b"":
            raise self._died()
        if began > self._inspect_at:
            self._inspect()
        return data or b""

    def rest(self) -> None:
        """Stop it until the next `send`, so that it cannot use the time of other bots."""
        self._is_resting = True
        self._signal(signal.SIGSTOP)

    def lost(self, what: str, cause: Cause, with_stack: bool = False) -> WorkerLost:
        """End it for good. `with_stack` first asks a Python process where it is."""
        if with_stack:
            self.tail = ""
            self._signal(signal.SIGUSR1)
            time.sleep(_TICK_MS / 1000)
        self._log(is_the_bots=not with_stack)
        self.close()
        return WorkerLost(what, cause, stack=stack_in(self.tail))

    def _died(self) -> WorkerLost:
        # Its pipes close a moment before its status is settled, and a kill meanwhile might replace that.
        time.sleep(_TICK_MS / 1000)
        status = self._end()
        if status == -signal.SIGKILL:
            return self.lost("closed its standard output, or was killed", "killed")
        return self.lost(*ending_of(status))

    def _signal(self, number: int) -> None:
        if self.close.alive:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._pid, number)

    def _flush(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = b""
        if self._unsent:
            self._poll.register(self._input, select.POLLOUT)

    def _log(self, is_the_bots: bool = True) -> None:
        with contextlib.suppress(BlockingIOError, KeyError):
            if not (data := os.read(self._errors, _CHUNK)):
                self._poll.unregister(self._errors)
            elif text := self._decoder.decode(data):
                self.tail = (self.tail + text)[-_TAIL_CHARACTERS:]
                if is_the_bots:
                    logs.printed(self.bot, text)

    def _inspect(self) -> None:
        import psutil  # slow to import

        self._inspect_at = perf_counter() + _INSPECTION_SECONDS
        most_mb = limits.current.memory_mb
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self._pid)
            if process.memory_info().rss > most_mb * 2**20:
                raise self.lost(f"used more than {most_mb} MB of memory", "memory")
            if process.num_threads() > MOST_THREADS:
                raise self.lost(f"ran more than {MOST_THREADS} threads", "memory")
        try:
            is_overfull = self.folder.is_overfull
        except OSError:
            is_overfull = True
        if is_overfull:
            raise self.lost(f"wrote more than {MOST_SCRATCH_MB} MB, or {MOST_SCRATCH_FILES:,} files", "memory")
