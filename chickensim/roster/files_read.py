"""Notices which of the user's files a bot reads, so that they can be kept with it."""

import contextlib
import functools
import importlib.util
import os
import site
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from chickensim.compiler import cache

_SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share")

_listeners: list[list[str]] = []


@functools.cache
def _install_hook() -> None:
    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and _listeners and not isinstance(args[0], int) and not args[2] & (os.O_WRONLY | os.O_RDWR):
            _listeners[-1].append(os.path.abspath(os.fsdecode(args[0])))  # noqa: PTH100

    sys.addaudithook(hook)


@contextlib.contextmanager
def unnoticed() -> Iterator[None]:
    """The files that are read in here are left out of any `files_read` around it."""
    _listeners.append([])
    try:
        yield
    finally:
        _listeners.pop()


@contextlib.contextmanager
def files_read(own_folders: Sequence[Path]) -> Iterator[list[Path]]:
    """The list is filled on leaving. It leaves out the system's and libraries' files, unless in `own_folders`."""
    _install_hook()
    opened: list[str] = []
    found: list[Path] = []
    _listeners.append(opened)
    try:
        yield found
    finally:
        _listeners.pop()
        libraries = (sys.prefix, sys.base_prefix, site.getusersitepackages(), cache.folder(), Path(__file__).parents[1])
        system = [Path(str(folder)).resolve() for folder in (*libraries, *_SYSTEM_FOLDERS)]
        for path in dict.fromkeys(Path(_source_of(file)) for file in opened):
            real = path.resolve()
            around = [folder for folder in (*own_folders, *system) if real.is_relative_to(folder)]
            innermost = max(around, key=lambda folder: len(folder.parts), default=None)
            if (innermost is None or innermost in own_folders) and path.suffix != ".pyc" and _is_readable(path):
                found.append(path)


def _is_readable(path: Path) -> bool:
    """The hook also hears of attempts that fail."""
    with contextlib.suppress(OSError):
        if path.is_file():
            path.open("rb").close()
            return True
    return False


def _source_of(path: str) -> str:
    """An import reads only the compiled form of a module, if there is one."""
    try:
        return importlib.util.source_from_cache(path) if path.endswith(".pyc") else path
    except ValueError:
        return path
