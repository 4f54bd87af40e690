"""A store of bytes by key, on disk. It is only ever a short cut: whatever goes wrong here means a fresh compile."""

import contextlib
import hashlib
import os
import tempfile
import uuid
from pathlib import Path

from chickensim.text.files import write_whole

MOST_BYTES = 200 * 2**20
MOST_FILES = 4000

_SUFFIX = ".compiled"
_DIGEST_BYTES = hashlib.sha256().digest_size


def folder() -> Path:
    if chosen := os.environ.get("CHICKENSIM_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("chickensim")


def get(key: str) -> bytes | None:
    path = folder() / f"{key}{_SUFFIX}"
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    if digest != _digest(key, content):
        return None
    with contextlib.suppress(OSError):
        path.touch()
    return content


def put(key: str, content: bytes) -> None:
    with contextlib.suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        # Two runs may race, so each has its own draft. One that a kill leaves is pruned like any other entry.
        draft = folder() / f"{uuid.uuid4().hex}{_SUFFIX}"
        write_whole(folder() / f"{key}{_SUFFIX}", _digest(key, content) + content, draft)
        _prune()


def is_writable() -> bool:
    try:
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder()).close()
    except OSError:
        return False
    return True


def _digest(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


def _prune() -> None:
    """Keep the entries that were used last."""
    entries = [(path.stat(), path) for path in folder().glob(f"*{_SUFFIX}")]
    size = 0
    for count, (status, path) in enumerate(sorted(entries, key=lambda entry: -entry[0].st_mtime), 1):
        size += status.st_size
        if count > MOST_FILES or size > MOST_BYTES:
            path.unlink(missing_ok=True)
