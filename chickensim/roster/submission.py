"""A submission: one bot with all the files that it may read, as a file or a folder. No bot's code is run."""

import ast
import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from chickensim.errors import InputError
from chickensim.limits import MAX_BOT_BYTES
from chickensim.roster.source import UnfitBot, imported_names, is_program, may_define_a_bot, parse_source, read_source

MOST_FILES = 1000

_LITTER = ("__pycache__", "__MACOSX")


@dataclass(frozen=True)
class Submission:
    main: str  # the bot's own file
    files: dict[str, bytes]  # by their paths within it, with forward slashes
    is_program: bool


def read_submission(path: Path) -> Submission:
    """Raises UnfitBot if it is no one bot, or is too large."""
    try:
        is_folder = path.is_dir()
        folder, paths = (path, _files_in(path)) if is_folder else (path.parent, [path])
        if not is_folder and not path.is_file():
            raise UnfitBot(f"{path.name} is neither a file nor a folder.")
        if not (is_folder or path.suffix.lower() == ".py" or is_program(path)):
            raise UnfitBot(f"{path.name} is neither a .py file nor executable. A program needs chmod +x.")
        if sum(each.stat().st_size for each in paths) > MAX_BOT_BYTES:
            raise UnfitBot(f"its files come to more than {MAX_BOT_BYTES // 2**20} MB, the limit for a bot.")
        main = _only_bot([each for each in paths if each.parent == folder]) if is_folder else path
        files = {each.relative_to(folder).as_posix(): each.read_bytes() for each in paths}
    except OSError as error:
        raise UnfitBot(f"{Path(error.filename or path).name} cannot be read: {error.strerror}.") from error
    return Submission(main.name, files, is_program(main))


def _files_in(folder: Path) -> list[Path]:
    """Its files at any depth, but for hidden ones."""
    files, waiting, root = [], [folder], folder.resolve()
    for each in waiting:
        for path in sorted(each.iterdir()):
            if path.name.startswith(".") or path.name in _LITTER:
                continue
            # Such a link would hand the bot a copy of any file of the user's.
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                raise UnfitBot(f"{path.relative_to(folder)} is a link to something outside its folder.")
            if path.is_file():
                files.append(path)
            elif path.is_dir() and not path.is_symlink():
                waiting.append(path)
            if len(files) + len(waiting) > MOST_FILES:
                raise UnfitBot(f"its folder holds more than {MOST_FILES:,} files.")
    return files


def _only_bot(paths: list[Path]) -> Path:
    """The file that defines a bot and that no other imports; or else the program; or else the likeliest Python file."""
    python = [path for path in paths if path.suffix.lower() == ".py" and not path.name.startswith("_")]
    trees: dict[Path, ast.Module] = {}
    for path in python:
        with contextlib.suppress(InputError):
            trees[path] = parse_source(read_source(path, path.name), path.name)
    imported = {name for path, tree in trees.items() for name in imported_names(tree) - {path.stem}}
    roots = [path for path in python if path.stem not in imported]
    bots = [path for path in trees if may_define_a_bot(trees[path])]
    broken = [path for path in roots if path not in trees]
    found = [path for path in bots if path in roots] or broken[:1] or bots or list(filter(is_program, paths)) or roots
    if not found:
        raise UnfitBot("its folder holds no .py file and no program, outside its subfolders.")
    if len(found) > 1:
        names = ", ".join(path.name for path in found[:5]) + ", ..." * (len(found) > 5)
        raise UnfitBot(f"its folder holds {len(found)} files that could be the bot ({names}), and an entry is one bot.")
    return found[0]
