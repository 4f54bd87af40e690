"""`BotSource`, the files from which a bot is loaded, and the reading and parsing of its Python source."""

import ast
import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chickensim.errors import InputError
from chickensim.limits import MAX_BOT_BYTES
from chickensim.roster.shipped import is_shipped_file
from chickensim.text.decoding import decode_text

_ROOM_FOR_OUR_CALLS = 200


class UnfitBot(InputError):
    """A bot's own files are at fault, and not the way in which it was named."""


@dataclass(frozen=True)
class BotSource:
    """A bot's location and files, from which any process can load it. `files` is empty until its first load."""

    path: str  # absolute; empty for a function given from Python
    shown: str  # the path as messages give it
    working_folder: str
    shipped_folder: str
    files: Mapping[str, bytes] = field(default_factory=dict)  # by absolute path: its source, siblings and data
    reads_while_playing: bool = False
    pickled: bytes = b""  # a function given from Python, whose sources are then in `files`
    is_program: bool = False
    # Never to be loaded outside a confined process. Its `files` are then complete, and lie in `working_folder`.
    isolated: bool = False
    # The shipped modules and weights that a function or an isolated bot calls, by their paths within `bots/`.
    # Those of any other bot are among its `files`.
    shipped: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def is_external(self) -> bool:
        """Whether it plays in processes of its own, and not in the worker."""
        return self.isolated or self.is_program

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the bot's paths and contents. Saved studies are filed under it, so the recipe must not change."""
        files = sorted({**self.files, **self.shipped}.items())
        hashes = [(path, hashlib.sha256(content).digest()) for path, content in files]
        return hashlib.sha256(repr((self.path, hashes)).encode() + self.pickled).hexdigest()


def is_program(path: Path) -> bool:
    """Whether a file is a bot in another language."""
    return path.suffix.lower() != ".py" and os.name == "posix" and os.access(path, os.X_OK) and path.is_file()


def is_shipped(source: BotSource) -> bool:
    return is_shipped_file(Path(source.path), Path(source.shipped_folder))


def files_by_name(source: BotSource) -> dict[str, bytes]:
    """The files that a confined process needs a copy of, by their paths within the bot's folder."""
    if source.pickled or is_shipped(source):
        return {}
    return {str(Path(path).relative_to(source.working_folder)): content for path, content in source.files.items()}


def read_source(path: Path, shown: str) -> bytes:
    """A Python file's bytes, in an encoding that Python reads. `shown` is its name in error messages."""
    try:
        if path.stat().st_size > MAX_BOT_BYTES:
            raise InputError(f"{shown} is larger than {MAX_BOT_BYTES // 2**20} MB, the limit for a bot's files.")
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"{shown} cannot be read: {error.strerror}.") from error
    return as_python(source, shown)


def as_python(source: bytes, shown: str) -> bytes:
    """The same source, in an encoding that Python reads."""
    try:
        importlib.util.decode_source(source)
    except (SyntaxError, UnicodeDecodeError):
        # Windows editors offer UTF-16 and a code page, which Python does not read unless it is told.
        return decode_text(source, shown).encode()
    return source


def sources_of(source: BotSource) -> dict[str, bytes]:
    """The contents, by path, of a bot's file and of the files beside it that it imports. None of them is run."""
    sources: dict[str, bytes] = {}
    waiting = [Path(source.path)] if source.path else []
    for path in waiting:
        if str(path) not in sources:
            with contextlib.suppress(OSError, InputError):
                tree = parse_source(read_source(path, path.name), path.name)
                sources[str(path)] = path.read_bytes()
                waiting += [path.with_name(f"{name}.py") for name in sorted(imported_names(tree))]
    return sources


def parse_source(source: bytes | str, shown: str) -> ast.Module:
    """The syntax tree of a bot's file. Raises InputError if it is not valid Python."""
    return compile_source(source, shown, ast.PyCF_ONLY_AST)


def compile_source(source: bytes | str, shown: str, flags: int = 0) -> Any:
    """What `compile` makes of a bot's file, if Python can run that. Raises InputError if it cannot."""
    limit = sys.getrecursionlimit()
    # Python 3.11 takes the calls that led here from the depth to which a file may nest, as a chain of `elif`s does.
    sys.setrecursionlimit(limit + _ROOM_FOR_OUR_CALLS)
    try:
        return compile(source, shown, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        raise syntax_error(error, shown) from error
    except ValueError as error:
        raise InputError(f"{shown} is not Python source: {error}.") from error
    except (RecursionError, MemoryError) as error:
        raise InputError(f"{shown} is too large or nested too deeply for Python to read.") from error
    finally:
        sys.setrecursionlimit(limit)


def syntax_error(error: SyntaxError, shown: str) -> InputError:
    """A SyntaxError as the one-line error that the user sees, with its file and line."""
    return InputError(f"{error.filename or shown}:{error.lineno or 1}: syntax error: {error.msg}")


def imported_names(tree: ast.Module) -> set[str]:
    """The top-level names of the modules that a file imports anywhere: `numpy` for `import numpy.linalg`."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            names |= {module} if module else {alias.name for alias in node.names}
    return {name.partition(".")[0] for name in names}


def may_define_a_bot(tree: ast.Module, by_import: bool = True) -> bool:
    """Whether a file may leave a `choose`, or a class `Bot` with that method, among its own names."""
    for name, node in names_bound(tree):
        if isinstance(node, ast.alias) and not by_import:
            continue
        if name == "Bot" and isinstance(node, ast.ClassDef) and not (node.bases or node.decorator_list):
            if "choose" in dict(names_bound(node)):
                return True
        elif name in ("choose", "Bot"):
            return True
    return any(isinstance(node, ast.Global) and "choose" in node.names for node in ast.walk(tree))


def names_bound(scope: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Each name that a module or a class binds, with the node that does so. Inner scopes are not entered."""
    waiting = list(ast.iter_child_nodes(scope))
    for node in waiting:
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                yield name, node
            case ast.alias(name, asname):
                yield asname or name, node
            case _ if not isinstance(node, ast.Lambda | ast.comprehension):
                waiting += ast.iter_child_nodes(node)


def own_folders(source: BotSource) -> list[Path]:
    """The folders whose files count as part of a bot: the one that it lies in, and that of the shipped bots."""
    return [Path(source.path).parent, Path(source.shipped_folder)]


def changed_files(source: BotSource) -> list[str]:
    """The paths of a bot's files that have been edited or removed since they were read."""

    def is_unchanged(path: str) -> bool:
        try:
            return Path(path).read_bytes() == source.files[path]
        except OSError:
            return False

    return [path for path in source.files if not is_unchanged(path)]
