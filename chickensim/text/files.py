"""Writing files so that a kill or a full disk spoils none."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes, draft: Path | None = None) -> None:
    """The file appears whole, or any earlier one stays as it was. Raises OSError."""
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
