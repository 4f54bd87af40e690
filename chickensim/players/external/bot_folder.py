"""The folder of a bot's own process: a copy of its files, and a scratch folder with a limit on what it may hold."""

import contextlib
import os
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path

from chickensim.players.external.confinement import MOST_FILE_MB
from chickensim.players.external.spawner import OWN, SCRATCH
from chickensim.text.temporary import remove_tree
from chickensim.workers.stopwatch import threads_of

MOST_SCRATCH_MB = 256
MOST_SCRATCH_FILES = 1000


class BotFolder:
    """It lies within its worker's temporary folder, and so goes with that after a kill."""

    def __init__(self, files: Mapping[str, bytes], executable: str = "") -> None:
        self.path = Path(tempfile.mkdtemp(prefix="bot-")).resolve()
        self.remove = weakref.finalize(self, remove_tree, self.path)
        self.own, self.scratch = self.path / OWN, self.path / SCRATCH
        self.own.mkdir()
        self.scratch.mkdir()
        for name, content in files.items():
            (self.own / name).parent.mkdir(parents=True, exist_ok=True)
            (self.own / name).write_bytes(content)
        if executable:
            (self.own / executable).chmod(0o700)

    def is_overfull(self, pid: int) -> bool:
        """A file whose name is removed keeps its room while the process has it open or mapped, so those count too."""
        sizes: dict[int, int] = {}
        total = 0
        try:
            for files in (self._named(), self._open(pid), self._mapped(pid)):
                for inode, size in files:
                    if inode not in sizes:
                        sizes[inode], total = size, total + size
                    if len(sizes) > MOST_SCRATCH_FILES or total > MOST_SCRATCH_MB * 2**20:
                        return True
        except OSError:
            # It has made something that cannot be measured, such as a folder that nobody may read.
            return True
        return False

    def _named(self) -> Iterator[tuple[int, int]]:
        waiting = [str(self.scratch)]
        for folder in waiting:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        yield entry.stat().st_ino, entry.stat().st_size
                    waiting += [entry.path] if entry.is_dir() else []

    def _open(self, pid: int) -> Iterator[tuple[int, int]]:
        # A thread can have descriptors of its own.
        for thread in threads_of(pid):
            with _unless_gone():
                for descriptor in Path(thread, "fd").iterdir():
                    with _unless_gone():
                        if descriptor.readlink().is_relative_to(self.scratch):
                            status = descriptor.stat()
                            yield status.st_ino, status.st_size

    def _mapped(self, pid: int) -> Iterator[tuple[int, int]]:
        """The size of a file that is only mapped cannot be asked, so it counts as the largest allowed."""
        scratch = os.fsencode(self.scratch)
        for thread in threads_of(pid):
            with _unless_gone():
                maps = Path(thread, "maps").read_bytes()
                lines = maps.splitlines() if scratch in maps else []
                yield from ((int(line.split()[4]), MOST_FILE_MB * 2**20) for line in lines if scratch in line)
                # Threads share their maps, but one that has ended shows none.
                if maps:
                    return


def _unless_gone() -> contextlib.AbstractContextManager[None]:
    """What /proc says of a thread or a descriptor that has just gone."""
    return contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError)
