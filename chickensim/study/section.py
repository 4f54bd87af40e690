"""`StudySection`, the keys at the top of a study file or in one `[[part]]`, with the lines on which they stand."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from chickensim.errors import InputError, errors_at, located, shown
from chickensim.rules.options import OPTIONS
from chickensim.text.names import match_keys, match_name
from chickensim.text.toml import TomlFile

_SHARED_KEYS = ("bots", "against", "baseline", "rules", "set", "players", "rounds", "measures", "vary")
_STUDY_KEYS = ("format", "title", "question", "seed", "part", *_SHARED_KEYS)
_PART_KEYS = ("title", "question", *_SHARED_KEYS)
_DEFAULTS = {"rules": "texas", "set": {}, "vary": {}, "rounds": 1_000_000}


class StudySection:
    """The keys of the whole study or, given the study as `top`, of one part, which inherits the shared keys."""

    def __init__(self, file: TomlFile, top: "StudySection | None" = None) -> None:
        self.folder = Path(file.name).expanduser().parent if file.name.startswith("~/") else Path(file.name).parent
        self._file, self._top = file, top
        for key in file.data:
            if option := match_name(key, OPTIONS):
                advice = f"{option} is an option of the rules. Write set = {{{option} = ...}}, or put it under [vary]."
                raise located(file.place(key), advice)
        self._spellings = match_keys(file.data, _PART_KEYS if top else _STUDY_KEYS, "key", file.place)
        self.own = {name: file.data[key] for name, key in self._spellings.items()}

    def read(self, key: str, parse: Callable[[Any], Any], default: Any = None) -> Any:
        """The key's value after `parse`, or else `default`. An InputError from `parse` gains the key's line."""
        value = self._holder(key).own.get(key, _DEFAULTS.get(key))
        with errors_at(self.place(key)):
            return default if value is None else parse(value)

    def place(self, key: str) -> str:
        """Where the key is set, such as `study.toml:3`."""
        holder = self._holder(key)
        return holder._file.place(holder._spellings.get(key, key))

    def place_in(self, table: str, key: str) -> str:
        """Where a key of a table such as `[vary]` is set: its own line if it has one, and otherwise the table's."""
        place = self._holder(table)._file.place(key)
        return self.place(table) if place == self._file.name else place

    def _holder(self, key: str) -> "StudySection":
        """The section whose value of the key applies here."""
        if self._top and key not in self.own and key in _SHARED_KEYS and key in self._top.own:
            return self._top
        return self


def as_text(value: Any) -> str:
    """The value, which must be text, trimmed and on one line."""
    if not isinstance(value, str):
        raise InputError(f"text in quotes is needed here, not {shown(value)}.")
    return " ".join(value.split()) if "\n" in value else value.strip()


def as_table(value: Any, key: str) -> dict[str, Any]:
    """The value of `key`, which must be a TOML table."""
    if not isinstance(value, dict):
        raise InputError(f"{key} must be a table of names and values, not {shown(value)}.")
    return value


def as_list(value: Any) -> list[Any]:
    """The value as a list, which must not be empty. A single value makes a list of one."""
    if value == []:
        raise InputError("the list is empty.")
    return value if isinstance(value, list) else [value]
