"""Makes the entry of a submission, with the fingerprint by which a league tells whether it has changed."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from chickensim.roster.shipped import SHIPPED_PACKAGE, shipped_bots
from chickensim.roster.shipped_imports import shipped_files_called_by
from chickensim.store.league_folder import Entry
from chickensim.store.migrations.shipped_bots import is_as_released, released_files


@dataclass(frozen=True)
class Submitted:
    """An entry that is not yet in the register, and the contents of its files."""

    entry: Entry
    files: Mapping[str, bytes] = field(default_factory=dict)
    export: str = ""  # the zip file or the folder of a whole class's work that it is from
    modified: float = 0.0  # the time stamp of its newest file


def shipped_entry(name: str, shipped: str, path: str, settings: Mapping[str, str]) -> Submitted:
    """It plays from the installed package, so an upgrade that changes it changes its fingerprint."""
    file = shipped_bots()[shipped]
    fingerprint = _fingerprint(shipped, {file.name: file.read_bytes().replace(b"\r\n", b"\n")})
    entry = Entry(
        name, path, "", fingerprint, "new", shown=file.name, shipped=shipped, settings={**settings}, entered_as=name
    )
    return Submitted(entry)


def copied_entry(
    name: str, path: str, shown: str, files: Mapping[str, bytes], is_program: bool, settings: Mapping[str, str]
) -> Submitted:
    """It plays from the league's copy of its files, but a shipped bot that it imports is the installed one."""
    entry = Entry(
        name, path, "", _fingerprint(PurePosixPath(shown).name, files), "new",
        shown=shown, files=_hashes(files), is_program=is_program, settings={**settings}, entered_as=name,
    )  # fmt: skip
    return Submitted(entry, files)


def unfit_entry(name: str, path: str, why: str) -> Submitted:
    """One that is refused with no bot to try."""
    reason = f"{name} cannot be entered: {why}"
    return Submitted(Entry(name, path, "", _fingerprint(reason, {}), "refused", reason, entered_as=name))


def is_unchanged(before: Entry, now: Entry) -> bool:
    if not now.shown:
        return before.reason == now.reason
    return before.settings == now.settings and before.fingerprint in (now.fingerprint, released_fingerprint(now))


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
