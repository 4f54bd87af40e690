"""Writes files atomically, so that a killed process or a full disk leaves none half written."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes, draft: Path | None = None) -> None:
    """Write `content` to a `draft` file, and then rename that to `path`. Raises OSError."""
    draft = draft or path.with_name(f".{os.getpid()}.draft")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
