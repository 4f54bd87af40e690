"""Finds the shipped files that a function or an isolated bot calls, so that they can be kept with it.

An ordinary bot file is watched as it loads. These two kinds are packed before any process loads them, so their code is
read instead, and none of it is run. The search goes by the words in the code. It may take a file too many, and it
misses a module whose name is put together as the bot runs.
"""

import ast
import contextlib
import dataclasses
import functools
import pickletools
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from chickensim.errors import InputError
from chickensim.roster.shipped import SHIPPED_FILES, SHIPPED_PACKAGE, module_of, shipped_folder
from chickensim.roster.source import BotSource, is_shipped, parse_source, sources_of

_MENTION = SHIPPED_PACKAGE.encode()


def installed_files(names: Iterable[str] = SHIPPED_FILES) -> dict[str, bytes]:
    """The contents of each shipped file as it is now, by its path within `bots/`. `names` picks only some."""
    folder, wanted = shipped_folder(), sorted(SHIPPED_FILES.intersection(names))
    return {name: (folder / name).read_bytes() for name in wanted if (folder / name).is_file()}


def with_shipped_files(source: BotSource, files: Mapping[str, bytes] | None = None) -> BotSource:
    """The source with the shipped modules that it calls, and their weights, from `files` or else the installed ones.

    Without `files`, any other source than a function's or an isolated Python bot's comes back as it is.
    """
    if source.is_program or not (files or source.pickled or source.isolated):
        return source
    return dataclasses.replace(source, shipped=_files_reached(_words_in_own_code(source), files))


def shipped_files_called_by(own_files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The installed modules and weights that a bot with these files calls, by their paths within `bots/`."""
    return _files_reached(_words_in_files(own_files), None)


def _files_reached(waiting: list[frozenset[str]], files: Mapping[str, bytes] | None) -> dict[str, bytes]:
    """The files that code with these words names, and those that they name in turn."""
    available = (installed_files() if files is None else files) if waiting else {}
    found: dict[str, bytes] = {}
    for words in waiting:
        for name in _files_named(words, available):
            if name not in found:
                found[name] = available[name]
                waiting += [_words_in_python(found[name])] if name.endswith(".py") else []
    return dict(sorted(found.items()))


def _words_in_own_code(source: BotSource) -> list[frozenset[str]]:
    """The words of each part of a bot that mentions the shipped package."""
    if source.pickled:
        instructions = pickletools.genops(source.pickled) if _MENTION in source.pickled else ()
        words = frozenset(argument for _, argument, _ in instructions if isinstance(argument, str))
        return [words] if words else []
    if is_shipped(source):
        return [frozenset([module_of(Path(source.path).relative_to(source.shipped_folder).as_posix())])]
    return _words_in_files(source.files or sources_of(source))


def _words_in_files(files: Mapping[str, bytes]) -> list[frozenset[str]]:
    return [_words_in_python(text) for path, text in files.items() if path.endswith(".py") and _MENTION in text]


@functools.lru_cache(maxsize=len(SHIPPED_FILES))
def _words_in_python(text: bytes) -> frozenset[str]:
    """What a file imports, and its strings, which include the names of its data files."""
    words = set()
    with contextlib.suppress(InputError):  # the error is reported when the file is loaded
        for node in ast.walk(parse_source(text, "")):
            match node:
                case ast.ImportFrom(str(word)) | ast.alias(word) | ast.Constant(str(word)):
                    words.add(word)
    return frozenset(words)


def _files_named(words: Collection[str], files: Collection[str]) -> list[str]:
    """The modules that code with these words imports, with their packages, and the data files that it names."""
    modules = {word for word in words if f"{word}.".startswith(f"{SHIPPED_PACKAGE}.")}
    # `from chickensim.bots import heaviest` has the module's name in two words.
    modules |= {f"{package}.{word}" for package in modules for word in words}

    def is_named(name: str) -> bool:
        path = PurePosixPath(name)
        if path.suffix == ".py":
            return any(f"{module}.".startswith(f"{module_of(name)}.") for module in modules)
        return path.name in words or path.stem in words

    return list(filter(is_named, files))
