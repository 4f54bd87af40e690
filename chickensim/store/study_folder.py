"""A study's folder. `study.json` lists the files that the study wrote, and no others are ever replaced or removed."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from chickensim.errors import InputError
from chickensim.store.fingerprints import CellIdentity
from chickensim.store.migrations.studies import upgrade_manifest, upgrade_progress
from chickensim.text.files import write_whole
from chickensim.text.progress import note
from chickensim.text.temporary import claim

FORMAT = 1
_MANIFEST, _PROGRESS = "study.json", "progress.json"


class _Manifest(msgspec.Struct):
    format: int
    study: str
    files: list[str]
    isolated: bool
    secret_seed: int | None
    has_released_bots: bool


class StudyFolder:
    def __init__(self, path: Path, study: str, files: Iterable[str], isolated: bool) -> None:
        """Raises InputError if writing `files` here would destroy anything. Nothing is written yet."""
        self.path, self._study, self._files, self._isolated = path, study, [*files, _PROGRESS], isolated
        self.secret_seed: int | None = None  # that isolated bots have been given, for want of any other
        self.has_released_bots = (
            False  # whether 0.1.0 played some of it, so that it goes on with the shipped bots of then
        )
        with self._errors():
            if path.exists() and not path.is_dir():
                raise InputError(f"--out: {path} is a file, and a folder is needed.")
            self._written = self._read_manifest()
            for name in self._files:
                if os.path.lexists(path / name) and name not in self._written:
                    raise self._in_the_way(name)

    @contextlib.contextmanager
    def claim(self) -> Iterator[None]:
        """The right to write here, which one process has at a time."""
        with self._errors():
            self.path.mkdir(parents=True, exist_ok=True)
        with claim(self.path / _MANIFEST):
            self._write_manifest({*self._written, *self._files})
            yield

    def publish(self, contents: Mapping[str, bytes]) -> None:
        for name, content in contents.items():
            self._write(name, content)
        with self._errors():
            for name in set(self._written) - set(self._files):
                (self.path / name).unlink(missing_ok=True)
        self._write_manifest(self._files)

    def load_progress(self, cells: Iterable[CellIdentity]) -> dict[str, Any]:
        """The totals that have been saved, by fingerprint. `cells` are those that the study has now."""
        return upgrade_progress(self._read_progress(), cells)

    def _read_progress(self) -> dict[str, Any]:
        try:
            saved = json.loads((self.path / _PROGRESS).read_bytes())
            if saved["format"] == FORMAT and saved["check"] == _check_of(saved["cells"]):
                return saved["cells"]
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            pass
        note(f"{self.path / _PROGRESS} is damaged or from another version, so the study starts afresh.")
        return {}

    def save_progress(self, cells: Mapping[str, Any]) -> None:
        self._write(_PROGRESS, json.dumps({"format": FORMAT, "check": _check_of(cells), "cells": cells}).encode())

    def _read_manifest(self) -> list[str]:
        if not os.path.lexists(self.path / _MANIFEST):
            return []
        try:
            saved = upgrade_manifest(json.loads((self.path / _MANIFEST).read_bytes()), (self.path / _PROGRESS).exists())
            version, study, files, isolated, self.secret_seed, self.has_released_bots = msgspec.structs.astuple(
                msgspec.convert(saved, _Manifest)
            )
        except (ValueError, TypeError, RecursionError, msgspec.ValidationError):
            raise self._in_the_way(_MANIFEST) from None
        if any(Path(name).name != name for name in files):
            raise self._in_the_way(_MANIFEST)
        if version != FORMAT:
            raise InputError(f"{self.path} was written by another version of chickensim. Choose another --out.")
        if study != self._study:
            raise InputError(f"{self.path} holds the results of {study}, not {self._study}. Choose another --out.")
        if isolated and not self._isolated:
            raise InputError(f"{self.path} holds a study of isolated bots. Add --isolate, or choose another --out.")
        return files

    def _in_the_way(self, name: str) -> InputError:
        return InputError(f"{self.path / name} was not written by this study. Move it, or choose another --out.")

    def _write_manifest(self, files: Iterable[str]) -> None:
        manifest = _Manifest(
            FORMAT, self._study, sorted(files), self._isolated, self.secret_seed, self.has_released_bots
        )
        self._write(_MANIFEST, json.dumps(msgspec.structs.asdict(manifest), indent=1).encode() + b"\n")

    def _write(self, name: str, content: bytes) -> None:
        with self._errors():
            write_whole(self.path / name, content)

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"--out: {self.path} cannot be used: {error.strerror}.") from None


def _check_of(cells: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()
