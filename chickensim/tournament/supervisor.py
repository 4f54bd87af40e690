"""A worker process from the outside: start it, give it a task, and notice if it hangs, swells or dies."""

import contextlib
import os
import pickle
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chickensim.errors import ChickensimError
from chickensim.tournament import messages
from chickensim.tournament.worker import BOARD_FILE, STACK_FILE

if TYPE_CHECKING:
    from chickensim.tournament.board import Board
    from chickensim.tournament.job import Job

DEFAULT_MOVE_TIMEOUT = 10.0
DEFAULT_MEMORY_MB = 2048

_TICK = 0.05
_START = "import sys; sys.path[:] = sys.argv[2:]; from chickensim.tournament.worker import main; main()"
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Limits:
    move_seconds: float = DEFAULT_MOVE_TIMEOUT
    memory_mb: int = DEFAULT_MEMORY_MB

    @property
    def import_seconds(self) -> float:
        return max(5.0, 3 * self.move_seconds)


class WorkerLost(ChickensimError):
    """A worker died or had to be ended. `what` completes a sentence about whoever was running in it."""

    def __init__(self, what: str, activity: int, entrant: int, table: bytes, stack: list[tuple[str, int]]) -> None:
        super().__init__(what, activity, entrant, table, stack)
        self.what, self.activity, self.entrant, self.table, self.stack = what, activity, entrant, table, stack

    def __str__(self) -> str:
        return f"a worker {self.what}"


class Supervisor:
    """One worker, replaced whenever it is lost. On Linux it dies with the thread that started it."""

    def __init__(self, limits: Limits, note: Callable[[str], None]) -> None:
        self.limits, self._note = limits, note
        self._lock = threading.Lock()
        self._closed = False
        self._start()

    def _start(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="chickensim-", ignore_cleanup_errors=True)
        # A fixed hash seed gives a plain bot's sets the same order in every process.
        environment = {**os.environ, **_ONE_THREAD, "PYTHONHASHSEED": "0", "NUMBA_DISABLE_JIT": "0"}
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, self._folder.name, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            # Out of reach of Ctrl-C, which the parent alone handles.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._replies: queue.SimpleQueue[tuple[str, Any] | None] = queue.SimpleQueue()
        self._job_key = ""
        self._board: Board | None = None
        threading.Thread(target=_forward, args=(self._process, self._replies), daemon=True).start()

    def run(self, task: Callable[..., Any], job: "Job | None", args: tuple[Any, ...]) -> Any:
        """`task(job, *args)`, or `task(*args)` with no job. Raises what it raises, or WorkerLost."""
        with self._lock:
            if self._closed:
                raise ChickensimError("the workers have been stopped.")
            if self._process.poll() is not None:
                self._end()
                self._start()
        new_job = job if job and job.key != self._job_key else None
        self._job_key = job.key if job else self._job_key
        with contextlib.suppress(OSError, ValueError):
            messages.send(self._process.stdin, pickle.dumps((task, job is not None, new_job, args)))  # type: ignore[arg-type]
        kind, content = self._await_reply()
        if kind == messages.ERROR:
            raise content
        return content

    def rounds_under_way(self) -> int:
        """How many rounds of its present batch are over."""
        from chickensim.tournament.board import PLAYING

        board = self._board
        return board.batch.rounds_done if board and board.activity == PLAYING else 0

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._end()

    def _end(self) -> None:
        self._kill()
        with contextlib.suppress(OSError):
            self._process.stdin.close()  # type: ignore[union-attr]
        self._folder.cleanup()

    def _kill(self) -> None:
        if hasattr(os, "killpg") and self._process.returncode is None:
            # Its whole group, which holds any process that a bot started.
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def _await_reply(self) -> tuple[str, Any]:
        progress, stalled = None, 0.0
        while True:
            try:
                reply = self._replies.get(timeout=_TICK)
            except queue.Empty:
                # Ticks are counted, not seconds, so that a machine's sleep is not taken for a hang.
                progress, before = self._progress(), progress
                stalled = stalled + _TICK if progress == before else 0.0
                if self._process.poll() is not None and stalled > 1:
                    raise self._lost(self._cause_of_death()) from None
                if breach := self._breach(stalled):
                    raise self._lost(breach) from None
                continue
            if reply is None:
                raise self._lost(self._cause_of_death())
            if reply[0] != messages.NOTE:
                return reply
            self._note(reply[1])

    def _open_board(self) -> "Board | None":
        from chickensim.tournament.board import open_board

        if self._board is None:
            with contextlib.suppress(OSError):
                self._board = open_board(Path(self._folder.name, BOARD_FILE))
        return self._board

    def _progress(self) -> object:
        board = self._open_board()
        return board and (board.activity, board.changes, board.batch.questions, board.batch.rounds_done)

    def _breach(self, stalled: float) -> str:
        import psutil

        from chickensim.tournament.board import HARNESS, PLAYING

        board = self._open_board()
        if board is None or board.activity == HARNESS:
            return ""
        allowed = self.limits.move_seconds if board.activity == PLAYING else self.limits.import_seconds
        if stalled > allowed:
            return f"took more than {allowed:g} s" + (
                " over one move (--move-timeout)" if board.activity == PLAYING else ""
            )
        with contextlib.suppress(psutil.Error):
            if psutil.Process(self._process.pid).memory_info().rss > self.limits.memory_mb * 2**20:
                return f"used more than {self.limits.memory_mb} MB of memory"
        return ""

    def _cause_of_death(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode
        if status is None:
            return "closed its process's pipes"
        if status >= 0:
            return f"exited the process with status {status}"
        hint = ", as endless recursion does" if -status == signal.SIGSEGV else ""
        return f"crashed the process ({signal.strsignal(-status)}){hint}"

    def _lost(self, what: str) -> WorkerLost:
        if self._process.poll() is None and hasattr(signal, "SIGUSR1"):
            self._process.send_signal(signal.SIGUSR1)
            time.sleep(_TICK)
        self._kill()
        trace = ""
        with contextlib.suppress(OSError):
            trace = Path(self._folder.name, STACK_FILE).read_text(errors="replace")
        stack = [(file.encode().decode("unicode_escape") if "\\x" in file or "\\u" in file else file, int(line))
                 for file, line in re.findall(r'File "(.*)", line (\d+)', trace)]  # fmt: skip
        board = self._open_board()
        if board is None:
            return WorkerLost(what, 0, 0, b"", stack)
        return WorkerLost(what, board.activity, board.entrant, bytes(board.batch.tables[board.batch.asked]), stack)


def _forward(process: "subprocess.Popen[bytes]", replies: "queue.SimpleQueue[tuple[str, Any] | None]") -> None:
    assert process.stdout
    try:
        with process.stdout:
            for reply in messages.receive_all(process.stdout):
                replies.put(reply)
    finally:
        replies.put(None)
