"""For tests that do things to a run while it plays."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

import psutil

from chickensim.store.run_folder import TALLIES

# Plays as plain Python. While the file that GATE names exists it crawls, so a test decides how long a run lasts.
GATED = """
import os
import time

def choose(view):
    if os.path.exists(os.environ.get("GATE", "")):
        time.sleep(0.001)
    return view.choice(view.moves)
"""


def figures(result):
    """All that must be the same however a run was played."""
    content = json.loads(result) if isinstance(result, str) else json.loads(json.dumps(result.to_dict()))
    return {key: value for key, value in content.items() if key not in ("timing", "out")}


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return outcome


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextlib.contextmanager
def running(folder, *arguments):
    """The real command, with the gate shut. `process.release()` opens it."""
    gate = folder / "gate"
    gate.touch()
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "chickensim", *map(str, arguments)],
        cwd=folder,
        env={**os.environ, "GATE": str(gate)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test runner in the background has Ctrl-C switched off, and would hand that down.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.release = gate.unlink
    process.workers = lambda: psutil.Process(process.pid).children()
    process.wait_for_save = lambda: wait_until(lambda: (folder / "run" / TALLIES).exists() or process.poll())
    with process:
        try:
            yield process
        finally:
            process.kill()


def ending(process, status=0):
    output, errors = process.communicate(timeout=120)
    assert process.returncode == status, errors
    assert "Traceback" not in errors, errors
    return output, errors
