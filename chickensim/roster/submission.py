"""A submission: one bot with all the files that it may read, as a file or a folder. No bot's code is run."""

import os
from dataclasses import dataclass
from pathlib import Path

from chickensim.limits import MAX_BOT_BYTES
from chickensim.roster.main_file import FIRST_CHOICE, Contenders, is_test
from chickensim.roster.source import UnfitBot, is_program
from chickensim.text.paths import real_path

MOST_FILES = 1000

_LITTER = ("__pycache__", "__MACOSX")


@dataclass(frozen=True)
class Submission:
    main: str  # the bot's own file
    files: dict[str, bytes]  # by their paths within it, with forward slashes
    is_program: bool
    has_other_bots: bool  # that have nothing to do with this one


def read_submission(path: Path) -> Submission:
    """Raises UnfitBot if it is no one bot, or is too large."""
    refuse_link(path)
    try:
        is_folder = path.is_dir()
        folder, paths = (path, _files_in(path)) if is_folder else (path.parent, [path])
        if not is_folder and not path.is_file():
            raise UnfitBot(f"{path.name} is neither a file nor a folder.")
        if not (is_folder or path.suffix.lower() == ".py" or is_program(path)):
            raise UnfitBot(f"{path.name} is neither a .py file nor executable. A program needs chmod +x.")
        if sum(each.stat().st_size for each in paths) > MAX_BOT_BYTES:
            raise UnfitBot(f"its files come to more than {MAX_BOT_BYTES // 2**20} MB, the limit for a bot.")
        at_top = [each for each in paths if each.parent == folder]
        contenders = Contenders(at_top) if is_folder else None
        main = _main_file(at_top, contenders.best) if contenders else path
        files = {each.relative_to(folder).as_posix(): each.read_bytes() for each in paths}
    except OSError as error:
        raise UnfitBot(f"{Path(error.filename or path).name} cannot be read: {error.strerror}.") from error
    return Submission(main.name, files, is_program(main), bool(contenders and contenders.has_unrelated_bots))


def refuse_link(path: Path) -> None:
    """A link would enter any file of the user's under the name of whoever handed the link in."""
    if os.path.islink(path):  # noqa: PTH114  (never raises)
        raise UnfitBot(f"{path.name} is a link, and those are not followed. Give the file or the folder itself.")


def _files_in(folder: Path) -> list[Path]:
    """Its files at any depth, but for hidden ones."""
    files, waiting, root = [], [folder], real_path(folder)
    for each in waiting:
        for path in sorted(each.iterdir()):
            if path.name.startswith(".") or path.name in _LITTER:
                continue
            # Such a link would hand the bot a copy of any file of the user's.
            if path.is_symlink() and not real_path(path).is_relative_to(root):
                raise UnfitBot(f"{path.relative_to(folder)} is a link to something outside its folder.")
            if path.is_file():
                files.append(path)
            elif path.is_dir() and not path.is_symlink():
                waiting.append(path)
            if len(files) + len(waiting) > MOST_FILES:
                raise UnfitBot(f"its folder holds more than {MOST_FILES:,} files.")
    return files


def _main_file(files: list[Path], found: list[Path]) -> Path:
    if not found:
        tests = [path.name for path in files if is_test(path)]
        besides = f" By its name, {' and '.join(tests)} is a test." * bool(tests)
        raise UnfitBot(f"its folder holds no bot outside its subfolders.{besides} Call the bot's file {FIRST_CHOICE}.")
    if len(found) > 1:
        raise UnfitBot(
            f"its folder holds {len(found)} files that could be the bot ({', '.join(path.name for path in found)}), "
            f"and an entry is one bot. Call the one that is to play {FIRST_CHOICE}."
        )
    return found[0]
