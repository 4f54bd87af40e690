"""Runs a bot's file, or unpickles its function, and notes the files that it reads."""

import collections
import contextlib
import functools
import inspect
import os
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any

from chickensim.bot.randomness import seed_for_import
from chickensim.errors import InputError
from chickensim.roster.files_read import files_read, unnoticed
from chickensim.roster.functions import unpickled
from chickensim.roster.importer import (
    PRIVATE_PREFIX,
    Importer,
    Notice,
    remember_source,
)
from chickensim.roster.parameters import is_bot_class
from chickensim.roster.shipped import shipped_folder
from chickensim.roster.shipped_imports import installed_files
from chickensim.roster.source import BotSource, changed_files, is_shipped


@dataclass
class LoadedBot:
    """One copy of a bot's modules. They are unloaded once nothing holds this."""

    strategy: Callable[..., Any]  # a function `choose`, or a class with such a method
    description: str
    namespaces: list[dict[str, Any]]  # the globals of its modules
    sources: dict[str, str]  # the text of each file, by the name that its code objects carry
    files: dict[str, bytes]
    folder: Path | None = None  # where it must play, if it reads files from a saved copy as it does so


def load(source: BotSource, notice: Notice = lambda imported: None) -> LoadedBot:
    """Run a bot's file, from its saved copy if the original has changed. What its code raises passes through."""
    if source.is_external:
        raise InputError(f"{source.shown} runs in a process of its own, and this command cannot take such a bot.")
    seed_for_import()
    if source.pickled:
        return _load_function(source, notice)
    if not source.files or (not source.reads_while_playing and not changed_files(source)):
        try:
            # Also undoes a bot's own change of folder, which would mislead the next.
            with contextlib.chdir(source.working_folder if Path(source.working_folder).is_dir() else "."):
                loaded = _load_files(source, Path, notice)
        except Exception:
            # It loaded before, so what surrounds its files must have changed.
            if not source.files:
                raise
        else:
            if not source.files or loaded.files.items() <= source.files.items():
                return loaded
    return _load_from_copy(source, notice)


@functools.cache
def _copies() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="chickensim-bots-")


def _load_from_copy(source: BotSource, notice: Notice) -> LoadedBot:
    """Rebuild the files in a scratch folder, in the same places relative to each other and to the working folder."""
    root = Path(_copies().name).resolve() / source.digest[:16]

    def copy_of(path: str) -> Path:
        parts = PureWindowsPath(path).parts if PureWindowsPath(path).drive else Path(path).parts
        return root.joinpath(*(part for part in parts[1:] if part != ".."))

    for path, content in source.files.items():
        copy_of(path).parent.mkdir(parents=True, exist_ok=True)
        copy_of(path).write_bytes(content)
    copy_of(source.working_folder).mkdir(parents=True, exist_ok=True)
    if source.reads_while_playing:
        for folder in {source.working_folder, *(str(Path(path).parent) for path in source.files)}:
            _link_the_rest(Path(folder), copy_of(folder))
    with contextlib.chdir(copy_of(source.working_folder)):
        loaded = _load_files(source, copy_of, notice)
    for path, content in loaded.files.items():
        if not Path(path).is_relative_to(root) and source.files.get(path) != content:
            raise InputError(
                f"{source.shown} reads {path} by its full path, and that file has changed since the run began."
            )
    if source.reads_while_playing:
        loaded.folder = copy_of(source.working_folder)
    return loaded


def _folder_of_shipped_files(source: BotSource) -> Path:
    """Where the files in `source.shipped` lie: the installed folder while it still holds them, and else a copy."""
    if source.shipped == installed_files(source.shipped):
        return shipped_folder()
    folder = Path(_copies().name).resolve() / f"{source.digest[:16]}-shipped"
    for name, content in source.shipped.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def _link_the_rest(original: Path, copy: Path) -> None:
    """Link the folder's other files into its copy, for a bot that comes to want one that was not saved."""
    with contextlib.suppress(OSError):
        for entry in original.iterdir():
            if not os.path.lexists(copy / entry.name):
                (copy / entry.name).symlink_to(entry)


def _load_files(source: BotSource, place_of: Callable[[str], Path], notice: Notice) -> LoadedBot:
    main, shipped = place_of(source.path), place_of(source.shipped_folder)
    if source.shipped:
        shipped = _folder_of_shipped_files(source)
        main = shipped / Path(source.path).relative_to(source.shipped_folder) if is_shipped(source) else main
    importer = Importer(main.parent, shipped, source, notice)
    with files_read([main.parent, importer.shipped]) as paths:
        module = importer.import_main(main)
    _forget_modules_from(paths)
    strategy = getattr(module, "choose", None)
    if not callable(strategy) and not is_bot_class(strategy := getattr(module, "Bot", None)):
        raise InputError(
            f"{source.shown} has no function `choose`. A bot defines choose(view), which returns a move, "
            "or a class `Bot` with such a method."
        )
    files = {str(path): path.read_bytes() for path in paths} | importer.files
    if source.shipped:
        files = {path: files[path] for path in files if Path(path) not in map(shipped.joinpath, source.shipped)}
    description = _first_line(module.__doc__ or strategy.__doc__)
    loaded = LoadedBot(strategy, description, importer.namespaces, importer.sources, files)  # type: ignore[arg-type]
    weakref.finalize(loaded, importer.unload)
    return loaded


def _forget_modules_from(paths: Iterable[Path]) -> None:
    """Unload a user's modules that came through `sys.path`, so that the next bot reads them too, and has its own."""
    files = {str(path) for path in paths}
    by_package = collections.defaultdict[str, list[tuple[str, str]]](list)
    for name, module in sys.modules.copy().items():
        if isinstance(module, ModuleType) and (file := vars(module).get("__file__")):
            by_package[name.partition(".")[0]].append((name, os.path.abspath(file)))  # noqa: PTH100
    for package, modules in by_package.items():
        # Only if all of it is new Python. A library under development may have parts that cannot be imported twice.
        if not package.startswith(PRIVATE_PREFIX) and all(file in files for _, file in modules):
            for name, _ in modules:
                del sys.modules[name]


def _load_function(source: BotSource, notice: Notice) -> LoadedBot:
    for name, content in source.files.items():
        remember_source(name, content.decode())
    # Its files are known already. A bot file that loads it, as the coach's do, must not be seen to read them.
    with unnoticed():
        shipped = _folder_of_shipped_files(source)
        importer = Importer(shipped, shipped, source, notice)
        strategy = unpickled(source, importer)
    functions = [member for _, member in inspect.getmembers(strategy)] if is_bot_class(strategy) else [strategy]
    namespaces = list(
        {id(each.__globals__): each.__globals__ for each in functions if inspect.isfunction(each)}.values()
    )
    description = _first_line(strategy.__doc__) if namespaces else ""
    # The importer's own lists are used, since they grow if the function imports a shipped module as it plays.
    importer.namespaces[:0] = namespaces
    importer.sources.update({name: content.decode() for name, content in source.files.items()})
    loaded = LoadedBot(strategy, description, importer.namespaces, importer.sources, dict(source.files))
    weakref.finalize(loaded, importer.unload)
    return loaded


def _first_line(docstring: object) -> str:
    return docstring.strip().partition("\n")[0].strip() if isinstance(docstring, str) else ""
