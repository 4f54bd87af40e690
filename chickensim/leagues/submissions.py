"""What was typed as a league's BOT arguments, read into entries. No bot's code is run."""

import collections
import glob
import hashlib
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from chickensim.errors import InputError, did_you_mean
from chickensim.limits import MAX_BOT_FILES, MAX_BOTS
from chickensim.roster.parameters import with_settings
from chickensim.roster.shipped import SHIPPED_PACKAGE, shipped_bots
from chickensim.roster.shipped_imports import shipped_files_called_by
from chickensim.roster.source import UnfitBot
from chickensim.roster.spec import labelled, split_settings
from chickensim.roster.submission import read_submission, refuse_link
from chickensim.store.league_folder import Entry
from chickensim.store.migrations.shipped_bots import is_as_released, released_files
from chickensim.text.paths import as_text, is_path, real_path
from chickensim.text.progress import note

PathGiven = str | os.PathLike[str]
Entries = PathGiven | Iterable[PathGiven] | Mapping[str, PathGiven]  # a mapping gives each entry its name


@dataclass(frozen=True)
class Submitted:
    """An entry that has no `stem` yet, and the contents of its files."""

    entry: Entry
    files: Mapping[str, bytes] = field(default_factory=dict)


def read_entries(bots: Entries, league: Path) -> list[Submitted]:
    """One for each file, folder or shipped bot. Raises InputError only for one that is not there."""
    given: list[tuple[str, str, dict[str, str]]] = []
    for label, bot in labelled(bots):
        places = list(_places(bot))
        if label and len(places) > 1:
            raise InputError(f"the label {label!r} takes one entry, but {bot} names {len(places)}.")
        given += [(label, *each) for each in places]
        if len(given) > MAX_BOT_FILES:
            raise InputError(f"a league takes at most {MAX_BOTS} bots, and more than {MAX_BOT_FILES:,} are named.")
    paths = [Path(os.path.expanduser(place)) for _, place, _ in given]  # noqa: PTH111
    own_folders = _folders_of_one_entry({path for path in paths if os.path.lexists(path)})
    found: dict[object, Submitted] = {}
    for (label, place, settings), path in zip(given, paths, strict=True):
        if real_path(path) == real_path(league) or path.name in ("__pycache__", "__MACOSX", "__init__.py"):
            note(f"{place} is no entry, and is left out.")
        else:
            submitted = _read(label, place, [path, *own_folders.intersection(path.parents)], settings, league)
            found.setdefault((submitted.entry.name, submitted.entry.shipped or real_path(path)), submitted)
    return list(found.values())


def _folders_of_one_entry(paths: Collection[Path]) -> set[Path]:
    """Such as `ana` in `handed-in/*/bot.py`, which was handed in too. A folder above several is the user's own."""
    entries_within = collections.Counter(folder for path in paths for folder in path.parents)
    return {folder for folder, count in entries_within.items() if count == 1 and entries_within[folder.parent] > 1}


def shipped_entry(name: str, shipped: str, path: str, settings: Mapping[str, str]) -> Submitted:
    """It plays from the installed package, so an upgrade that changes it changes its fingerprint."""
    file = shipped_bots()[shipped]
    fingerprint = _fingerprint(shipped, {file.name: file.read_bytes().replace(b"\r\n", b"\n")})
    return Submitted(Entry(name, path, "", fingerprint, "new", shown=file.name, shipped=shipped, settings={**settings}))


def copied_entry(
    name: str, path: str, shown: str, files: Mapping[str, bytes], is_program: bool, settings: Mapping[str, str]
) -> Submitted:
    """It plays from the league's copy of its files, but a shipped bot that it imports is the installed one."""
    entry = Entry(
        name, path, "", _fingerprint(PurePosixPath(shown).name, files), "new",
        shown=shown, files=_hashes(files), is_program=is_program, settings={**settings},
    )  # fmt: skip
    return Submitted(entry, files)


def _places(bot: object) -> Iterator[tuple[str, dict[str, str]]]:
    if not is_path(bot):
        raise InputError(f"an entry is a file, a folder or a shipped bot's name, not {bot!r}.")
    place, settings = split_settings(os.fspath(bot))
    expanded = os.path.expanduser(place)  # noqa: PTH111
    if os.path.lexists(expanded) or place in shipped_bots():
        yield place, settings
    elif matches := sorted(glob.glob(expanded)):  # noqa: PTH207
        yield from ((match, settings) for match in matches)
    else:
        nearby = glob.glob(f"{glob.escape(str(Path(expanded).parent))}/*")  # noqa: PTH207
        raise InputError(f"there is no bot '{place}'. {did_you_mean(place, [*shipped_bots(), *nearby[:MAX_BOTS]])}")


def _read(label: str, place: str, handed_in: list[Path], settings: Mapping[str, str], league: Path) -> Submitted:
    """`handed_in` is the entry's path, and then any folder around it that came with it."""
    path = handed_in[0]
    is_folder = os.path.isdir(path)  # noqa: PTH112
    own_name = Path(os.path.abspath(path)).name if is_folder else path.stem  # noqa: PTH100
    name = label or as_text(with_settings(own_name, settings))
    try:
        for each in handed_in:
            refuse_link(each)
        for shipped, file in shipped_bots().items():
            if real_path(path) == file or (place == shipped and not os.path.lexists(path)):
                return shipped_entry(name, shipped, place, settings)
        if real_path(league).is_relative_to(real_path(path)):
            raise UnfitBot("its folder holds the league itself.")
        submission = read_submission(path)
    except UnfitBot as error:
        reason = f"{name} cannot be entered: {error}"
        return Submitted(Entry(name, place, "", _fingerprint(reason, {}), "refused", reason))
    shown = f"{own_name}/{submission.main}" if is_folder else submission.main
    return copied_entry(name, place, shown, submission.files, submission.is_program, settings)


def _hashes(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in sorted(files.items())}


def _fingerprint(main: str, files: Mapping[str, bytes]) -> str:
    """Saved leagues know an entry by this, and draw its deals from it, so the recipe must not change.

    0.1.0 hashed an entry's own files alone, so a shipped file that it calls counts only once that differs from then.
    """
    called = shipped_files_called_by(files)
    changed = {f"{SHIPPED_PACKAGE}/{name}": content for name, content in called.items() if not is_as_released(content)}
    return _hash_of(main, _hashes({**files, **changed}))


def released_fingerprint(entry: Entry) -> str:
    """The fingerprint that 0.1.0 gave such an entry."""
    main, released = PurePosixPath(entry.shown).name, released_files().get(f"{entry.shipped}.py", b"")
    return _hash_of(entry.shipped, _hashes({main: released})) if entry.shipped else _hash_of(main, entry.files)


def _hash_of(main: str, hashes: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps([main, hashes]).encode()).hexdigest()
