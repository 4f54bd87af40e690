"""A worker process from the outside: start it, give it a task, and notice if it hangs, swells or dies."""

import contextlib
import json
import os
import pickle
import queue
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from typing import Any, Literal

from chickensim.errors import ChickensimError
from chickensim.roster.roster import Roster
from chickensim.text.temporary import TemporaryFolder
from chickensim.workers import messages
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT, Limits
from chickensim.workers.heartbeat import AWAITING, HARNESS, PLAYING, Heartbeat, claim
from chickensim.workers.logs import Logs
from chickensim.workers.process import HEARTBEAT_FILE, STACK_FILE
from chickensim.workers.startup import ONE_THREAD
from chickensim.workers.stopwatch import Stopwatch

Cause = Literal["time", "memory", "crash", "killed"]

_TICK = 0.05
_STOPPED_SECONDS = 5.0
# A task that nobody wants any more may finish for this long, which is cheaper than starting another worker.
_GRACE_SECONDS = 0.5
_CHOICES_PER_TILE = 0.4  # in a typical round
_START = "import sys; sys.path[:] = sys.argv[3:]; from chickensim.workers.process import main; main()"


@dataclass(eq=False)
class WorkerLost(ChickensimError):
    """A worker died or had to be ended. `what` completes a sentence about whoever was running in it."""

    what: str
    cause: Cause = "killed"  # which may have been from outside
    activity: int = 0
    entrant: int = 0
    table: bytes = b""
    stack: list[tuple[str, int]] = field(default_factory=list)
    traced: str = ""
    move_seconds: float = DEFAULT_MOVE_TIMEOUT

    def __str__(self) -> str:
        return f"a worker {self.what}"

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerLost, astuple(self)


class Supervisor:
    """One worker, replaced whenever it is lost. On Linux it dies with the thread that started it."""

    def __init__(self, limits: Limits, note: Callable[[str], None], logs: Logs | None = None) -> None:
        self.limits, self._note, self._logs = limits, note, logs
        self._lock = threading.Lock()
        self._closed = False
        self._start()

    def _start(self) -> None:
        try:
            self._launch()
        except OSError as error:
            raise ChickensimError(f"a worker could not be started: {error.strerror}. Try fewer --jobs.") from error

    def _launch(self) -> None:
        self._folder = TemporaryFolder.private()
        # A fixed hash seed gives a plain bot's sets the same order in every process.
        environment = {**os.environ, **ONE_THREAD, "PYTHONHASHSEED": "0", "NUMBA_DISABLE_JIT": "0"}
        interpreter, its_environment = _interpreter()
        settings = json.dumps([astuple(self.limits), self._logs is not None])
        self._process = subprocess.Popen(
            [interpreter, "-c", _START, self._folder.path, settings, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | its_environment,
            # Out of reach of Ctrl-C, which the parent alone handles.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._stopwatch = Stopwatch(self._process.pid)
        self._replies: queue.SimpleQueue[tuple[str, Any] | None] = queue.SimpleQueue()
        self._job: Roster | None = None
        self._is_killed = False
        self._heartbeat: Heartbeat | None = None
        threading.Thread(target=_forward, args=(self._process, self._replies), daemon=True).start()

    def run(
        self, task: Callable[..., Any], job: Roster | None, args: tuple[Any, ...], unwanted: Callable[[], bool] = bool
    ) -> Any:
        """`task(job, *args)`, or `task(*args)` with no job. Raises what it raises, or WorkerLost."""
        with self._lock:
            if self._closed:
                raise ChickensimError("the workers have been stopped.")
            if self._process.poll() is not None:
                self._end()
                self._start()
        new_job = job if job and (self._job is None or job.key != self._job.key) else None
        self._job = job or self._job
        with contextlib.suppress(OSError, ValueError):
            messages.send(self._process.stdin, pickle.dumps((task, job is not None, new_job, args)))  # type: ignore[arg-type]
        kind, content = self._await_reply(unwanted)
        if kind == messages.ERROR:
            raise content
        return content

    def rounds_under_way(self) -> float:
        """How much of its present batch is over. Slow bots make many moves before any round ends, so those count."""
        heartbeat, job = self._heartbeat, self._job
        if heartbeat is None or job is None or heartbeat.activity not in (PLAYING, AWAITING):
            return 0.0
        by_moves = heartbeat.batch.questions / (_CHOICES_PER_TILE * job.rules.tile_count)
        return max(heartbeat.batch.rounds_done, min(by_moves, heartbeat.batch.game_count * len(job.rules.doubles)))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._end()

    def _end(self) -> None:
        self._kill()
        with contextlib.suppress(OSError):
            self._process.stdin.close()  # type: ignore[union-attr]
        # Windows does not remove a file that is still mapped.
        self._heartbeat = None
        self._folder.remove()

    def _kill(self) -> None:
        if hasattr(os, "killpg") and not self._is_killed:
            # Its whole group, which holds any process that a bot started.
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._is_killed = True
        self._process.kill()
        self._process.wait()

    def _await_reply(self, unwanted: Callable[[], bool]) -> tuple[str, Any]:
        progress, since, abandoned = None, self._stopwatch.read(), 0.0
        while True:
            try:
                reply = self._replies.get(timeout=_TICK)
            except queue.Empty:
                # By the worker's own time, so that neither a busy machine nor a sleeping one is taken for a hang.
                if self._stopwatch.is_asleep():
                    self._stopwatch.add_sleep(_TICK, _TICK)
                now, progress, before = self._stopwatch.read(), self._progress(), progress
                since = since if progress == before else now
                stalled = now - since
                abandoned += _TICK * unwanted()
                if self._process.poll() is not None:
                    # Its pipe stays open if a bot has handed that to a process of its own.
                    if stalled > 1:
                        raise self._died() from None
                elif abandoned > _GRACE_SECONDS:
                    raise self._lost("was no longer needed", "killed") from None
                else:
                    self._enforce_limits(stalled)
                continue
            if reply is None:
                raise self._died()
            if reply[0] == messages.NOTE:
                self._note(reply[1])
            elif reply[0] == messages.PRINTED and self._logs:
                self._logs.add(*reply[1])
            else:
                return reply

    def _open_heartbeat(self) -> Heartbeat | None:
        if self._heartbeat is None:
            self._heartbeat = claim(self._folder.path / HEARTBEAT_FILE)
        return self._heartbeat

    def _progress(self) -> object:
        heartbeat = self._open_heartbeat()
        if heartbeat is None:
            return None
        batch = heartbeat.batch
        return (heartbeat.activity, heartbeat.changes, batch.asked, batch.questions, batch.rounds_done)

    def _enforce_limits(self, stalled: float) -> None:
        heartbeat = self._open_heartbeat()
        activity = heartbeat.activity if heartbeat and heartbeat.activity != AWAITING else HARNESS
        if activity == HARNESS and stalled < _STOPPED_SECONDS:
            return
        if activity != HARNESS and stalled > self.limits.seconds_for(activity):
            raise self._lost(self.limits.overtime_text(activity), "time") from None

        import psutil  # slow to import, and not needed before a bot runs

        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            if activity == HARNESS:
                if process.status() == psutil.STATUS_STOPPED:
                    raise self._lost("was stopped from outside", "killed") from None
            elif process.memory_info().rss > self.limits.memory_mb * 2**20:
                raise self._lost(f"used more than {self.limits.memory_mb} MB of memory", "memory") from None

    def _died(self) -> WorkerLost:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode
        if status is None:
            return self._lost("closed its process's pipes", "crash")
        return self._lost(*ending_of(status))

    def _lost(self, what: str, cause: Cause) -> WorkerLost:
        if self._process.poll() is None and hasattr(signal, "SIGUSR1"):
            self._process.send_signal(signal.SIGUSR1)
            time.sleep(_TICK)
        self._kill()
        trace = ""
        with contextlib.suppress(OSError):
            trace = (self._folder.path / STACK_FILE).read_text(errors="replace")
        heartbeat = self._open_heartbeat()
        if heartbeat is None:
            return WorkerLost(what, cause)
        table, traced = bytes(heartbeat.batch.tables[heartbeat.batch.asked]), heartbeat.traced.decode(errors="replace")
        return WorkerLost(
            what, cause, heartbeat.activity, heartbeat.entrant, table, stack_in(trace), traced, self.limits.move_seconds
        )


def ending_of(status: int) -> tuple[str, Cause]:
    """What an exit status says of whoever was running, to complete a sentence."""
    if status >= 0:
        return f"exited the process with status {status}", "crash"
    if -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        return f"had its process ended by {signal.Signals(-status).name}", "killed"
    hint = ", as endless recursion does" if -status == signal.SIGSEGV else ""
    return f"crashed the process ({signal.strsignal(-status)}){hint}", "crash"


def stack_in(trace: str) -> list[tuple[str, int]]:
    """The files and lines in what faulthandler has written."""
    return [(_unescaped(file), int(line)) for file, line in re.findall(r'File "(.{1,4096})", line (\d{1,9})', trace)]


def _interpreter() -> tuple[str, dict[str, str]]:
    """The program to start, and what it needs in its environment.

    On Windows a venv's python.exe only launches the real one, which is the one to watch. multiprocessing skips it so.
    """
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        return sys._base_executable, {"__PYVENV_LAUNCHER__": sys.executable}
    return sys.executable, {}


def _unescaped(file: str) -> str:
    """A file's name as it was before faulthandler escaped it to ASCII."""
    escape = r"\\(x[89a-f][0-9a-f]|u[0-9a-f]{4}|U000[0-9a-f]{5})"
    return re.sub(escape, lambda match: chr(int(match[1][1:], 16)), file)


def _forward(process: "subprocess.Popen[bytes]", replies: "queue.SimpleQueue[tuple[str, Any] | None]") -> None:
    assert process.stdout
    try:
        with process.stdout:
            for reply in messages.receive_all(process.stdout):
                replies.put(reply)
    finally:
        replies.put(None)
