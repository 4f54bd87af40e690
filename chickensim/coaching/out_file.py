"""`coach --out`: the amended bot as a file, with what it needs beside it."""

import os
import textwrap
from pathlib import Path

from chickensim.coaching.amendment import Amendment, Base, amended_source, module_name, shipped_import
from chickensim.errors import InputError, shown
from chickensim.roster.prepared import PreparedBot
from chickensim.text.escaping import docstring_text, printable
from chickensim.text.progress import note


class OutFile:
    """Its name is checked at once, and its place as soon as the bot is loaded, so that no search is made in vain."""

    def __init__(self, file: str | os.PathLike[str]) -> None:
        name = os.fspath(file) if isinstance(file, str | os.PathLike) else ""
        path = Path(os.path.expanduser(name))  # noqa: PTH111
        if path.name in ("", "..") or name.endswith(("/", os.sep)) or "\0" in name or path.suffix not in ("", ".py"):
            raise InputError(f"--out takes the name of a Python file, such as better.py, not {shown(name or file)}.")
        self.path = path.with_suffix(".py")
        if os.path.lexists(self.path):
            raise self._taken()
        folder = next(each for each in self.path.absolute().parents if os.path.lexists(each))
        if not os.path.isdir(folder) or not os.access(folder, os.W_OK):  # noqa: PTH112
            raise InputError(f"--out: {self.path} cannot be written, since {folder} is no folder that takes new files.")

    def check_room(self, bot: PreparedBot) -> None:
        self._plan(bot)

    def write(self, base: Base, amendment: Amendment, summary: str) -> None:
        importing, copies = self._plan(base.bot)
        title = printable(f"{base.bot.name}, with the coach's advice.")
        docstring = docstring_text(f"{title}\n\n{textwrap.fill(printable(summary), 116)}\n")
        try:
            for path, content in copies.items():
                _create(path, content)
                note(f"{self.path} builds on {path}, which is a copy.")
            _create(self.path, amended_source(base, amendment, importing, docstring).encode())
        except FileExistsError:
            raise self._taken() from None
        except OSError as error:
            raise InputError(f"--out: {error.filename} cannot be written: {error.strerror}.") from error

    def _plan(self, bot: PreparedBot) -> tuple[str, dict[Path, bytes]]:
        """The line that imports the bot, and the files to copy, since a bot can import only what lies beside it."""
        if bot.source.pickled:
            raise InputError("--out builds on a bot's file, and this bot is a function. Put it in a file of its own.")
        if importing := shipped_import(bot):
            return importing, {}
        main, module = Path(bot.source.path), module_name(bot)
        if module == self.path.stem:
            module = f"_{module}"
        copies = {}
        for path, content in ((Path(name), content) for name, content in bot.source.files.items()):
            if path.is_relative_to(main.parent) and not path.is_relative_to(bot.source.shipped_folder):
                copy = self.path.parent / (f"{module}.py" if path == main else path.relative_to(main.parent))
                if copy == self.path or (os.path.lexists(copy) and not _holds(copy, content)):
                    raise InputError(f"--out: {self.path} needs a copy of {path}, but the name {copy} is taken.")
                if not os.path.lexists(copy):
                    copies[copy] = content
        return f"import {module} as base", copies

    def _taken(self) -> InputError:
        return InputError(f"--out: {self.path} exists already, and is left as it is. Choose another name.")


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False


def _create(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(content)
