"""Paths as users give them, and as a page that is passed on may show them."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeGuard

_SEPARATOR = r"[/\\]+"  # a repr doubles the backslashes of Windows
_PART = rf"{_SEPARATOR}([\w.@+~-]+)"
_ANY_FOLDER = r"(?<![\w.</\\…-])(?:/|[A-Za-z]:\\+)[\w.@+~-]+(?=[/\\]+[\w.@+~-])"


def is_path(given: object) -> TypeGuard[str | os.PathLike[str]]:
    """Whether an argument could name a file or a folder."""
    return isinstance(given, str | os.PathLike) and bool(os.fspath(given)) and "\0" not in os.fspath(given)


def real_path(path: str | os.PathLike[str]) -> Path:
    """`Path.resolve`, which before Python 3.13 raises RuntimeError for a link to itself."""
    return Path(os.path.realpath(path))


def as_text(name: str) -> str:
    """A file's name may hold bytes that are not text, which nothing could print. Each becomes a question mark."""
    return name.encode(errors="replace").decode()


def hiding_folders(folders: Iterable[str | os.PathLike[str]]) -> Callable[[str], str]:
    """A function that cuts each absolute path in a text down to its last part, as in `…/bot.py`.

    Where a path ends can only be guessed if it has spaces, so the `folders` that are likely to come up are named.
    """
    spellings = {each for folder in folders for each in (os.path.abspath(folder), os.path.realpath(folder))}  # noqa: PTH100
    named = [
        r"(?<![\w.…-])" + _SEPARATOR.join(map(re.escape, re.split(_SEPARATOR, as_text(folder)))) + r"(?![\w-])"
        for folder in sorted(spellings, key=len, reverse=True)
        if Path(folder).name
    ]
    pattern = re.compile(f"(?:{'|'.join([*named, _ANY_FOLDER])})(?:{_PART})*")
    return lambda text: pattern.sub(lambda path: f"…/{path[1]}" if path[1] else "…", as_text(text))
