"""From BOT arguments to nominees with distinct names."""

import ast
import collections
import contextlib
import dataclasses
import glob
import importlib.util
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from chickensim.errors import InputError, did_you_mean
from chickensim.limits import MAX_BOT_BYTES, MAX_BOTS
from chickensim.reading import match_name
from chickensim.roster.entrant import Bundle, Entrant, Nominee, with_settings

Bot = str | os.PathLike[str] | Callable[..., Any]

FIELD_MARK = " (field)"


def shipped_folder() -> Path:
    spec = importlib.util.find_spec("chickensim.bots")
    assert spec and spec.origin
    return Path(spec.origin).resolve().parent


def shipped_bots() -> dict[str, Path]:
    """By name, such as `heaviest` or `search/rollout`."""
    folder = shipped_folder()
    paths = [*sorted(folder.glob("[!_.]*.py")), *sorted(folder.glob("*/[!_.]*.py"))]
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


def nominate(bots: Iterable[Bot] | Bot, note: Callable[[str], None] = lambda text: None) -> list[Nominee]:
    """`note` is told of each helper file that is skipped."""
    given = list(bots) if isinstance(bots, Iterable) and not isinstance(bots, str | bytes) else [bots]
    if isinstance(bots, set | frozenset):
        # Its order, and with it the seatings, would differ from one process to the next.
        given.sort(key=lambda bot: getattr(bot, "__name__", str(bot)))
    nominees = _without_helpers([nominee for bot in given for nominee in _expand(bot, note)], note)
    if not nominees:
        raise InputError("there is no bot to play. Name a file, a folder or a shipped bot: see `chickensim bots`.")
    if len(nominees) > MAX_BOTS:
        raise InputError(f"a run takes at most {MAX_BOTS} bots, not {len(nominees)}.")
    return _with_distinct_names(nominees)


def nominate_one(bot: Bot, role: str) -> Nominee:
    nominees = nominate([bot])
    if len(nominees) > 1:
        raise InputError(f"{role} takes one bot, but {bot} names {len(nominees)}.")
    return nominees[0]


def field_for(against: Bot, challengers: Sequence[Nominee | Entrant]) -> Nominee:
    """The bot of `--against`, under a name that no challenger has."""
    field = nominate_one(against, "--against")
    is_taken = any(challenger.name == field.name for challenger in challengers)
    return dataclasses.replace(field, name=field.name + FIELD_MARK) if is_taken else field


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


def sources_of(bundle: Bundle) -> dict[str, bytes]:
    """A bot's file and the siblings that it imports, as far as reading them can tell."""
    sources: dict[str, bytes] = {}
    waiting = [Path(bundle.path)] if bundle.path else []
    for path in waiting:
        if str(path) not in sources:
            with contextlib.suppress(OSError, InputError):
                tree = parse_source(read_source(path, path.name), path.name)
                sources[str(path)] = path.read_bytes()
                waiting += [path.with_name(f"{name}.py") for name in sorted(_imports(tree))]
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


def _expand(bot: Bot, note: Callable[[str], None]) -> list[Nominee]:
    if callable(bot):
        from chickensim.roster.functions import bundle_function

        name = getattr(getattr(bot, "func", bot), "__name__", type(bot).__name__).strip("<>")
        if name == "choose" and getattr(bot, "__module__", None) not in (None, "__main__"):
            name = bot.__module__.rpartition(".")[2]
        return [Nominee(name, "", bundle_function(bot, _bundle("", name), note))]
    if not isinstance(bot, str | os.PathLike):
        raise InputError(f"a bot is a name, a path or a function, not {bot!r}.")
    place, settings = _split_settings(os.fspath(bot))
    return [
        Nominee(path.stem, source, _bundle(str(path.resolve()), _shown(path)), settings)
        for source, path in _find(place)
    ]


def _bundle(path: str, shown: str) -> Bundle:
    return Bundle(path, shown, str(Path.cwd()), str(shipped_folder()))


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _split_settings(text: str) -> tuple[str, dict[str, str]]:
    place, colon, tail = text.rpartition(":")
    if not colon or os.path.exists(text) or "/" in tail.partition("=")[0] or "\\" in tail:  # noqa: PTH110
        return text, {}
    settings: dict[str, str] = {}
    for setting in tail.split(","):
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not (key and equals and value):
            raise InputError(
                f"{text}: '{setting}' is not NAME=VALUE. Write parameters like mine.py:loyalty=2.5,bold=true"
            )
        if key in settings:
            raise InputError(f"{text}: the parameter '{key}' is given twice.")
        settings[key] = value
    return place, settings


def _find(place: str) -> list[tuple[str, Path]]:
    """Each file that a BOT names, with the way to name it alone."""
    shipped = shipped_bots()
    expanded = os.path.expanduser(place)  # noqa: PTH111
    is_folder = os.path.isdir(expanded)  # noqa: PTH112
    if os.path.isfile(expanded) and not (place in shipped and not place.endswith(".py")):  # noqa: PTH113
        return [(place, Path(expanded))]
    if place in shipped or (not is_folder and not place.endswith(".py") and match_name(place, shipped)):
        name = match_name(place, shipped) or place
        return [(name, shipped[name])]
    if is_folder or any(character in place for character in "*?["):
        pattern = f"{glob.escape(expanded)}/*" if is_folder else expanded
        paths = [Path(match) for match in sorted(glob.glob(pattern, recursive=True))]  # noqa: PTH207
        if not (files := [(str(path), path) for path in paths if path.suffix.lower() == ".py" and not path.is_dir()]):
            raise InputError(f"the folder {place} holds no .py file." if is_folder else f"{place} matches no .py file.")
        return files
    if "=" in place:
        raise InputError(f"there is no bot '{place}'. Parameters follow a bot after a colon: mine.py:{place}")
    nearby = []
    with contextlib.suppress(OSError, ValueError):
        nearby = [str(path) for path in Path(expanded).parent.glob("*.py")]
    raise InputError(f"there is no bot '{place}'. {did_you_mean(place, [*shipped, *nearby])}")


def _without_helpers(nominees: Sequence[Nominee], note: Callable[[str], None]) -> list[Nominee]:
    """Among several files, one that starts with `_`, or has no `choose` and is imported by another, is a helper."""
    several = len({nominee.bundle.path for nominee in nominees} - {""}) > 1
    hidden = [nominee for nominee in nominees if several and Path(nominee.bundle.path).name.startswith("_")]
    trees = {}
    for nominee in nominees:
        if path := nominee.bundle.path:
            try:
                trees[path] = parse_source(read_source(Path(path), nominee.bundle.shown), nominee.bundle.shown)
            except InputError:
                if nominee not in hidden:
                    raise
    imported = {Path(path).with_name(f"{name}.py") for path, tree in trees.items() for name in _imports(tree)}
    kept = []
    for nominee in nominees:
        path = nominee.bundle.path
        if nominee in hidden:
            if path in trees and _may_define_choose(trees[path]):
                note(f"{nominee.bundle.shown} starts with _, so it is taken as a helper, though it has a choose.")
            continue
        if path and Path(path) in imported and not _may_define_choose(trees[path]):
            note(f"{nominee.bundle.shown} has no choose and is imported by a bot, so it is taken as a helper.")
        else:
            kept.append(nominee)
    return kept


def _imports(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            names |= {module} if module else {alias.name for alias in node.names}
    return {name.partition(".")[0] for name in names}


def _may_define_choose(tree: ast.Module) -> bool:
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name="choose") | ast.Name("choose", ast.Store()):
                return True
            case ast.alias(name, asname) if (asname or name) == "choose":
                return True
    return False


def _with_distinct_names(nominees: Sequence[Nominee]) -> list[Nominee]:
    paths = {_as_given(nominee.bundle) for nominee in nominees if nominee.bundle.path}
    seen: collections.Counter[str] = collections.Counter()
    named = []
    for nominee in nominees:
        name = _shortest_tail(_as_given(nominee.bundle), paths) if nominee.bundle.path else nominee.name
        distinct = name = with_settings(name, nominee.settings)
        while seen[distinct]:
            seen[name] += 1
            distinct = f"{name}#{seen[name]}"
        seen[distinct] += 1
        named.append(dataclasses.replace(nominee, name=distinct))
    return named


def _as_given(bundle: Bundle) -> Path:
    """Without its suffix. A link keeps its own name."""
    path = Path(bundle.shown)
    return path.parent.resolve() / path.stem


def _shortest_tail(path: Path, paths: set[Path]) -> str:
    length = 1
    while any(other.parts[-length:] == path.parts[-length:] for other in paths - {path}):
        length += 1
    # A file's name may hold bytes that are not text, which nothing could print.
    return "/".join(path.parts[-length:]).encode(errors="replace").decode()
