"""Zip files of entries, or of one entry. Nothing is written outside the folder that is given, and no link is made."""

import collections
import contextlib
import errno
import functools
import re
import stat
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from chickensim.errors import ChickensimError
from chickensim.leagues.platforms import platform_name
from chickensim.limits import MAX_ZIP_BYTES, MAX_ZIP_FILES
from chickensim.roster.main_file import FIRST_CHOICE, PROGRAM_STARTS, is_test
from chickensim.roster.source import UnfitBot
from chickensim.roster.submission import MOST_FILES, is_litter, place_of_bot, refuse_link, refuse_too_large
from chickensim.text.paths import real_path

MOST_NESTED_ZIPS = 3
MOST_DEPTH = 30  # of folders

_NAMES_ARE_UTF8, _ENCRYPTED = 0x800, 0x1
_ENOUGH_TO_TELL = 2**16
_COPY_MARK = re.compile(r"-\d+(?=\.\w+$|$)")
_BOT = re.compile(rb"def\s+choose|class\s+Bot|import.*\bchoose")


class Member(NamedTuple):
    """A file that has yet to be unpacked."""

    parts: tuple[str, ...]  # of its path
    size: int
    modified: float
    open: Callable[[], IO[bytes]]  # raises UnfitBot for one that may not be read

    def within(self) -> "Member":
        return self._replace(parts=self.parts[1:])

    def read(self, most: int) -> bytes:
        try:
            with self.open() as file:
                return file.read(most)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, UnicodeError):
            raise UnfitBot(f"{self.parts[-1]} is damaged or cannot be read.") from None


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file() and not path.is_symlink()


def loose_member(path: Path) -> Member:
    """A file that came out of a zip before the league saw it."""

    def opened() -> IO[bytes]:
        refuse_link(path)
        return path.open("rb")

    return Member((path.name,), path.lstat().st_size, path.lstat().st_mtime, opened)


@contextlib.contextmanager
def members_of(path: Path) -> Iterator[list[Member]]:
    """The files in a zip, but for hidden ones. Raises UnfitBot."""
    try:
        if path.stat().st_size > MAX_ZIP_BYTES:
            raise UnfitBot(f"{path.name} is larger than {MAX_ZIP_BYTES // 2**20:,} MB, the limit for a zip file.")
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        raise UnfitBot(f"{path.name} is no zip file, or is damaged or cut short.") from None
    with archive:
        if len(archive.infolist()) > MAX_ZIP_FILES:
            raise UnfitBot(f"{path.name} holds more than {MAX_ZIP_FILES:,} files, the limit for a zip file.")
        members = [_member(archive, info) for info in archive.infolist() if info.filename[-1:] not in ("/", "\\", "")]
        kept = [each for each in members if ".." in each.parts or (each.parts and not any(map(is_litter, each.parts)))]
        if not kept:
            raise UnfitBot(f"{path.name} holds no files.")
        yield kept


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Member:
    name = info.filename
    if not info.flag_bits & _NAMES_ARE_UTF8:
        # macOS and `zip` write UTF-8 without saying so.
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")).parts
    return Member(
        parts, info.file_size, time.mktime((*info.date_time, 0, 0, -1)), functools.partial(_open, archive, info)
    )


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    name = PurePosixPath(info.filename).name
    if stat.S_ISLNK(info.external_attr >> 16):
        raise UnfitBot(f"{name} is a link, and those are not followed.")
    # Python puts no bound on what it unpacks at a time by the other methods.
    if info.flag_bits & _ENCRYPTED or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnfitBot(f"{name} is packed with a password or an unusual method. Hand in an ordinary zip file.")
    return archive.open(info)


def without_top_folders(members: list[Member]) -> tuple[list[str], list[Member]]:
    """The folders that hold all of these, innermost first, and the members within. A student's own folder stays."""
    tops: list[str] = []
    while len({each.parts[0] for each in members}) == 1 and all(each.parts[1:] for each in members):
        if platform_name(top := members[0].parts[0]) or top in ("..", "/") or len(tops) == MOST_DEPTH:
            break
        tops, members = [top, *tops], [each.within() for each in members]
    return tops, members


def by_owner(members: Iterable[Member]) -> dict[str, list[Member]]:
    """Each entry's files as its author named them, by the name of its first file or its folder.

    A platform may lay a student's files side by side with everybody else's, each under a name that says whose it is.
    """
    groups = collections.defaultdict(list)
    for member in members:
        groups[found.owner if (found := platform_name(member.parts[0])) else member.parts[0]].append(member)
    return {
        min(each.parts[0] for each in group): [*{each.parts: each for each in _as_named_by_author(group)}.values()]
        for group in groups.values()
    }


def _as_named_by_author(members: list[Member]) -> Iterator[Member]:
    """Of two that get one name, the later upload comes last."""
    for member in sorted(members, key=lambda each: list(map(int, re.findall(r"\d+", each.parts[0])))):
        found = platform_name(member.parts[0])
        if not (found and found.file):
            yield member.within() if member.parts[1:] else member
            continue
        names = [_COPY_MARK.sub("", found.file) if found.upload else found.file]
        # In the name of a data file, -1 may be the student's own.
        if not found.file.lower().endswith((".py", ".zip", ".ipynb", ".py.txt")):
            names.append(found.file)
        yield from (member._replace(parts=(name, *member.parts[1:])) for name in names)


def holds_several_bots(members: Sequence[Member]) -> bool:
    """Whether these look like a class's entries, and not like one bot with its helpers."""
    return sum(any(map(_may_be_a_bot, group)) for group in by_owner(members).values()) > 1


def has_first_choice(members: Sequence[Member]) -> bool:
    return any(each.parts in ((FIRST_CHOICE,), ("bot",)) for each in members)


def _may_be_a_bot(member: Member) -> bool:
    path = Path(member.parts[-1])
    with contextlib.suppress(UnfitBot):
        start = member.read(_ENOUGH_TO_TELL)
        if {".py", ".ipynb"}.intersection(path.suffixes):
            return bool(_BOT.search(start)) and not is_test(path)
        return path.suffix.lower() == ".zip" or start.startswith(PROGRAM_STARTS)
    return False


def unpack(members: Sequence[Member], folder: Path) -> Path:
    """Write one entry's files in a new folder, and give that. Raises UnfitBot."""
    if len(members) > MOST_FILES:
        raise UnfitBot(f"it holds more than {MOST_FILES:,} files.")
    refuse_too_large(sum(each.size for each in members))
    for member in members:
        if len(member.parts) > MOST_DEPTH:
            raise UnfitBot(f"{member.parts[-1]} lies more than {MOST_DEPTH} folders deep.")
        path = folder.joinpath(*member.parts)
        if {"", ".", ".."}.intersection(member.parts) or not real_path(path).is_relative_to(real_path(folder)):
            raise UnfitBot(f"{'/'.join(member.parts)} would be unpacked outside its folder.")
        content = member.read(member.size + 1)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            # A platform does not keep a file's mode.
            path.chmod(0o755 if content.startswith(PROGRAM_STARTS) else 0o644)
        except OSError as error:
            kind = ChickensimError if error.errno in (errno.ENOSPC, errno.EDQUOT) else UnfitBot
            raise kind(f"{member.parts[-1]} cannot be unpacked: {error.strerror}.") from None
    return folder


def unwrapped(path: Path, scratch: Path) -> Path:
    """The file or the folder of an entry's bot, which may lie within folders and zip files. Raises UnfitBot."""
    for count in range(MOST_NESTED_ZIPS + 1):
        if not is_zip(path := place_of_bot(path)):
            return path
        if count < MOST_NESTED_ZIPS:
            with members_of(path) as members:
                path = unpack(without_top_folders(members)[1], scratch / str(count))
    raise UnfitBot(f"its bot lies within more than {MOST_NESTED_ZIPS} zip files.")
