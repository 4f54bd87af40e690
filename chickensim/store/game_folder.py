"""The folder of the games that a person plays in a browser.

`NAME.json` holds all of one game, and is replaced whole at each turn. `NAME.jsonl` is a copy of its finished rounds,
for `review` and `replay`. Several servers may share the folder, so a game is only ever changed under its lock.
"""

import contextlib
import datetime
import re
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import filelock
import msgspec

from chickensim.errors import ChickensimError, InputError
from chickensim.text.files import write_whole

FORMAT = 1

_NAME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}-[0-9]{6}-[0-9a-f]{6}")
_LOCK, _DRAFT = ".lock", ".draft"


class NoSuchGame(InputError):
    pass


class Breakdown(msgspec.Struct):
    """How the bot in a seat broke, with the parts of its `Fault`. A stand-in has played that seat since."""

    seat: int
    round: int  # from 1
    what: str
    place: str
    traceback: str
    position: str


class SavedGame(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    started: datetime.datetime
    rules_name: str
    seed: int
    deal: int
    opponents: list[str]  # from seat 1
    files: dict[str, str] = {}  # of those opponents that are the user's own, by name
    # A round record for each round that has been dealt. The last may stop short, and then its ending means nothing.
    rounds: Annotated[list[msgspec.Raw], msgspec.Meta(min_length=1)]
    version: int = 0  # raised whenever a tile moves
    helped: list[int] = []  # the rounds with a hint or an undo, from 1
    breakdowns: list[Breakdown] = []
    reviews: dict[int, Any] = {}  # by round, the JSON of `review` for the person's seat


class _Format(msgspec.Struct):
    format: Any


class GameFolder:
    def __init__(self, path: Path) -> None:
        """Raises InputError if no game could be saved there."""
        self.path = path
        self._lock = filelock.FileLock(path / _LOCK)
        try:
            path.mkdir(parents=True, exist_ok=True)
            with self._lock:
                (path / _DRAFT).touch()
                (path / _DRAFT).unlink()
        except OSError as error:
            raise InputError(f"games cannot be saved in {path}: {error.strerror}. Name another with --games.") from None

    def names(self) -> list[str]:
        return sorted(file.stem for file in self.path.glob("*.json") if _NAME.fullmatch(file.stem))

    @staticmethod
    def new_name(started: datetime.datetime) -> str:
        return f"{started:%Y-%m-%d-%H%M%S}-{secrets.token_hex(3)}"

    def records_file(self, name: str) -> Path:
        return self._file(name).with_suffix(".jsonl")

    def read(self, name: str) -> SavedGame:
        file = self._file(name)
        try:
            content = file.read_bytes()
            if (version := msgspec.json.decode(content, type=_Format).format) == FORMAT:
                return msgspec.json.decode(content, type=SavedGame)
        except FileNotFoundError:
            raise NoSuchGame(f"There is no such game in {self.path}.") from None
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise InputError(f"{file} cannot be read as a game: {error}.") from None
        raise InputError(f"{file} has format {version}, and this release reads {FORMAT}. Update chickensim.")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """For reading a game and writing it again, with nobody else in between."""
        with self._lock.acquire(poll_interval=0.005):
            yield

    def write(self, name: str, game: SavedGame, finished: Sequence[msgspec.Raw] = ()) -> None:
        """Call it inside `locked`. The records are written too if `finished` gives them."""
        try:
            if finished:
                records = b"".join(bytes(record) + b"\n" for record in finished)
                write_whole(self.records_file(name), records, self.path / _DRAFT)
            write_whole(self._file(name), msgspec.json.encode(game), self.path / _DRAFT)
        except OSError as error:
            raise ChickensimError(f"The game cannot be saved in {self.path}: {error.strerror}.") from error

    def _file(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise NoSuchGame("There is no such game.")
        return self.path / f"{name}.json"
