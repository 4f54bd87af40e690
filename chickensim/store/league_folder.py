"""A league's folder. `league.json` holds all that is known, and is replaced whole, after the files that it names."""

import contextlib
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self

import msgspec

from chickensim import __version__
from chickensim.errors import ChickensimError, InputError
from chickensim.limits import MAX_ROUNDS, MAX_SEED
from chickensim.roster.parameters import ParameterValue
from chickensim.store.logs import LOGS
from chickensim.store.migrations.leagues import upgrade_league
from chickensim.text.files import write_whole
from chickensim.text.paths import as_text, is_path, real_path

FORMAT = 2
MANIFEST, ENTRIES, FEEDBACK = "league.json", "entries", "feedback"

_LOCK, _DRAFT, _UNPACKED = ".lock", ".draft", ".unpacked"

# By measure, for the first of a pair and then the second.
Sums = Annotated[list[tuple[int, int]], msgspec.Meta(min_length=4, max_length=4)]
Text = Annotated[str, msgspec.Meta(max_length=10_000)]
Seconds = Annotated[float, msgspec.Meta(gt=0)]
FileName = Annotated[str, msgspec.Meta(pattern=r"^[^/\\.][^/\\]*$")]


class SavedTip(msgspec.Struct):
    """A piece of advice, and what it gained in points a round."""

    text: Text
    today: Text
    mean: float
    low: float
    high: float


class Coached(msgspec.Struct):
    """What the coach made of an entry. It comes from the bot's own process, so its size is bounded."""

    tips: Annotated[list[SavedTip], msgspec.Meta(max_length=20)] = []
    paste: Annotated[str, msgspec.Meta(max_length=50_000)] = ""  # for all the tips. 0.1.0 gave none
    gain: tuple[float, float, float] | None = None  # of the paste: its mean, low and high
    remark: Text = ""
    why_none: Text = ""


class LostRound(msgspec.Struct):
    record: str  # as JSON
    seat: int
    opponent: str


class Practice(msgspec.Struct):
    """What an entry did in games that count for nothing."""

    choices: bytes  # as `leagues.agreement` asks for them
    lost_rounds: list[LostRound]


class Entry(msgspec.Struct):
    """One submission. Those of one entrant have the same `name`, and the last that is not refused plays."""

    name: str
    path: str  # as it was typed
    stem: FileName  # of its entrant's page and log
    fingerprint: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
    state: Literal["new", "admitted", "refused"]
    reason: str = ""  # why it was refused
    shown: str = ""  # its own file, as messages name it
    files: dict[str, str] = {}  # the SHA-256 of each, by its path within the entry
    is_program: bool = False
    shipped: str = ""  # the name of a shipped bot, which has no files here
    settings: dict[str, str] = {}
    description: str = ""
    defaults: dict[str, ParameterValue] = {}
    parameters: dict[str, ParameterValue] = {}
    compiled: bool = False
    why_plain: str = ""
    coached: Coached | None = None
    # Of a refusal: how it was run, and what shows its fault.
    was_trusted: bool = False
    traceback: str = ""
    position: str = ""  # as `check --position` takes it
    rounds_to_fault: int = 0  # against itself, which format 1 has in place of a position
    place_of_secret_fault: str | None = None  # unless None, `reason` is from a graded deal, and not for the entrant
    is_fault_sought: bool = False  # whether that has been looked for in other deals
    broke_in_pair: bool = False  # with another entrant, which makes no difference to its grades

    number: int = 0  # in the order of arrival
    copy: FileName = "none"  # the folder of its files
    entered_as: str = ""  # its first name, from which its deals follow even if a roster renames it
    handed_in: list[str] = []  # the name of its file or folder, and of any around it, for a roster to match
    earlier_paths: list[str] = []  # at which it has been given too
    is_exported: bool = False  # whether it has come among a whole class's
    date: str = ""  # of its arrival
    is_baseline: bool = False
    move_seconds: float | None = None
    practice: Practice | None = None

    @property
    def is_graded(self) -> bool:
        return not self.is_baseline and (self.state == "admitted" or self.broke_in_pair)

    @property
    def file(self) -> str:
        """The file that plays, within the entry. Empty if none could be chosen."""
        return as_text(PurePosixPath(self.shown).name)


class Pair(msgspec.Struct):
    """What the first `deals` of two entries add up to, as in `analysis.tally`."""

    numbers: tuple[int, int]
    deals: Annotated[int, msgspec.Meta(ge=1)]
    sums: Sums
    squares: Sums


class Clash(msgspec.Struct):
    """One of several bots that were given under one name."""

    name: str
    path: str


class Student(msgspec.Struct, frozen=True):
    """A row of a roster."""

    match: str
    name: str
    alias: str = ""

    @property
    def public_name(self) -> str:
        return self.alias or self.name


class Unmatched(msgspec.Struct):
    """What was handed in, and could be tied to no one student."""

    handed_in: list[str]
    path: str
    reason: str


class Withdrawn(msgspec.Struct):
    """A submission that was taken out of the league, or with no fingerprint, a student who had none."""

    name: str
    handed_in: list[str]
    fingerprint: str = ""


class SavedLeague(msgspec.Struct):
    format: int
    engine_version: int
    rules: dict[str, int | str]
    players: int
    rounds: Annotated[int, msgspec.Meta(ge=1, le=MAX_ROUNDS)]
    seed: Annotated[int, msgspec.Meta(ge=0, le=MAX_SEED)]
    move_timeout: Seconds
    mean_move_time: Seconds
    rules_name: str
    entries: list[Entry] = []
    clashes: list[Clash] = []
    pairs: list[Pair] = []  # with those of refused entries, which count again if the refusal is lifted
    students: list[Student] = []
    unmatched: list[Unmatched] = []
    withdrawn: list[Withdrawn] = []
    shipped_choices: dict[str, bytes] = {}  # as in `Practice`, by the shipped bot's name


class _Format(msgspec.Struct):
    format: Any


def league_path(given: object) -> Path:
    """The folder that DIR names, if that is a league, or could become one."""
    if not is_path(given):
        raise InputError(f"a league's folder must be a path, not {given!r}.")
    path = Path(os.path.expanduser(given))  # noqa: PTH111  (never raises)
    try:
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file. Name the league's folder first, and then the bots.")
        if path.exists() and not (path / MANIFEST).exists() and {*os.listdir(path)} - {_LOCK, _DRAFT, _UNPACKED}:  # noqa: PTH208
            raise InputError(
                f"{path} is neither a league nor empty. Name the league's folder first, and then the bots."
            )
    except OSError as error:
        raise InputError(f"{path} cannot be used: {error.strerror}.") from error
    return path


class LeagueFolder:
    """The right to write to a league's folder, which one process has at a time."""

    def __init__(self, path: Path) -> None:
        import filelock  # slow to import

        self.path, self.root = path, real_path(path)
        self._lock = filelock.FileLock(self.root / _LOCK)
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another process is playing the league in {path}. Wait for it, or stop it.") from None
        except OSError as error:
            raise InputError(f"{path} cannot be written to: {error.strerror}.") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def read(self) -> SavedLeague | None:
        """None if no league has been saved here."""
        try:
            fields = json.loads((self.root / MANIFEST).read_bytes())
            if (version := msgspec.convert(fields, _Format).format) in (1, FORMAT):
                return msgspec.convert(fields if version == FORMAT else upgrade_league(fields), SavedLeague)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError, KeyError, RecursionError, msgspec.ValidationError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{self.path / MANIFEST} is damaged or cannot be read: {cause}.") from error
        raise InputError(
            f"the league in {self.path} has format {version!r}, and chickensim {__version__} reads up to format "
            f"{FORMAT}. Upgrade chickensim."
        )

    def save(self, league: SavedLeague) -> None:
        # The standard library's JSON, unlike msgspec's, can hold a file name that is not text.
        fields = msgspec.to_builtins(league)
        pairs = ",\n".join(f"  {json.dumps(pair)}" for pair in fields.pop("pairs"))
        self.write(MANIFEST, f'{json.dumps(fields, indent=1)[:-2]},\n "pairs": [\n{pairs}\n ]\n}}\n'.encode())

    def write(self, name: str, content: bytes) -> None:
        with self._writing():
            write_whole(self.root / name, content, self.root / _DRAFT)

    def folder_of(self, entry: Entry) -> Path:
        return self.root / ENTRIES / entry.copy

    def log_of(self, entry: Entry) -> Path:
        return self.root / LOGS / f"{entry.stem}.log"

    def keep_files(self, entry: Entry, files: Mapping[str, bytes]) -> None:
        folder = self.folder_of(entry)
        with self._writing():
            for name, content in files.items():
                write_whole(folder / name, content, self.root / _DRAFT)
            if entry.is_program:
                (folder / PurePosixPath(entry.shown).name).chmod(0o755)

    def files_of(self, entry: Entry) -> dict[str, bytes]:
        """The contents of an entry's files, by their absolute paths. Raises InputError if any has changed."""
        files, folder = {}, self.folder_of(entry)
        for name, sha256 in entry.files.items():
            path = folder / name
            with contextlib.suppress(OSError):
                if real_path(path).is_relative_to(real_path(folder)):
                    files[str(path)] = path.read_bytes()
            if str(path) not in files or hashlib.sha256(files[str(path)]).hexdigest() != sha256:
                raise InputError(
                    f"the league's copy of {entry.name}, {folder.relative_to(self.root) / name}, has been changed or "
                    "lost. Enter that bot again, or withdraw it with --remove."
                )
        return files

    @contextlib.contextmanager
    def unpacking(self) -> Iterator[Path]:
        """A place for the contents of zip files, which is removed afterwards."""
        try:
            shutil.rmtree(self.root / _UNPACKED, ignore_errors=True)
            yield self.root / _UNPACKED
        finally:
            shutil.rmtree(self.root / _UNPACKED, ignore_errors=True)

    def remove_page_and_log(self, stem: str) -> None:
        with self._writing():
            for name in (f"{FEEDBACK}/{stem}.html", f"{LOGS}/{stem}.log"):
                (self.root / name).unlink(missing_ok=True)

    def remove_leftovers(self, league: SavedLeague) -> None:
        """The files of entries that have left, and what a kill leaves: a draft, and those that had yet to arrive."""
        copies, stems = set(map(self.folder_of, league.entries)), {entry.stem for entry in league.entries}
        with self._writing():
            (self.root / _DRAFT).unlink(missing_ok=True)
            for copy in set((self.root / ENTRIES).glob("*")) - copies:
                if name := re.fullmatch("(.+)-[0-9a-f]{8}", copy.name):
                    # The copy goes last, since it is by that that the others are known.
                    if name[1] not in stems:
                        self.remove_page_and_log(name[1])
                    shutil.rmtree(copy, ignore_errors=True)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ChickensimError(f"the league cannot be saved in {self.path}: {error.strerror}.") from error


def page_of(entry: Entry) -> str:
    return f"{FEEDBACK}/{entry.stem}.html"
