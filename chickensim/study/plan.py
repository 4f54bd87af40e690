"""`Study`, the plan that a study file describes, and `read_study`, which checks it. No bot is loaded yet."""

import dataclasses
import glob
import itertools
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chickensim.errors import InputError, errors_at, located, shown
from chickensim.limits import MAX_BOTS, MAX_PARTS, MAX_SEED, MAX_STUDY_CELLS
from chickensim.roster.shipped import shipped_bots
from chickensim.roster.spec import BotSpec, parse_bot, parse_bots
from chickensim.rules.options import OPTIONS
from chickensim.study.grid import Cell, cell_count, cells_of, read_grid
from chickensim.study.measures import GAIN, Measure, measure_named
from chickensim.study.section import StudySection, as_list, as_table, as_text
from chickensim.text.names import normalise, normalise_keys
from chickensim.text.numbers import parse_count, parse_whole
from chickensim.text.progress import each_note_once
from chickensim.text.toml import TomlFile, read_toml

FORMAT = 1

_USUAL_SEED = 1
_PART_HEADER = re.compile(r"^(?=[ \t]*+\[\[)", re.MULTILINE)
_FREE_TEXT = ("title", "question", "bots", "against", "baseline")


@dataclass(frozen=True)
class Part:
    """One question of a study: the bots that play, the cells in which they play, and what is measured."""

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
    """A study file's content: its parts, and the title and the seed that they share."""

    file_name: str
    title: str
    question: str
    seed: int
    parts: tuple[Part, ...]
    names_its_seed: bool
    isolated: bool

    def with_bots_changed(self, change: Callable[[BotSpec], BotSpec]) -> "Study":
        def changed(part: Part) -> Part:
            against, baseline = (spec and change(spec) for spec in (part.against, part.baseline))
            return dataclasses.replace(part, bots=tuple(map(change, part.bots)), against=against, baseline=baseline)

        return dataclasses.replace(self, parts=tuple(map(changed, self.parts)))

    def scaled_to(self, rounds: int) -> "Study":
        """A copy in which the longest part plays this many rounds, and the others keep their proportion to it."""
        most = max(part.rounds for part in self.parts)
        parts = (dataclasses.replace(part, rounds=-(-part.rounds * rounds // most)) for part in self.parts)
        return dataclasses.replace(self, parts=tuple(parts))


def read_study(path: str | os.PathLike[str], isolate: bool = False) -> Study:
    """The study that a TOML file describes. Raises InputError, with the file and the line, for any mistake in it."""
    file = read_toml(path, _FREE_TEXT)
    _check_format(file)
    # A key's line is looked for in the text of its own part.
    head, *tails = _PART_HEADER.split(file.text, maxsplit=MAX_PARTS)
    top = StudySection(TomlFile(file.name, head, file.data))
    title = top.read("title", as_text) or Path(file.name).stem
    listed = top.read("part", _part_tables, [])
    first_lines = itertools.accumulate((text.count("\n") for text in tails), initial=head.count("\n") + 1)
    texts = zip(tails, first_lines, strict=False) if len(tails) == len(listed) else itertools.repeat((file.text, 1))
    sections = [
        StudySection(TomlFile(file.name, text, data, line), top)
        for data, (text, line) in zip(listed, texts, strict=False)
    ]
    _check_size(sections)
    with each_note_once():
        parts = [_part(section, f"Part {number}", isolate) for number, section in enumerate(sections, 1)]
        parts = parts or [dataclasses.replace(_part(top, title, isolate), question="")]
    for index, part in enumerate(parts):
        if part.title in [other.title for other in parts[:index]]:
            raise located(part.place("title"), f"two parts have the title {shown(part.title)}.")
    seed = top.read("seed", lambda value: parse_whole(value, "seed", 0, MAX_SEED))
    return Study(
        Path(file.name).name, title, top.read("question", as_text, ""), _USUAL_SEED if seed is None else seed,
        tuple(parts), seed is not None, bool(isolate),
    )  # fmt: skip


def _check_format(file: TomlFile) -> None:
    """Refuse a study of a later format. This comes before the other checks, since it may have other keys."""
    for key, value in file.data.items():
        if normalise(key) == "format":
            with errors_at(file.place(key)):
                if parse_whole(value, "format", 1) > FORMAT:
                    raise InputError(
                        f"this study is in format {value}, and this chickensim reads {FORMAT}. Upgrade it."
                    )


def _check_size(sections: list[StudySection]) -> None:
    """Refuse a study of too many cells, before any is made."""
    cells = 0
    for section in sections:
        cells += cell_count(read_grid(section, _fixed_options(section))[0])
        if cells > MAX_STUDY_CELLS:
            raise located(
                section.place("vary"), f"the parts have more than {MAX_STUDY_CELLS:,} cells in all, which is the limit."
            )


def _fixed_options(section: StudySection) -> dict[str, Any]:
    return section.read("set", lambda value: normalise_keys(as_table(value, "set"), OPTIONS, "option"))


def _part(section: StudySection, untitled: str, isolate: bool) -> Part:
    bots = section.read("bots", lambda value: _bots(value, section.folder, isolate))
    if not bots:
        raise located(section.place("part"), 'there are no bots. Name some, like bots = ["heaviest", "mine.py"].')
    against = section.read("against", lambda value: _one_bot(value, "against", section.folder, (), isolate))
    baseline = section.read("baseline", lambda value: _one_bot(value, "baseline", section.folder, bots, isolate))
    usual = [measure_named(name) for name in ["gain"] * bool(baseline) + ["margin", "points", "wins"]]
    measures = section.read("measures", lambda value: [measure_named(name) for name in as_list(value)], usual)
    with errors_at(section.place("measures")):
        if GAIN in measures and not baseline:
            raise InputError('gain needs a baseline, like baseline = "heaviest".')
        if not against and (matches := [measure.name for measure in measures if measure.match_games]):
            raise InputError(f'{matches[0]} needs players who keep their seats. Name a field: against = "heaviest".')

    options = _fixed_options(section)
    grid, parameters = read_grid(section, options)
    cells = cells_of(section, options, grid)
    # Rules files may each bring their own number of players.
    varied = [*grid, *["players"] * (len({cell.rules.players for cell in cells}) > 1)]
    return Part(
        title=section.read("title", as_text) or untitled,
        question=section.read("question", as_text, ""),
        place=section.place,
        bots=bots,
        against=against,
        baseline=baseline,
        parameters=parameters,
        measures=tuple(dict.fromkeys(measures)),
        rounds=section.read("rounds", lambda value: parse_count(value, "rounds")),
        varied=tuple(dict.fromkeys(varied)),
        options=tuple(option for option in OPTIONS if option in options or option in grid),
        cells=cells,
    )


def _bots(value: Any, folder: Path, isolate: bool) -> tuple[BotSpec, ...]:
    """The bots that the `bots` key names, in a list or in a table of labels."""
    if len(value if isinstance(value, dict) else as_list(value)) > MAX_BOTS:
        raise InputError(f"a part takes at most {MAX_BOTS} bots, not {len(value):,}.")
    if not isinstance(value, dict):
        return tuple(parse_bots([_beside(as_text(bot), folder) for bot in as_list(value)], isolate=isolate))
    return tuple(
        dataclasses.replace(parse_bot(_beside(as_text(bot), folder), f"the label {shown(label)}", isolate), name=label)
        for label, bot in value.items()
    )


def _one_bot(value: Any, key: str, folder: Path, listed: tuple[BotSpec, ...], isolate: bool) -> BotSpec | None:
    """The bot that `against` or `baseline` names. An empty name gives None, so a part can do without the study's."""
    if not (name := as_text(value)):
        return None
    return next((bot for bot in listed if bot.name == name), None) or parse_bot(_beside(name, folder), key, isolate)


def _beside(bot: str, folder: Path) -> str:
    """The bot's name with the study's folder put before it, if it names a file there, and otherwise unchanged."""
    if not bot or "\0" in bot:
        raise InputError(f"{shown(bot)} names no bot.")
    for place in (bot, bot.rpartition(":")[0]):
        if place in shipped_bots():
            break
        if place and (os.path.lexists(folder / place) or glob.glob(place, root_dir=folder, recursive=True)):  # noqa: PTH207
            return str(folder / place) + bot.removeprefix(place)
    return bot


def _part_tables(value: Any) -> list[dict[str, Any]]:
    if len(as_list(value)) > MAX_PARTS:
        raise InputError(f"a study has at most {MAX_PARTS:,} parts, not {len(value):,}.")
    return [as_table(part, "each [[part]]") for part in as_list(value)]
