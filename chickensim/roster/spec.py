"""What the user typed as BOT arguments, read into specs with distinct names. No bot's code is run."""

import collections
import contextlib
import dataclasses
import functools
import glob
import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chickensim.errors import InputError, did_you_mean, shown
from chickensim.limits import MAX_BOT_FILES, MAX_BOTS
from chickensim.roster.functions import function_within, spelled, with_function
from chickensim.roster.main_file import looks_like_a_bot
from chickensim.roster.parameters import with_settings
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.shipped import shipped_bots, shipped_folder
from chickensim.roster.shipped_imports import with_shipped_files
from chickensim.roster.source import (
    BotSource,
    UnfitBot,
    imported_names,
    is_program,
    is_shipped,
    may_define_a_bot,
    parse_source,
    read_source,
)
from chickensim.roster.submission import read_submission, refuse_link
from chickensim.text.escaping import printable
from chickensim.text.names import match_name
from chickensim.text.paths import as_text, real_path
from chickensim.text.progress import note, only_notes

Bot = str | os.PathLike[str] | Callable[..., Any]
Bots = Bot | Iterable[Bot] | Mapping[str, Bot]  # a mapping gives each bot a label

FIELD_MARK = " (field)"


@dataclass(frozen=True)
class BotSpec:
    """A bot that has been named, but not yet loaded."""

    name: str
    argument: str  # as a command takes it, without parameters; empty for a function
    source: BotSource
    settings: Mapping[str, str] = field(default_factory=dict)


def parse_bots(bots: Bots, *, lenient: bool = False, isolate: bool = False, as_entries: bool = False) -> list[BotSpec]:
    """A spec for each bot that these name. A helper file among them is skipped, with a note.

    With `lenient`, a file that does not parse is left to fail when it is loaded. With `as_entries`, isolated bots are
    read as a league reads them: a folder is one bot, and a file comes alone.
    """
    expand = functools.partial(_expand, isolate=bool(isolate), as_entry=as_entries)
    given = labelled(bots)
    if len(given) > MAX_BOT_FILES:
        raise InputError(f"a run takes at most {MAX_BOTS} bots, not {len(given):,}.")
    if isinstance(bots, Mapping):
        specs = [_under_label(label, bot, expand(bot), lenient) for label, bot in given]
    else:
        named = list(itertools.islice((spec for _, bot in given for spec in expand(bot)), MAX_BOT_FILES + 1))
        if len(named) > MAX_BOT_FILES:
            raise InputError(f"a run takes at most {MAX_BOTS} bots, and more than {MAX_BOT_FILES:,} are named.")
        specs = _without_helpers(named, lenient)
    if not specs:
        raise InputError("there is no bot to play. Name a file, a folder or a shipped bot: see `chickensim bots`.")
    if len(specs) > MAX_BOTS:
        raise InputError(f"a run takes at most {MAX_BOTS} bots, not {len(specs)}.")
    specs = [dataclasses.replace(spec, source=with_shipped_files(spec.source)) for spec in specs]
    return specs if isinstance(bots, Mapping) else _with_distinct_names(specs)


def labelled(bots: object) -> list[tuple[str, Any]]:
    """Each bot that was given, with its label. That is empty unless they were given as a mapping."""
    if isinstance(bots, Mapping):
        for label in bots:
            if not (isinstance(label, str) and label.strip() and label == printable(label)):
                raise InputError(f"a mapping of bots goes from labels to bots, and {shown(label)} is no label.")
        return list(bots.items())
    given = list(bots) if isinstance(bots, Iterable) and not isinstance(bots, str | bytes) else [bots]
    if isinstance(bots, set | frozenset):
        # Its order, and with it the seatings, would differ from one process to the next.
        given.sort(key=lambda bot: getattr(bot, "__name__", str(bot)))
    return [("", bot) for bot in given]


def _under_label(label: str, bot: Bot, named: Iterable[BotSpec], lenient: bool) -> BotSpec:
    """A lone file is left to fail when it is loaded, if that is `lenient`."""
    specs = list(itertools.islice(named, MAX_BOT_FILES))
    if not (lenient and len(specs) == 1):
        specs = _without_helpers(specs, lenient)
    if len(specs) != 1:
        raise InputError(f"the label {shown(label)} takes one bot, but {bot} names {len(specs)}.")
    return dataclasses.replace(specs[0], name=label)


def parse_bot(bot: Bot, role: str, isolate: bool = False) -> BotSpec:
    with only_notes(lambda text: False):
        specs = parse_bots([bot], isolate=isolate)
    if len(specs) > 1:
        raise InputError(f"{role} takes one bot, but {bot} names {len(specs)}.")
    return specs[0]


def field_for(against: Bot, challengers: Sequence[BotSpec | PreparedBot], isolate: bool = False) -> BotSpec:
    """The bot of `--against`, under a name that no challenger has."""
    field = parse_bot(against, "--against", isolate)
    while any(challenger.name == field.name for challenger in challengers):
        field = dataclasses.replace(field, name=field.name + FIELD_MARK)
    return field


def _expand(bot: Bot, isolate: bool, as_entry: bool) -> Iterable[BotSpec]:
    if callable(bot):
        function = function_within(bot)
        name = getattr(function, "__name__", type(function).__name__).strip("<>")
        if name == "choose" and getattr(function, "__module__", None) not in (None, "__main__"):
            name = function.__module__.rpartition(".")[2]
        return [
            BotSpec(
                name, "", with_function(dataclasses.replace(_source("", spelled(bot, name)), isolated=isolate), bot)
            )
        ]
    if not isinstance(bot, str | os.PathLike):
        raise InputError(f"a bot is a name, a path or a function, not {bot!r}.")
    place, settings = split_settings(os.fspath(bot))
    if isolate and (whole := _whole_folder(place, settings, as_entry)):
        return [whole]
    return (BotSpec(path.stem, name, _file_source(path, isolate, as_entry), settings) for name, path in _find(place))


def _file_source(path: Path, isolate: bool, as_entry: bool) -> BotSource:
    source, real = _source(str(real_path(path)), _shown(path)), real_path(path)
    if isolate:
        refuse_link(path)
        source = dataclasses.replace(source, isolated=True, working_folder=str(real.parent))
    if is_program(real) or as_entry:
        files = {source.path: read_submission(real).files[real.name]}
        return dataclasses.replace(source, is_program=is_program(real), files=files)
    return dataclasses.replace(source, files=_with_helpers(source)) if isolate else source


def _with_helpers(source: BotSource) -> dict[str, bytes]:
    """A file, and those beside it that it imports. A link is no helper, and nor is what may be another bot."""
    files: dict[str, bytes] = {}
    waiting = [Path(source.path)]
    for path in waiting:
        if str(path) in files or path.is_symlink():
            continue
        with contextlib.suppress(OSError, InputError):
            content = read_source(path, path.name)
            if str(path) == source.path or not looks_like_a_bot(path):
                files[str(path)] = path.read_bytes()
                if not is_shipped(source):
                    names = imported_names(parse_source(content, path.name))
                    waiting += [path.with_name(f"{name}.py") for name in sorted(names)]
            else:
                note(
                    f"{source.shown} imports {path.name}, which is another bot, and is kept from an isolated file. "
                    "Put the two in a folder of their own, and name that."
                )
    return files


def _whole_folder(place: str, settings: Mapping[str, str], as_entry: bool) -> BotSpec | None:
    """The bot of a folder, with all the files there. Unless it is an entry, the folder must hold no other bot."""
    folder = Path(os.path.expanduser(place))  # noqa: PTH111
    if place in shipped_bots() or not os.path.isdir(folder):  # noqa: PTH112
        return None
    refuse_link(folder)
    try:
        found = read_submission(folder)
    except UnfitBot as error:
        if as_entry:
            raise UnfitBot(f"{place} cannot be entered: {error}") from None
        return None
    if found.has_other_bots and not as_entry:
        return None
    home = folder.resolve()
    files = {str(home / name): content for name, content in found.files.items()}
    source = dataclasses.replace(
        _source(str(home / found.main), _shown(folder / found.main)),
        working_folder=str(home), files=files, is_program=found.is_program, isolated=True,
    )  # fmt: skip
    return BotSpec(Path(found.main).stem, place, source, settings)


def _source(path: str, shown: str) -> BotSource:
    return BotSource(path, shown, str(Path.cwd()), str(shipped_folder()))


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def split_settings(text: str) -> tuple[str, dict[str, str]]:
    """A BOT's place, and the parameters that follow its colon."""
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
    # A link that leads nowhere counts too, so that reading it can say so.
    is_file = os.path.isfile(expanded) or (os.path.islink(expanded) and not is_folder)  # noqa: PTH113, PTH114
    if is_file and not (place in shipped and not place.endswith(".py")):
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


def _without_helpers(specs: Sequence[BotSpec], lenient: bool) -> list[BotSpec]:
    """Among several files, one that starts with `_`, or defines no bot and is imported by another, is a helper."""
    several = len({spec.source.path for spec in specs} - {""}) > 1
    hidden = [spec for spec in specs if several and Path(spec.source.path).name.startswith("_")]
    trees = {}
    for spec in specs:
        if (path := spec.source.path) and path not in trees and not spec.source.is_program:
            try:
                trees[path] = parse_source(read_source(Path(path), spec.source.shown), spec.source.shown)
            except InputError:
                if spec not in hidden and not (lenient and several):
                    raise
    imported = {Path(path).with_name(f"{name}.py") for path, tree in trees.items() for name in imported_names(tree)}
    kept = []
    for spec in specs:
        path = spec.source.path
        if spec in hidden:
            if path in trees and may_define_a_bot(trees[path]) and not is_shipped(spec.source):
                note(f"{spec.source.shown} starts with _, so it is taken as a helper, though it has a choose.")
            continue
        if path in trees and Path(path) in imported and not may_define_a_bot(trees[path]):
            note(f"{spec.source.shown} has no choose and is imported by a bot, so it is taken as a helper.")
        else:
            kept.append(spec)
    return kept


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
    return real_path(path.parent) / path.stem


def _shortest_tail(path: Path, paths: set[Path]) -> str:
    length = 1
    while any(other.parts[-length:] == path.parts[-length:] for other in paths - {path}):
        length += 1
    return as_text("/".join(path.parts[-length:]))
