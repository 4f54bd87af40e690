"""A run's folder.

Each file appears whole or not at all, and they are written in such an order that a kill between any two leaves a
sound run: sources before the manifest that names them, and kept rounds before the tallies that count them.
"""

import contextlib
import itertools
import os
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

import msgspec

from chickensim.errors import ChickensimError, InputError
from chickensim.limits import MAX_ROUNDS
from chickensim.store import manifest, parquet
from chickensim.store.run import Plan, Run
from chickensim.text.files import write_whole
from chickensim.text.paths import is_path
from chickensim.text.wording import command_text

RUNS = Path("results", "runs")

NEW_RUN = RUNS / "(a new folder)"
MANIFEST = "manifest.json"
TALLIES = "tallies.parquet"
ROUNDS = "rounds"
_LOCK = ".lock"
_DRAFT = ".draft"

PathGiven = str | os.PathLike[str]


class SaveError(ChickensimError):
    pass


def latest_run() -> Path:
    """The run under `results/runs` that was saved last."""
    files = [*RUNS.glob(f"*/{MANIFEST}"), *RUNS.glob(f"*/{TALLIES}")]
    if not files:
        raise InputError(f"there is no run under {RUNS}. Name a run's folder, or play one with `chickensim tourney`.")
    return max(files, key=lambda file: (file.stat().st_mtime_ns, file)).parent


def find_run(given: PathGiven) -> Path:
    """A run's folder, from its path, a file in it, or its name under `results/runs`."""
    path = _as_path(given, "a run")
    for folder in (path, path.parent if path.name in (MANIFEST, TALLIES) else path, RUNS / path):
        if os.path.isfile(folder / MANIFEST):  # noqa: PTH113  (never raises)
            return folder
    cause = f"it has no {MANIFEST}" if os.path.exists(path) else "there is no such folder"  # noqa: PTH110
    raise InputError(f"{path} is not a run: {cause}.")


def read_run(path: Path) -> Run | Plan:
    """The run in a folder: a Plan, if it was stopped before its bots had been loaded. None of the bots' code is run."""
    with _reading(path / MANIFEST):
        run = manifest.decode((path / MANIFEST).read_bytes(), path)
    if isinstance(run, Run) and (path / TALLIES).exists():
        with _reading(path / TALLIES):
            run = parquet.with_tallies(run, (path / TALLIES).read_bytes())
    return run


def command_for(command: str, path: Path, *arguments: str) -> str:
    return command_text(command, [str(path)], *arguments)


class RunFolder:
    """The right to write to a run's folder, which one process has at a time."""

    def __init__(self, path: Path) -> None:
        import filelock  # slow to import

        self.path = path
        # A bot or a notebook may change the working folder meanwhile.
        self._root = path.absolute()
        self.is_for_a_new_run = self._was_made = False
        self._lock = filelock.FileLock(self._root / _LOCK)
        try:
            self._lock.acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another process is playing the run in {path}. Wait for it, or stop it.") from None
        except OSError as error:
            raise InputError(f"{path} cannot be written to: {error.strerror}.") from error

    @classmethod
    def create(cls, out: PathGiven) -> "RunFolder":
        """A folder for a new run: `out`, which must be new or empty, or for NEW_RUN a new one under `results/runs`."""
        path = RUNS if out is NEW_RUN else _as_path(out, "--out")
        try:
            is_new = out is NEW_RUN or not path.exists()
            path.mkdir(parents=True, exist_ok=True)
            path = _new_folder_in(path) if out is NEW_RUN else path
            _refuse_if_used(path)
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"a run cannot be saved in {path}: {cause}. Choose another --out.") from error
        with contextlib.ExitStack() as unless_refused:
            folder = unless_refused.enter_context(cls(path))
            _refuse_if_used(path)
            unless_refused.pop_all()
        folder.is_for_a_new_run, folder._was_made = True, is_new
        return folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def describe(self, run: Run | Plan) -> None:
        """Write the manifest and the bots' files."""
        description, files = manifest.encode(run)
        with self._writing():
            for name, content in files.items():
                if not (self._root / name).is_file() or (self._root / name).read_bytes() != content:
                    self._put(name, content)
            self._put(MANIFEST, description)
            if isinstance(run, Run) and not run.dropped:
                self._remove_sources_but(files)

    def save(self, run: Run, unsaved: Sequence[parquet.KeptRounds]) -> None:
        """Write the tallies, after any rounds that have been kept since the last save."""
        if unsaved:
            self.save_rounds(run, unsaved)
        with self._writing():
            self._put(TALLIES, parquet.tallies_file(run))

    def save_rounds(self, run: Run, batches: Sequence[parquet.KeptRounds]) -> None:
        with self._writing():
            self._put(f"{ROUNDS}/{batches[0].games['deal'][0, 0] + 1:012}.parquet", parquet.rounds_file(run, batches))

    def start_afresh(self, run: Run) -> None:
        """Save a run that has started again. The old tallies go first, so that they are never taken for the new."""
        with self._writing():
            (self._root / TALLIES).unlink(missing_ok=True)
        self.forget_rounds_after(0)
        self.describe(run)

    def forget_rounds_after(self, deals: int) -> None:
        """A kill may have left kept rounds that the tallies do not count. They will be played again."""
        self.forget_rounds(range(deals, MAX_ROUNDS))

    def forget_rounds(self, deals: range) -> None:
        """Remove the files of kept rounds that begin in these deals."""
        with self._writing():
            for _, part in self._parts(deals):
                part.unlink()

    def deals_without_rounds(self, deals: int, rows_per_deal: int) -> list[range]:
        """The stretches of the first `deals` deals that no whole file of kept rounds holds."""
        gaps, held = [], 0
        for start, part in self._parts(range(deals)):
            with _reading(part), part.open("rb") as file:
                count, rest = divmod(parquet.count_rows(file), rows_per_deal)
            if count and not rest and held <= start <= deals - count:
                gaps.append(range(held, start))
                held = start + count
        return [gap for gap in (*gaps, range(held, deals)) if gap]

    def kept_turns(self, deals: int) -> int:
        """The turns in the kept rounds of the first `deals` deals."""
        turns = 0
        for _, part in self._parts(range(deals)):
            with _reading(part), part.open("rb") as file:
                turns += parquet.count_turns(file)
        return turns

    def discard(self) -> None:
        """Undo `create`, for a run that never began."""
        shutil.rmtree(self._root / manifest.SOURCES, ignore_errors=True)
        with contextlib.suppress(OSError):
            (self._root / MANIFEST).unlink(missing_ok=True)
            self._lock.release()
            (self._root / _LOCK).unlink(missing_ok=True)
            if self._was_made:
                self._root.rmdir()

    def _parts(self, deals: range) -> list[tuple[int, Path]]:
        """The files of kept rounds that begin in these deals, in order, each with its first deal."""
        parts = (part for part in (self._root / ROUNDS).glob("*.parquet") if part.stem.isdecimal())
        return sorted((int(part.stem) - 1, part) for part in parts if int(part.stem) - 1 in deals)

    def _remove_sources_but(self, files: Mapping[str, bytes]) -> None:
        """A bot's files move to another folder once they are all known."""
        wanted = {Path(name).parts[1] for name in files}
        for folder in (self._root / manifest.SOURCES).iterdir():
            if folder.name not in wanted and folder.name.endswith(manifest.UNLOADED):
                shutil.rmtree(folder, ignore_errors=True)

    def _put(self, name: str, content: bytes) -> None:
        write_whole(self._root / name, content, self._root / _DRAFT)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SaveError(f"the run cannot be saved in {self.path}: {error.strerror}.") from error


def _as_path(given: object, role: str) -> Path:
    if not is_path(given):
        raise InputError(f"{role} must be a folder's path, not {given!r}.")
    return Path(os.path.expanduser(given))  # noqa: PTH111  (never raises)


def _new_folder_in(parent: Path) -> Path:
    stamp = time.strftime("%Y-%m-%d_%H%M%S")
    for count in itertools.count(1):
        path = parent / (stamp if count == 1 else f"{stamp}-{count}")
        with contextlib.suppress(FileExistsError):
            path.mkdir()
            break
    return path


def _refuse_if_used(path: Path) -> None:
    if (path / MANIFEST).exists():
        raise InputError(
            f"{path} already holds a run. Choose another --out, or go on with it: {command_for('resume', path)}"
        )
    if any(entry.name not in (_LOCK, _DRAFT) for entry in path.iterdir()):
        raise InputError(f"{path} is not empty. --out takes a new or empty folder.")


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        msgspec.ValidationError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else getattr(error, "strerror", None) or error
        raise InputError(f"{path} is damaged or cannot be read: {str(cause).rstrip('.')}.") from error
