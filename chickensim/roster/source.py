"""A bot's files."""

import ast
import contextlib
import functools
import hashlib
import importlib
import importlib.machinery
import importlib.util
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from chickensim.errors import InputError
from chickensim.limits import MAX_BOT_BYTES


@dataclass(frozen=True)
class BotSource:
    """All that it takes to load a bot. `files` is empty until the bot has been loaded once."""

    path: str  # absolute; empty for a function given from Python
    shown: str  # the path as messages give it
    working_folder: str
    shipped_folder: str
    files: Mapping[str, bytes] = field(default_factory=dict)  # by absolute path: its source, siblings and data
    reads_while_playing: bool = False
    pickled: bytes = b""  # a function given from Python, whose sources are then in `files`

    @functools.cached_property
    def digest(self) -> str:
        hashes = [(path, hashlib.sha256(content).digest()) for path, content in sorted(self.files.items())]
        return hashlib.sha256(repr((self.path, hashes)).encode() + self.pickled).hexdigest()


def read_source(path: Path, shown: str) -> bytes:
    try:
        if path.stat().st_size > MAX_BOT_BYTES:
            raise InputError(f"{shown} is larger than {MAX_BOT_BYTES // 2**20} MB, the limit for a bot's files.")
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"{shown} cannot be read: {error.strerror}.") from error
    # Windows editors offer UTF-16 and a code page, which Python does not read unless it is told.
    if source[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return source.decode("utf-16", "replace").encode()
    try:
        importlib.util.decode_source(source)
    except (SyntaxError, UnicodeDecodeError):
        return source.decode("cp1252", "replace").encode()
    return source


def sources_of(bundle: BotSource) -> dict[str, bytes]:
    """A bot's file and the siblings that it imports, as far as reading them can tell."""
    sources: dict[str, bytes] = {}
    waiting = [Path(bundle.path)] if bundle.path else []
    for path in waiting:
        if str(path) not in sources:
            with contextlib.suppress(OSError, InputError):
                tree = parse_source(read_source(path, path.name), path.name)
                sources[str(path)] = path.read_bytes()
                waiting += [path.with_name(f"{name}.py") for name in sorted(imported_names(tree))]
    return sources


def parse_source(source: bytes, shown: str) -> ast.Module:
    try:
        return ast.parse(source, shown)
    except SyntaxError as error:
        raise syntax_error(error, shown) from error
    except ValueError as error:
        raise InputError(f"{shown} is not Python source: {error}.") from error


def syntax_error(error: SyntaxError, shown: str) -> InputError:
    return InputError(f"{error.filename or shown}:{error.lineno or 1}: syntax error: {error.msg}")


def imported_names(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            names |= {module} if module else {alias.name for alias in node.names}
    return {name.partition(".")[0] for name in names}


def own_folders(bundle: BotSource) -> list[Path]:
    return [Path(bundle.path).parent, Path(bundle.shipped_folder)]


def changed_files(bundle: BotSource) -> list[str]:
    """Those of its files that are no longer on disk as they were."""

    def is_unchanged(path: str) -> bool:
        try:
            return Path(path).read_bytes() == bundle.files[path]
        except OSError:
            return False

    return [path for path in bundle.files if not is_unchanged(path)]
