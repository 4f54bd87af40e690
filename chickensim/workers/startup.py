"""What a newly started process does first, be it a worker or a bot's own."""

import ctypes
import os
import signal
import sys
from typing import IO

# Each core has a process already, so the threads of numerical libraries would only be in each other's way.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


_SET_PARENT_DEATH_SIGNAL = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def die_with_parent() -> None:
    """Have Linux end this process when its parent ends."""
    if _prctl:
        _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes for requests and replies aside, so that a bot's `print` and `input` cannot reach them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies
