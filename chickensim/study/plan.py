"""Reads a study file into its parts, and each part into the tables of its grid. No bot is loaded yet."""

import contextlib
import dataclasses
import glob
import itertools
import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chickensim.errors import InputError, located, shown
from chickensim.limits import MAX_SEED
from chickensim.roster.shipped import shipped_bots
from chickensim.roster.spec import BotSpec, parse_bot, parse_bots
from chickensim.rules import PRESETS, Rules, load_rules
from chickensim.rules.options import OPTIONS
from chickensim.rules.spelling import rules_arguments
from chickensim.study.measures import GAIN, Measure, measure_named
from chickensim.text.names import match_keys, match_name, normalise, normalise_keys
from chickensim.text.numbers import parse_count, parse_whole
from chickensim.text.toml import TomlFile, read_toml

FORMAT = 1
MOST_CELLS = 2000

_SHARED_KEYS = ("bots", "against", "baseline", "rules", "set", "players", "rounds", "measures", "vary")
_STUDY_KEYS = ("format", "title", "question", "seed", "part", *_SHARED_KEYS)
_PART_KEYS = ("title", "question", *_SHARED_KEYS)
_DEFAULTS = {"rules": "texas", "players": 4, "set": {}, "vary": {}, "rounds": 1_000_000}
_PART_HEADER = re.compile(r"^(?=[ \t]*\[\[)", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """One point of a part's grid."""

    rules_label: str
    rules: Rules


@dataclass(frozen=True)
class Part:
    title: str
    question: str
    place: Callable[[str], str]  # where the file sets a key, for a message
    bots: tuple[BotSpec, ...]
    against: BotSpec | None
    baseline: BotSpec | None
    parameters: Mapping[str, list[str]]
    measures: tuple[Measure, ...]
    rounds: int
    varied: tuple[str, ...]  # among rules, players and the options
    options: tuple[str, ...]  # those that are set or varied
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Study:
    file_name: str
    title: str
    question: str
    seed: int
    parts: tuple[Part, ...]

    def scaled_to(self, rounds: int) -> "Study":
        """The longest part plays these rounds, and the others keep their proportion to it."""
        most = max(part.rounds for part in self.parts)
        parts = (dataclasses.replace(part, rounds=-(-part.rounds * rounds // most)) for part in self.parts)
        return dataclasses.replace(self, parts=tuple(parts))


@contextlib.contextmanager
def errors_at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise located(place, str(error)) from None


def read_study(path: str | os.PathLike[str]) -> Study:
    file = read_toml(path)
    # Blank lines stand in for the text before each part, so that a key's line is looked for in its own part.
    head, *tails = _PART_HEADER.split(file.text)
    before = itertools.accumulate(text.count("\n") for text in [head, *tails])
    part_texts = ["\n" * lines + text for lines, text in zip(before, tails, strict=False)]

    _check_format(file)
    top = _Section(file, head, file.data, _STUDY_KEYS)
    title = top.read("title", _text) or Path(file.name).stem
    listed = top.read("part", _part_tables, [])
    part_texts = part_texts if len(part_texts) == len(listed) else [file.text] * len(listed)
    sections = [_Section(file, text, data, _PART_KEYS, top) for text, data in zip(part_texts, listed, strict=True)]
    parts = [_part(section, f"Part {number}") for number, section in enumerate(sections, 1)]
    parts = parts or [dataclasses.replace(_part(top, title), question="")]
    for index, part in enumerate(parts):
        if part.title in [other.title for other in parts[:index]]:
            raise located(part.place("title"), f"two parts have the title {shown(part.title)}.")
    seed = top.read("seed", lambda value: parse_whole(value, "seed", 0, MAX_SEED), 1)
    return Study(Path(file.name).name, title, top.read("question", _text, ""), seed, tuple(parts))


def _check_format(file: TomlFile) -> None:
    """Before any other key, since a newer format may have keys that this one does not."""
    for key, value in file.data.items():
        with errors_at(file.place(key) if normalise(key) == "format" else ""):
            if normalise(key) == "format" and parse_whole(value, "format", 1) > FORMAT:
                raise InputError(f"this study is in format {value}, and this chickensim reads {FORMAT}. Upgrade it.")


class _Section:
    """The keys of the whole study or of one part. A part takes from the study any shared key that it lacks."""

    def __init__(
        self, file: TomlFile, text: str, data: Mapping[str, Any], keys: tuple[str, ...], top: "_Section | None" = None
    ) -> None:
        self.folder = Path(file.name).expanduser().parent if file.name.startswith("~/") else Path(file.name).parent
        self._file, self._top = TomlFile(file.name, text, {}), top
        for key in data:
            if option := match_name(key, OPTIONS):
                advice = f"{option} is an option of the rules. Write set = {{{option} = ...}}, or put it under [vary]."
                raise located(self._file.place(key), advice)
        self._spellings = match_keys(data, keys, "key", self._file.place)
        self.own = {name: data[key] for name, key in self._spellings.items()}

    def _holder(self, key: str) -> "_Section":
        inherits = self._top and key not in self.own and key in _SHARED_KEYS and key in self._top.own
        return self._top if self._top and inherits else self

    def place(self, key: str) -> str:
        holder = self._holder(key)
        return holder._file.place(holder._spellings.get(key, key))

    def place_in(self, table: str, key: str) -> str:
        place = self._holder(table)._file.place(key)
        return self.place(table) if place == self._file.name else place

    def read(self, key: str, parse: Callable[[Any], Any], default: Any = None) -> Any:
        value = self._holder(key).own.get(key, _DEFAULTS.get(key))
        with errors_at(self.place(key)):
            return default if value is None else parse(value)


def _part(section: _Section, untitled: str) -> Part:
    bots = section.read("bots", lambda value: _bots(value, section.folder))
    if not bots:
        raise located(section.place("part"), 'there are no bots. Name some, like bots = ["heaviest", "mine.py"].')
    against = section.read("against", lambda value: _one_bot(value, "against", section.folder, ()))
    baseline = section.read("baseline", lambda value: _one_bot(value, "baseline", section.folder, bots))
    usual = [measure_named(name) for name in ["gain"] * bool(baseline) + ["margin", "points", "wins"]]
    measures = section.read("measures", lambda value: [measure_named(name) for name in _listed(value)], usual)
    with errors_at(section.place("measures")):
        if GAIN in measures and not baseline:
            raise InputError('gain needs a baseline, like baseline = "heaviest".')
        if not against and (matches := [measure.name for measure in measures if measure.match_games]):
            raise InputError(f'{matches[0]} needs players who keep their seats. Name a field: against = "heaviest".')

    options = section.read("set", lambda value: normalise_keys(_table(value, "set"), OPTIONS, "option"))
    grid, parameters = _grid(section, options)
    return Part(
        title=section.read("title", _text) or untitled,
        question=section.read("question", _text, ""),
        place=section.place,
        bots=bots,
        against=against,
        baseline=baseline,
        parameters=parameters,
        measures=tuple(dict.fromkeys(measures)),
        rounds=section.read("rounds", lambda value: parse_count(value, "rounds")),
        varied=tuple(grid),
        options=tuple(option for option in OPTIONS if option in options or option in grid),
        cells=_cells(section, options, grid),
    )


def _grid(section: _Section, options: Mapping[str, Any]) -> tuple[dict[str, list[Any]], dict[str, list[str]]]:
    """What [vary] lists for the table, and for the bots' parameters."""
    vary = section.read("vary", lambda value: _table(value, "vary"))
    known = ("rules", "players", "parameters", *OPTIONS)
    try:
        spellings = match_keys(vary, known, "thing to vary", lambda key: section.place_in("vary", key))
    except InputError as error:
        hint = " A bot's parameter goes under [vary.parameters]." * ("Choose from" in str(error))
        raise InputError(f"{error}{hint}") from None
    grid, parameters = {}, {}
    for name, key in spellings.items():
        with errors_at(section.place_in("vary", key)):
            fixed = name in section.own or ("set" in section.own and name in options)
            if name == "parameters":
                listed = _table(vary[key], "parameters").items()
                parameters = {parameter: [_setting(value) for value in _listed(each)] for parameter, each in listed}
            elif not fixed:
                grid[name] = _listed(vary[key])
            elif "vary" in section.own:
                raise InputError(f"{name} is both fixed and varied. Keep one.")
    if math.prod(map(len, grid.values())) > MOST_CELLS:
        raise located(section.place("vary"), f"this grid has more than {MOST_CELLS:,} cells, which is the limit.")
    return grid, parameters


def _cells(section: _Section, options: Mapping[str, Any], grid: Mapping[str, list[Any]]) -> tuple[Cell, ...]:
    fixed = {key: section.read(key, _single) for key in ("rules", "players")}
    cells: list[Cell] = []
    for values in itertools.product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        changes = {**fixed, **options, **point}
        source, players = changes.pop("rules"), changes.pop("players")
        culprit = next((key for key in ("vary", "set", "rules", "players") if key in section.own), "vary")
        at = ", ".join(f"{key} = {shown(value)}" for key, value in point.items())
        with errors_at(section.place(culprit) + (f": with {at}" if at else "")):
            rules = load_rules(_rules_source(source, section.folder), players, changes)
            cell = Cell(_rules_label(source, rules), rules)
            if cell in cells:
                raise InputError("the same table comes up twice.")
        cells.append(cell)
    return tuple(cells)


def _rules_source(source: Any, folder: Path) -> Any:
    if isinstance(source, str) and source and not match_name(source, PRESETS) and os.path.lexists(folder / source):
        return folder / source
    return source


def _rules_label(source: Any, rules: Rules) -> str:
    if isinstance(source, str):
        return match_name(source, PRESETS) or source
    return " ".join(rules_arguments(rules)[1:-2:2])


def _bots(value: Any, folder: Path) -> tuple[BotSpec, ...]:
    if not isinstance(value, dict):
        return tuple(parse_bots([_beside(_text(bot), folder) for bot in _listed(value)]))
    return tuple(
        dataclasses.replace(parse_bot(_beside(_text(bot), folder), f"the label {shown(label)}"), name=label)
        for label, bot in value.items()
    )


def _one_bot(value: Any, key: str, folder: Path, listed: tuple[BotSpec, ...]) -> BotSpec | None:
    """An empty name lets a part do without what the study names."""
    if not (name := _text(value)):
        return None
    return next((bot for bot in listed if bot.name == name), None) or parse_bot(_beside(name, folder), key)


def _beside(bot: str, folder: Path) -> str:
    """A bot's path is taken from the study's folder, if anything is there."""
    if not bot or "\0" in bot:
        raise InputError(f"{shown(bot)} names no bot.")
    for place in (bot, bot.rpartition(":")[0]):
        if place in shipped_bots():
            break
        if place and (os.path.lexists(folder / place) or glob.glob(place, root_dir=folder, recursive=True)):  # noqa: PTH207
            return str(folder / place) + bot.removeprefix(place)
    return bot


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"text in quotes is needed here, not {shown(value)}.")
    return " ".join(value.split()) if "\n" in value else value.strip()


def _table(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{key} must be a table of names and values, not {shown(value)}.")
    return value


def _part_tables(value: Any) -> list[dict[str, Any]]:
    return [_table(part, "each [[part]]") for part in _listed(value)]


def _listed(value: Any) -> list[Any]:
    if value == []:
        raise InputError("the list is empty.")
    return value if isinstance(value, list) else [value]


def _single(value: Any) -> Any:
    if isinstance(value, list):
        raise InputError("this takes one value. To try several, put the list under [vary].")
    return value


def _setting(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise InputError(f"a parameter's value is a number, true or false, not {shown(value)}.")
    return str(value).lower()
