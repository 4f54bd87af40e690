"""A worker process's own side: it runs tasks until its supervisor goes away.

Bots run here, never in the user's process, since an endless compiled loop ignores signals and an endless recursion
crashes. Workers are always fresh interpreters, so there is one path for every system, script and notebook.
"""

import contextlib
import faulthandler
import importlib
import json
import os
import pickle
import queue
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from pathlib import Path
from typing import IO, Any

from chickensim.errors import ChickensimError
from chickensim.text.progress import shown_on
from chickensim.workers import bot_limits, heartbeat, logs, messages
from chickensim.workers.startup import die_with_parent, take_pipes

HEARTBEAT_FILE = "heartbeat"
STACK_FILE = "stack"


def main() -> None:
    folder, (its_limits, keeps_logs) = Path(sys.argv[1]), json.loads(sys.argv[2])
    bot_limits.current = bot_limits.Limits(*its_limits)
    del sys.argv[1:]
    # Then a SIGINT meant for this process ends it, and is not taken for a bot's exception.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    requests, replies = take_pipes()
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]
    if keeps_logs:
        logs.to_parent = lambda bot, text: messages.send(replies, (messages.PRINTED, (bot, text)))
    tempfile.tempdir = str(folder)
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting, folder), daemon=True).start()
    # `_listen` cannot end the process while a bot holds the GIL.
    die_with_parent()
    # Most tasks need this, and the first may not come at once.
    importlib.import_module("chickensim.jobs.batch")

    try:
        _leave_stack_traces(folder / STACK_FILE)
        heartbeat.current = heartbeat.create(folder / HEARTBEAT_FILE)
    except OSError as error:
        refusal = ChickensimError(f"a worker cannot write to {folder.parent}: {error.strerror}.")
        while waiting.get():
            messages.send(replies, (messages.ERROR, refusal))
    job = None
    while True:
        task, takes_job, new_job, args = pickle.loads(waiting.get())
        job = new_job or job
        with shown_on(messages.NotesToSupervisor(replies)):
            messages.send(replies, _run(task, (job, *args) if takes_job else args))


def _run(task: Any, args: tuple[Any, ...]) -> tuple[str, object]:
    try:
        return messages.RESULT, task(*args)
    except ChickensimError as error:
        return messages.ERROR, error
    except BaseException:
        return messages.ERROR, RuntimeError(f"a worker failed:\n{traceback.format_exc()}")
    finally:
        with contextlib.suppress(OSError, ValueError):
            sys.__stdout__.flush()  # type: ignore[union-attr]


def _listen(requests: IO[bytes], waiting: "queue.SimpleQueue[bytes]", folder: Path) -> None:
    for request in messages.receive_all(requests):
        waiting.put(request)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _leave_stack_traces(path: Path) -> None:
    """On a crash, or when the supervisor asks, write down the Python line that is running."""
    file = path.open("w")
    faulthandler.enable(file, all_threads=False)
    if hasattr(signal, "SIGUSR1"):
        faulthandler.register(signal.SIGUSR1, file, all_threads=True)
