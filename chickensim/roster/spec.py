"""What the user typed as BOT arguments, read into specs with distinct names. No bot's code is run."""

import ast
import collections
import contextlib
import dataclasses
import glob
import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chickensim.errors import InputError, did_you_mean
from chickensim.limits import MAX_BOT_FILES, MAX_BOTS
from chickensim.roster.functions import with_function
from chickensim.roster.parameters import with_settings
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.shipped import shipped_bots, shipped_folder
from chickensim.roster.source import BotSource, imported_names, parse_source, read_source
from chickensim.text.names import match_name
from chickensim.text.progress import note, only_notes

Bot = str | os.PathLike[str] | Callable[..., Any]

FIELD_MARK = " (field)"


@dataclass(frozen=True)
class BotSpec:
    """A bot that has been named, but not yet loaded."""

    name: str
    argument: str  # as a command takes it, without parameters; empty for a function
    source: BotSource
    settings: Mapping[str, str] = field(default_factory=dict)


def parse_bots(bots: Iterable[Bot] | Bot) -> list[BotSpec]:
    """A spec for each bot that these name. A helper file among them is skipped, with a note."""
    given = list(bots) if isinstance(bots, Iterable) and not isinstance(bots, str | bytes) else [bots]
    if isinstance(bots, set | frozenset):
        # Its order, and with it the seatings, would differ from one process to the next.
        given.sort(key=lambda bot: getattr(bot, "__name__", str(bot)))
    if len(given) > MAX_BOT_FILES:
        raise InputError(f"a run takes at most {MAX_BOTS} bots, not {len(given):,}.")
    named = list(itertools.islice((spec for bot in given for spec in _expand(bot)), MAX_BOT_FILES + 1))
    if len(named) > MAX_BOT_FILES:
        raise InputError(f"a run takes at most {MAX_BOTS} bots, and more than {MAX_BOT_FILES:,} are named.")
    specs = _without_helpers(named)
    if not specs:
        raise InputError("there is no bot to play. Name a file, a folder or a shipped bot: see `chickensim bots`.")
    if len(specs) > MAX_BOTS:
        raise InputError(f"a run takes at most {MAX_BOTS} bots, not {len(specs)}.")
    return _with_distinct_names(specs)


def parse_bot(bot: Bot, role: str) -> BotSpec:
    with only_notes(lambda text: False):
        specs = parse_bots([bot])
    if len(specs) > 1:
        raise InputError(f"{role} takes one bot, but {bot} names {len(specs)}.")
    return specs[0]


def field_for(against: Bot, challengers: Sequence[BotSpec | PreparedBot]) -> BotSpec:
    """The bot of `--against`, under a name that no challenger has."""
    field = parse_bot(against, "--against")
    is_taken = any(challenger.name == field.name for challenger in challengers)
    return dataclasses.replace(field, name=field.name + FIELD_MARK) if is_taken else field


def _expand(bot: Bot) -> Iterable[BotSpec]:
    if callable(bot):
        name = getattr(getattr(bot, "func", bot), "__name__", type(bot).__name__).strip("<>")
        if name == "choose" and getattr(bot, "__module__", None) not in (None, "__main__"):
            name = bot.__module__.rpartition(".")[2]
        return [BotSpec(name, "", with_function(_source("", name), bot))]
    if not isinstance(bot, str | os.PathLike):
        raise InputError(f"a bot is a name, a path or a function, not {bot!r}.")
    place, settings = _split_settings(os.fspath(bot))
    return (
        BotSpec(path.stem, argument, _source(str(path.resolve()), _shown(path)), settings)
        for argument, path in _find(place)
    )


def _source(path: str, shown: str) -> BotSource:
    return BotSource(path, shown, str(Path.cwd()), str(shipped_folder()))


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


def _without_helpers(specs: Sequence[BotSpec]) -> list[BotSpec]:
    """Among several files, one that starts with `_`, or has no `choose` and is imported by another, is a helper."""
    several = len({spec.source.path for spec in specs} - {""}) > 1
    hidden = [spec for spec in specs if several and Path(spec.source.path).name.startswith("_")]
    trees = {}
    for spec in specs:
        if (path := spec.source.path) and path not in trees:
            try:
                trees[path] = parse_source(read_source(Path(path), spec.source.shown), spec.source.shown)
            except InputError:
                if spec not in hidden:
                    raise
    imported = {Path(path).with_name(f"{name}.py") for path, tree in trees.items() for name in imported_names(tree)}
    kept = []
    for spec in specs:
        path = spec.source.path
        if spec in hidden:
            if path in trees and _may_define_choose(trees[path]):
                note(f"{spec.source.shown} starts with _, so it is taken as a helper, though it has a choose.")
            continue
        if path and Path(path) in imported and not _may_define_choose(trees[path]):
            note(f"{spec.source.shown} has no choose and is imported by a bot, so it is taken as a helper.")
        else:
            kept.append(spec)
    return kept


def _may_define_choose(tree: ast.Module) -> bool:
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name="choose") | ast.Name("choose", ast.Store()):
                return True
            case ast.alias(name, asname) if (asname or name) == "choose":
                return True
    return False


def _with_distinct_names(specs: Sequence[BotSpec]) -> list[BotSpec]:
    paths = {_as_given(spec.source) for spec in specs if spec.source.path}
    seen: collections.Counter[str] = collections.Counter()
    named = []
    for spec in specs:
        name = _shortest_tail(_as_given(spec.source), paths) if spec.source.path else spec.name
        distinct = name = with_settings(name, spec.settings)
        while seen[distinct]:
            seen[name] += 1
            distinct = f"{name}#{seen[name]}"
        seen[distinct] += 1
        named.append(dataclasses.replace(spec, name=distinct))
    return named


def _as_given(source: BotSource) -> Path:
    """A bot's absolute path without its suffix. A link keeps its own name."""
    path = Path(source.shown)
    return path.parent.resolve() / path.stem


def _shortest_tail(path: Path, paths: set[Path]) -> str:
    length = 1
    while any(other.parts[-length:] == path.parts[-length:] for other in paths - {path}):
        length += 1
    # A file's name may hold bytes that are not text, which nothing could print.
    return "/".join(path.parts[-length:]).encode(errors="replace").decode()
