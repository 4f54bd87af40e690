"""The spawner: a worker's helper, which forks a confined process whenever the worker wants one.

A fork starts in milliseconds and shares the libraries' memory. But it inherits all that its parent has ever held, so
the spawner is a fresh interpreter with a bare environment, and is never told of a seed, a deal or a bot.
"""

import contextlib
import functools
import os
import pickle
import pkgutil
import signal
import site
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from chickensim.compiler import cache
from chickensim.errors import ChickensimError
from chickensim.players.external.confinement import confine, grants, what_is_missing
from chickensim.workers.startup import ONE_THREAD, die_with_parent

# In the folder of a confined process.
OWN, SCRATCH = "own", "scratch"
# After its standard streams, a confined process holds this one file.
SHARED_FILE = 3


_START = "import sys; sys.path[:] = sys.argv[1:]; from chickensim.players.external.spawner import main; main()"
# These choose the code that libraries run, which must be the same as outside.
_CHOICES_OF_CODE = ("NUMBA_", "NPY_", "OPENBLAS_", "GLIBC_TUNABLES")
_FORK, _END, _FORGET = range(3)
_LONGEST_MESSAGE = 2**16


class CannotIsolate(ChickensimError):
    """This machine has failed to run a confined process, which is no bot's fault."""

    def __str__(self) -> str:
        return f"bots cannot be isolated here, and none is blamed: {self.args[0].rstrip('.')}."


class Spawner:
    """The spawner, from the worker's side."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        needed = {"CHICKENSIM_CACHE": str(cache.folder().absolute()), "PYTHONUSERBASE": site.getuserbase()}
        needed |= {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *(str(Path(entry).absolute()) for entry in sys.path)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=_bare_environment() | needed,
            )

    def fork(self, setup: str, arguments: Sequence[object], files: Sequence[int], memory_mb: int) -> int:
        """Start a process, and give its id. The spawner calls the function that `setup` names, and the process then
        calls what that has returned. `files` are its standard streams, its shared file, and its folder."""
        return self._ask((_FORK, setup, arguments, memory_mb), files)

    def end(self, pid: int) -> int:
        """Kill a process, and give its status. Until then its id stays its own, even if it has died."""
        return self._ask((_END, pid))

    def forget(self, pid: int) -> None:
        """`end`, with no reply, so that a finalizer may call it in the middle of another exchange."""
        with contextlib.suppress(OSError):
            self._socket.send(pickle.dumps((_FORGET, pid)))

    def _ask(self, request: object, files: Sequence[int] = ()) -> int:
        try:
            socket.send_fds(self._socket, [pickle.dumps(request)], files)
            reply = pickle.loads(self._socket.recv(_LONGEST_MESSAGE))
        except (OSError, EOFError):
            reply = "the process that starts them has gone"
        if isinstance(reply, str):
            raise CannotIsolate(reply)
        return reply


def spawner() -> Spawner:
    """This process's spawner, which is started on first use."""
    if _spawner().process.poll() is not None:
        _spawner.cache_clear()
    return _spawner()


_spawner = functools.cache(Spawner)


def _bare_environment() -> dict[str, str]:
    settings = {name: value for name, value in os.environ.items() if name.startswith(_CHOICES_OF_CODE)}
    path = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"
    return {**settings, **ONE_THREAD, "PATH": path, "LANG": "C.UTF-8", "PYTHONHASHSEED": "0"}


def main() -> None:
    die_with_parent()
    del sys.argv[1:]
    worker = socket.socket(fileno=0)
    while True:
        message, files, _, _ = socket.recv_fds(worker, _LONGEST_MESSAGE, SHARED_FILE + 2)
        if not message:
            return
        kind, *arguments = pickle.loads(message)
        reply = _fork(files, *arguments) if kind == _FORK else _end(*arguments)
        for file in files:
            os.close(file)
        if kind != _FORGET:
            worker.send(pickle.dumps(reply))


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _fork(files: list[int], setup: str, arguments: Sequence[object], memory_mb: int) -> int | str:
    """The id of a process that has been confined, or else why there is none."""
    if missing := what_is_missing():
        return missing
    run = pkgutil.resolve_name(setup)(*arguments)
    grants()  # found once, here, for all its forks
    failures, failure = os.pipe()
    try:
        pid = os.fork()
    except OSError as error:
        return f"no process can be started: {error.strerror}"
    if not pid:
        _become_confined(files, failure, memory_mb, run)
    os.close(failure)
    with os.fdopen(failures) as pipe:
        reason = pipe.read()
    if reason:
        _end(pid)
    return reason or pid


def _become_confined(files: list[int], failure: int, memory_mb: int, run: Any) -> NoReturn:
    try:
        try:
            die_with_parent()
            # By descriptor, so that no later fork can find this folder's name in the spawner's memory.
            os.fchdir(files[-1])
            own, scratch = Path(OWN).resolve(), Path(SCRATCH).resolve()
            os.chdir(own)
            environment = _bare_environment() | {"HOME": str(scratch), "TMPDIR": str(scratch)}
            os.environ.clear()
            os.environ.update(environment)
            confine(own, scratch, memory_mb)
        except Exception as error:
            os.write(failure, f"a process could not be confined: {error}".encode())
            raise
        os.close(failure)
        for number, file in enumerate(files[:-1]):
            os.dup2(file, number)
        os.closerange(SHARED_FILE + 1, 2**16)
        run()
    finally:
        os._exit(1)
