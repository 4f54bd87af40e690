"""The heartbeat: memory that a worker shares with its supervisor, so that even a dead one shows what it was doing."""

import contextlib
import ctypes
import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.batch import Batch

# The harness's own work has no time limit. The rest run a bot's code.
HARNESS, IMPORTING, CHECKING, PLAYING, LOCATING = range(5)
# Waiting for a bot in a process of its own. The worker keeps that bot's time itself.
AWAITING = 5

PLACE_BYTES = 1024


@layout
class Heartbeat(Struct):
    is_shared: Int  # once the worker has mapped it, and needs its file no more
    activity: Int
    entrant: Int  # the one being imported
    changes: Long
    batch: Batch
    traced: Annotated[bytes, ctypes.c_char * PLACE_BYTES]  # the line that is running, while LOCATING


def create(path: Path) -> Heartbeat:
    # Written out in full, so that a full disk is an error here and not a crash later.
    path.write_bytes(bytes(ctypes.sizeof(Heartbeat)))
    heartbeat = _mapped(path)
    heartbeat.is_shared = True
    return heartbeat


def claim(path: Path) -> Heartbeat | None:
    """The worker's heartbeat, if it is ready. Its file is removed, so that a kill cannot leave that behind."""
    try:
        if path.stat().st_size < ctypes.sizeof(Heartbeat):
            return None
        heartbeat = _mapped(path)
    except OSError:
        return None
    if not heartbeat.is_shared:
        return None
    with contextlib.suppress(OSError):
        path.unlink()
    return heartbeat


def _mapped(path: Path) -> Heartbeat:
    with path.open("r+b") as file:
        return Heartbeat.from_buffer(mmap.mmap(file.fileno(), ctypes.sizeof(Heartbeat)))


# A worker replaces this with the shared one. Elsewhere, nobody is watching.
current = Heartbeat()


@contextlib.contextmanager
def doing(activity: int, entrant: int = 0) -> Iterator[None]:
    """Show the supervisor what kind of work is under way, which sets its time limit."""
    before = current.activity
    current.activity, current.entrant = activity, entrant
    current.changes += 1
    try:
        yield
    finally:
        current.activity = before
