"""A bot's own process, from the worker's side. Nothing that it does can block the worker, or fill its memory."""

import codecs
import contextlib
import os
import select
import signal
import subprocess
import time
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

from chickensim.players.external.bot_folder import MOST_SCRATCH_FILES, MOST_SCRATCH_MB, BotFolder
from chickensim.players.external.spawner import spawner
from chickensim.workers import bot_limits, logs
from chickensim.workers.startup import die_with_parent
from chickensim.workers.stopwatch import Stopwatch
from chickensim.workers.supervisor import Cause, WorkerLost, ending_of, stack_in

MOST_THREADS = 64

_SHORTEST_TICK_MS, _TICK_MS = 1, 50
_TICKS_TO_A_WAIT = 8
_INSPECTION_SECONDS = 0.25
_CHUNK = 2**16
_TAIL_CHARACTERS = 20_000


class BotProcess:
    """A process and the pipes to its standard streams. What it writes to the third goes to the log of `bot`."""

    def __init__(self, bot: str, folder: BotFolder) -> None:
        self.bot, self.folder = bot, folder
        self.own_seconds = self.cpu_seconds = 0.0  # by its `Stopwatch`, as of the last `receive`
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
        self._pid = self._waited_ms = 0
        self._stopwatch: Stopwatch
        self._end: Callable[[], int] = int

    def start_confined(self, setup: str, arguments: Sequence[object], shared_file: int | None = None) -> None:
        """Have the spawner fork it. See `Spawner.fork`."""
        parent, folder = spawner(), os.open(self.folder.path, os.O_RDONLY)
        files = [*self._theirs, self._theirs[-1] if shared_file is None else shared_file, folder]
        try:
            pid = self._pid = parent.fork(setup, arguments, files, bot_limits.current.memory_mb)
        finally:
            for file in (*self._theirs, folder):
                os.close(file)
        self._stopwatch = Stopwatch(pid)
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

        self._pid, self._end, self._stopwatch = process.pid, end, Stopwatch(process.pid)
        self._on_closing.callback(end)

    def send(self, data: bytes) -> None:
        """What the pipe has no room for is sent during `receive`."""
        if self._is_resting:
            self._is_resting = False
            self._signal(signal.SIGCONT)
        self._unsent, self._waited_ms = self._unsent + data, 0
        self._flush()

    def receive(self) -> bytes:
        """What it writes within a tick, which may be nothing. Raises WorkerLost if it dies or passes a limit."""
        # The tick in which it answers is not sampled for sleep, so that one is kept short beside the whole wait.
        tick_ms = min(max(self._waited_ms // _TICKS_TO_A_WAIT, _SHORTEST_TICK_MS), _TICK_MS)
        began = perf_counter()
        data = self._output_within(tick_ms)
        if data is None:
            self._waited_ms += tick_ms
            # It also sleeps once it has answered, which it may have done just now, and while its log is not read.
            if self._stopwatch.is_asleep() and self._log() < _CHUNK // 2 and (data := self._output_within(0)) is None:
                self._stopwatch.add_sleep(perf_counter() - began, tick_ms / 1000)
        self.own_seconds, self.cpu_seconds = self._stopwatch.read(), self._stopwatch.computed
        if data == b"":
            raise self._died()
        if began > self._inspect_at:
            self._inspect()
        return data or b""

    def _output_within(self, milliseconds: int) -> bytes | None:
        """None once the time is up. The other pipes do not end the wait, or a printing bot would never be sampled."""
        deadline = perf_counter() + milliseconds / 1000
        while events := dict(self._poll.poll(milliseconds)):
            if self._errors in events:
                self._log()
            if self._input in events:
                self._poll.unregister(self._input)
                self._flush()
            if self._output in events:
                return os.read(self._output, _CHUNK)
            if (milliseconds := int((left := deadline - perf_counter()) * 1000)) < 1:
                time.sleep(max(left, 0))
                break
        return None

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

    def _log(self, is_the_bots: bool = True) -> int:
        """Pass on what it has written to its standard error, and give the number of bytes."""
        data = b""
        with contextlib.suppress(BlockingIOError, KeyError):
            if not (data := os.read(self._errors, _CHUNK)):
                self._poll.unregister(self._errors)
            elif text := self._decoder.decode(data):
                self.tail = (self.tail + text)[-_TAIL_CHARACTERS:]
                if is_the_bots:
                    logs.printed(self.bot, text)
        return len(data)

    def _inspect(self) -> None:
        import psutil  # slow to import

        self._inspect_at = perf_counter() + _INSPECTION_SECONDS
        most_mb = bot_limits.current.memory_mb
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self._pid)
            if process.memory_info().rss > most_mb * 2**20:
                raise self.lost(f"used more than {most_mb} MB of memory", "memory")
            if process.num_threads() > MOST_THREADS:
                raise self.lost(f"ran more than {MOST_THREADS} threads", "memory")
        if self.folder.is_overfull(self._pid):
            raise self.lost(f"wrote more than {MOST_SCRATCH_MB} MB, or {MOST_SCRATCH_FILES:,} files", "memory")
