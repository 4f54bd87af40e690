"""The files that `coach` writes, none of which replaces another."""

import os
import textwrap
from pathlib import Path

from chickensim.coaching.amendment import module_name, shipped_module
from chickensim.coaching.paste import Base
from chickensim.errors import InputError, shown
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import is_shipped
from chickensim.text.escaping import docstring_text, printable
from chickensim.text.progress import note


class NewFile:
    """A file that is not there yet. Its name is checked at once, so that no search is made in vain."""

    def __init__(self, file: str | os.PathLike[str], option: str, example: str) -> None:
        name = os.fspath(file) if isinstance(file, str | os.PathLike) else ""
        path, suffix = Path(os.path.expanduser(name)), Path(example).suffix  # noqa: PTH111
        if path.name in ("", "..") or name.endswith(("/", os.sep)) or "\0" in name or path.suffix not in ("", suffix):
            kind = "a Python file" if suffix == ".py" else "a page"
            raise InputError(f"{option} takes the name of {kind}, such as {example}, not {shown(name or file)}.")
        self.path, self._option = path.with_suffix(suffix), option
        if os.path.lexists(self.path):
            raise self._taken()
        folder = next(each for each in self.path.absolute().parents if os.path.lexists(each))
        if not os.path.isdir(folder) or not os.access(folder, os.W_OK):  # noqa: PTH112
            raise InputError(f"{option}: {self.path} cannot be written: {folder} is no folder that takes new files.")

    def create(self, content: bytes, path: Path | None = None) -> None:
        """Write this file, or another that it needs."""
        try:
            (path or self.path).parent.mkdir(parents=True, exist_ok=True)
            with (path or self.path).open("xb") as file:
                file.write(content)
        except FileExistsError:
            raise self._taken() from None
        except OSError as error:
            raise InputError(f"{self._option}: {error.filename} cannot be written: {error.strerror}.") from error

    def _taken(self) -> InputError:
        return InputError(f"{self._option}: {self.path} exists already, and is left as it is. Choose another name.")


class OutFile(NewFile):
    """The file of an amended bot."""

    def __init__(self, file: str | os.PathLike[str]) -> None:
        super().__init__(file, "--out", "better.py")

    def check_room(self, bot: PreparedBot) -> None:
        self._plan(bot)

    def write(self, base: Base, paste: str, summary: str) -> None:
        module, copies = self._plan(base.bot)
        title = printable(f"{base.bot.name}, with the coach's advice.")
        docstring = docstring_text(f"{title}\n\n{textwrap.fill(printable(summary), 116)}\n")
        head = f'"""{docstring}"""\n'.encode()
        if base.is_replaced:
            copies = {}
        elif base.calls_itself and not is_shipped(base.bot.source):
            # In an imported file, its calls would not reach the advice.
            head = base.source
        else:
            head += f"\nfrom {module} import {base.entry}\n".encode()
        for path, content in copies.items():
            self.create(content, path)
            note(f"{self.path} builds on {path}, which is a copy.")
        self.create(head + paste.encode())

    def _plan(self, bot: PreparedBot) -> tuple[str, dict[Path, bytes]]:
        """The bot's module, and the files to copy, since a bot can import only what lies beside it."""
        if bot.source.pickled:
            raise InputError("--out builds on a bot's file, and this bot is a function. Put it in a file of its own.")
        if shipped := shipped_module(bot):
            return shipped, {}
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
        return module, copies


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False
