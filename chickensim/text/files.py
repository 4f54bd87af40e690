"""Writes files atomically, so that a killed process or a full disk leaves none half written."""

import os
import time
from pathlib import Path

from chickensim.text.temporary import TemporaryFolder

_RENAME_PAUSES = (0.01, 0.04, 0.15, 0.3, 0.5, 1.0, 3.0, 5.0)


def write_whole(path: Path, content: bytes, draft: Path | None = None) -> None:
    """Write `content` to a draft, and then rename that to `path`. Raises OSError.

    A caller that has a folder to itself may name the `draft` there, which is quicker.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    if draft is None:
        with TemporaryFolder.beside(path) as folder:
            return write_whole(path, content, folder / "draft")
    try:
        draft.write_bytes(content)
        put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def put_in_place(draft: Path, path: Path) -> None:
    """Make sure that a finished draft is on the disk, and then rename it to `path`. Raises OSError."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    # Windows refuses while any other program has either file open, as a virus scanner does for a moment.
    for pause in _RENAME_PAUSES:
        try:
            draft.replace(path)
            return
        except PermissionError:
            time.sleep(pause)
    draft.replace(path)
