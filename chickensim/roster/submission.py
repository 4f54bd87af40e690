"""A submission: one bot with all the files that it may read, as a file or a folder. No bot's code is run."""

import contextlib
import itertools
import os
import re
from dataclasses import dataclass
from pathlib import Path

from chickensim.limits import MAX_BOT_BYTES
from chickensim.roster.main_file import FIRST_CHOICE, Contenders, is_test, looks_like_a_bot, starts_a_program
from chickensim.roster.source import UnfitBot, is_program
from chickensim.text.paths import real_path

MOST_FILES = 1000

_LITTER = ("__pycache__", "__MACOSX")
_RECIPES = 'The manual\'s page "Bots in any language" has'
# What people hand in by mistake, by the endings of its name. The likeliest to be the bot come first.
_MISTAKES = {
    ".py.txt": "is a text file. Rename it so that its name ends in .py, and hand that in.",
    ".ipynb": f"is a notebook. Copy the bot's code into a file called {FIRST_CHOICE}, and hand that in.",
    ".java .class .jar": f"is Java. Hand in its classes with a script that starts them. {_RECIPES} the recipe.",
    ".c .cc .cpp .cs .go .hs .kt .rs .swift": f"is source code. Hand in the compiled program. {_RECIPES} an example.",
    ".js .lua .mjs .php .pl .rb .sh": "is a script. Hand it in with a first line such as #!/usr/bin/env node.",
    ".7z .gz .rar .tar .tgz": "is no zip file. Hand in a .zip, or the bot's own files.",
}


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
        if not (is_folder or _can_play(path)):
            what = f"{path.name} is neither a .py file nor a program. Hand in the bot's code as {FIRST_CHOICE}."
            raise UnfitBot(_mistake_among([path]) or what)
        refuse_too_large(sum(each.stat().st_size for each in paths))
        at_top = [each for each in paths if each.parent == folder]
        contenders = Contenders(at_top) if is_folder else None
        main = _main_file(at_top, list(filter(_can_play, contenders.best))) if contenders else path
        files = {each.relative_to(folder).as_posix(): each.read_bytes() for each in paths}
    except OSError as error:
        raise UnfitBot(f"{Path(error.filename or path).name} cannot be read: {error.strerror}.") from error
    if is_program(main) and re.match(rb"#!.*\r\n", files[main.name]):
        # Saved on Windows, its first line would name no interpreter.
        files[main.name] = files[main.name].replace(b"\r\n", b"\n")
    return Submission(main.name, files, is_program(main), bool(contenders and contenders.has_unrelated_bots))


def refuse_link(path: Path) -> None:
    """A link would enter any file of the user's under the name of whoever handed the link in."""
    if os.path.islink(path):  # noqa: PTH114  (never raises)
        raise UnfitBot(f"{path.name} is a link, and those are not followed. Give the file or the folder itself.")


def refuse_too_large(size: int) -> None:
    if size > MAX_BOT_BYTES:
        raise UnfitBot(f"its files come to more than {MAX_BOT_BYTES // 2**20} MB, the limit for a bot.")


def is_litter(name: str) -> bool:
    """Whether a file or a folder of this name is no part of a submission."""
    return name.startswith(".") or name in _LITTER


def place_of_bot(path: Path) -> Path:
    """For a folder with no bot at its top: the one subfolder that has one, or else the one zip file within it.

    With neither, it is the one folder with something that was meant as a bot, so that reading it gives the cause.
    """
    with contextlib.suppress(OSError):  # Reading it will say why.
        files = _files_in(path) if path.is_dir() else []
        folders = {folder: [*own] for folder, own in itertools.groupby(files, lambda file: file.parent)}
        for places in (
            (folder for folder, own in folders.items() if any(map(_is_surely_a_bot, Contenders(own).best))),
            (file for file in files if file.suffix.lower() == ".zip"),
            (folder for folder, own in folders.items() if any(map(_can_play, own)) or _mistake_among(own)),
        ):
            # They come nearest first.
            for _, (nearest, *as_near) in itertools.groupby(places, lambda place: len(place.parts)):
                return path if as_near else nearest
    return path


def _is_surely_a_bot(path: Path) -> bool:
    return _can_play(path) and (is_program(path) or path.name.lower() == FIRST_CHOICE or looks_like_a_bot(path))


def _can_play(path: Path) -> bool:
    """Some disks make every file executable, so that alone does not make a notebook a program."""
    is_mistaken = bool(_mistake_among([path])) or path.suffix.lower() == ".zip"
    return path.suffix.lower() == ".py" or (is_program(path) and not is_mistaken)


def _mistake_among(files: list[Path]) -> str:
    """What is wrong with the file that was meant as the bot, and what to hand in instead. Empty if none looks it."""
    scripts = [path for path in files if not path.name.lower().endswith((".py", ".py.txt")) and starts_a_program(path)]
    if unmarked := [path for path in scripts if not is_program(path)]:
        return f"{unmarked[0].name} is a program that is not executable. Run chmod +x on it."
    for endings, mistake in _MISTAKES.items():
        for path in files:
            if path.name.lower().endswith(tuple(endings.split())) and path not in scripts:
                return f"{path.name} {mistake}"
    return ""


def _files_in(folder: Path) -> list[Path]:
    """Its files at any depth, but for hidden ones."""
    files, waiting, root = [], [folder], real_path(folder)
    for each in waiting:
        for path in sorted(each.iterdir()):
            if is_litter(path.name):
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
        if mistake := _mistake_among(files):
            raise UnfitBot(mistake)
        tests = [path.name for path in files if is_test(path)]
        besides = f" By its name, {' and '.join(tests)} is a test." * bool(tests)
        raise UnfitBot(
            f"its folder holds no bot outside its subfolders.{besides} Call the bot's file {FIRST_CHOICE}, and put it "
            "at the top."
        )
    if len(found) > 1:
        raise UnfitBot(
            f"its folder holds {len(found)} files that could be the bot ({', '.join(path.name for path in found)}), "
            f"and an entry is one bot. Call the one that is to play {FIRST_CHOICE}."
        )
    return found[0]
