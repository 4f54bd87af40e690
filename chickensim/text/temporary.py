"""Temporary folders that a killed process does not leave for good, since the next one made beside them removes them."""

import contextlib
import hashlib
import os
import shutil
import subprocess
import tempfile
import uuid
import weakref
from pathlib import Path
from typing import Any

from chickensim.errors import InputError

_LOCK = ".lock"
# Made once the lock is held. So a folder with this and a free lock has lost its owner, and is not just being set up.
_MARK = ".chickensim-temporary"


class TemporaryFolder:
    """A folder that lasts until `remove`, or until nothing holds this object. Making one raises OSError."""

    def __init__(self, path: Path, mode: int = 0o777) -> None:
        """Raises BlockingIOError if another holds a folder of this path."""
        self.path = path.absolute()
        _remove_abandoned(self.path.parent)
        self.path.mkdir(mode, exist_ok=True)
        self.remove = weakref.finalize(self, _remove, self.path, _locked(self.path))
        (self.path / _MARK).touch()

    @classmethod
    def private(cls) -> "TemporaryFolder":
        """A new one in the system's place for temporary files, which only this user can open."""
        return cls(Path(tempfile.gettempdir(), f"chickensim-{uuid.uuid4().hex[:16]}"), 0o700)

    @classmethod
    def beside(cls, file: Path) -> "TemporaryFolder":
        """A new hidden one for a draft of this file, which can be renamed from there."""
        return cls(file.with_name(f".chickensim-{uuid.uuid4().hex[:16]}"))

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *exception: object) -> None:
        self.remove()


def claim(output: Path) -> TemporaryFolder:
    """The right to write an output, which one command has at a time, and a folder for its drafts."""
    mark = hashlib.sha256(os.fsencode(output.name.casefold())).hexdigest()[:16]
    try:
        return TemporaryFolder(output.with_name(f".chickensim-{mark}"))
    except BlockingIOError:
        raise InputError(f"another process is writing {output}. Wait for it, or name another --out.") from None
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}.") from None


def remove_tree(path: Path) -> None:
    """Remove as much of a folder as can be."""
    with contextlib.suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if os.name == "posix" and os.path.lexists(path):
        # A bot can nest folders deeper than Python can follow.
        subprocess.run(["rm", "-rf", "--", path], stderr=subprocess.DEVNULL, check=False)


def _locked(folder: Path) -> Any:
    import filelock  # slow to import

    lock = filelock.FileLock(folder / _LOCK, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise BlockingIOError from None
    return lock


def _remove(folder: Path, lock: Any) -> None:
    remove_tree(folder)
    lock.release()
    # Windows keeps the folder while its lock is open.
    with contextlib.suppress(OSError):
        folder.rmdir()


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob("*chickensim-*"):
        with contextlib.suppress(OSError):
            is_ours = not folder.is_symlink() and (os.name != "posix" or folder.stat().st_uid == os.getuid())
            if is_ours and (folder / _MARK).exists():
                _remove(folder, _locked(folder))
