"""The grid of a study's part: what its `[vary]` table lists, and the rules of each combination."""

import itertools
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chickensim.errors import InputError, errors_at, located, shown
from chickensim.limits import MAX_BOTS, MAX_PART_CELLS
from chickensim.rules import PRESETS, Rules, load_rules
from chickensim.rules.options import OPTIONS
from chickensim.rules.spelling import spelling_of
from chickensim.study.section import StudySection, as_list, as_table
from chickensim.text.names import match_keys, match_name


@dataclass(frozen=True)
class Cell:
    """One combination of the values that a part varies, as the rules that it gives."""

    rules_label: str
    rules: Rules


def read_grid(section: StudySection, options: Mapping[str, Any]) -> tuple[dict[str, list[Any]], dict[str, list[str]]]:
    """The values that `[vary]` lists: first for the rules, players and options, then for the bots' parameters."""
    vary = section.read("vary", lambda value: as_table(value, "vary"))
    known = ("rules", "players", "parameters", *OPTIONS)
    hint = "A bot's parameter goes under [vary.parameters]."
    spellings = match_keys(vary, known, "thing to vary", lambda key: section.place_in("vary", key), hint)
    grid, parameters = {}, {}
    for name, key in spellings.items():
        with errors_at(section.place_in("vary", key)):
            fixed = name in section.own or ("set" in section.own and name in options)
            if name == "parameters":
                listed = as_table(vary[key], "parameters").items()
                parameters = {parameter: _settings(as_list(each)) for parameter, each in listed}
            elif not fixed:
                grid[name] = as_list(vary[key])
            elif "vary" in section.own:
                raise InputError(f"{name} is both fixed and varied. Keep one.")
    if cell_count(grid) > MAX_PART_CELLS:
        raise located(section.place("vary"), f"this grid has more than {MAX_PART_CELLS:,} cells, which is the limit.")
    return grid, parameters


def cell_count(grid: Mapping[str, list[Any]]) -> int:
    return math.prod(map(len, grid.values()))


def cells_of(section: StudySection, options: Mapping[str, Any], grid: Mapping[str, list[Any]]) -> tuple[Cell, ...]:
    """A cell for each combination of the grid's values, laid over the section's rules and its fixed `options`."""
    fixed = {key: section.read(key, _single) for key in ("rules", "players")}
    cells: dict[Cell, None] = {}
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
        cells[cell] = None
    return tuple(cells)


def _rules_source(source: Any, folder: Path) -> Any:
    """The path of the rules file beside the study that `source` names, if there is one, and otherwise `source`."""
    if isinstance(source, str) and source and not match_name(source, PRESETS) and os.path.lexists(folder / source):
        return folder / source
    return source


def _rules_label(source: Any, rules: Rules) -> str:
    if isinstance(source, str):
        return match_name(source, PRESETS) or source
    spelling = spelling_of(rules)
    return " ".join([spelling.preset, *spelling.settings])


def _single(value: Any) -> Any:
    if isinstance(value, list):
        raise InputError("this takes one value. To try several, put the list under [vary].")
    return value


def _settings(values: list[Any]) -> list[str]:
    if len(values) > MAX_BOTS:
        raise InputError(f"a part takes at most {MAX_BOTS} bots, counting each value of a parameter.")
    return [_setting(value) for value in values]


def _setting(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise InputError(f"a parameter's value is a number, true or false, not {shown(value)}.")
    return str(value).lower()
