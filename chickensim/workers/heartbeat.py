"""Memory that a worker shares with its supervisor, so that even a hung or dead worker shows what it was doing."""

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

PLACE_BYTES = 1024


@layout
class Board(Struct):
    is_shared: Int  # once the worker has mapped it, and needs its file no more
    activity: Int
    entrant: Int  # the one being imported
    changes: Long
    batch: Batch
    traced: Annotated[bytes, ctypes.c_char * PLACE_BYTES]  # the line that is running, while LOCATING


def create_board(path: Path) -> Board:
    # Written out in full, so that a full disk is an error here and not a crash later. It appears whole or not at all.
    draft = path.with_suffix(".new")
    draft.write_bytes(bytes(ctypes.sizeof(Board)))
    board = _map_board(draft.replace(path))
    board.is_shared = True
    return board


def claim_board(path: Path) -> Board | None:
    """The worker's board, if it is ready. Its file goes, so that it is not left behind if this process is killed."""
    try:
        board = _map_board(path)
    except OSError:
        return None
    if not board.is_shared:
        return None
    with contextlib.suppress(OSError):
        path.unlink()
    return board


def _map_board(path: Path) -> Board:
    with path.open("r+b") as file:
        return Board.from_buffer(mmap.mmap(file.fileno(), ctypes.sizeof(Board)))


# A worker replaces this with the shared one. Elsewhere, nobody is watching.
board = Board()


@contextlib.contextmanager
def doing(activity: int, entrant: int = 0) -> Iterator[None]:
    before = board.activity
    board.activity, board.entrant = activity, entrant
    board.changes += 1
    try:
        yield
    finally:
        board.activity = before
