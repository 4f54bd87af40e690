"""A TOML reader that forgives the slips which have only one meaning."""

import functools
import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from chickensim.errors import InputError, shown
from chickensim.text.decoding import read_text
from chickensim.text.loose_toml import strict_toml
from chickensim.text.numbers import typed_float

_TOML_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_SETS_KEY = re.compile(r"""^[^\S\n]*+\[*+[^\S\n]*+["']?+([^"'=.\]#\n]++)["']?+[^\S\n]*+[=.\]]""", re.MULTILINE)


@dataclass(frozen=True)
class TomlFile:
    """A TOML file's content, or a part of it, with the text kept so that a message can point at a line."""

    name: str
    text: str
    data: dict[str, Any]
    first_line: int = 1

    def place(self, key: str) -> str:
        """`mine.toml:3` for the first line that sets a key spelled just so, or else the file's name."""
        return f"{self.name}:{self._lines[key]}" if key in self._lines else self.name

    @functools.cached_property
    def _lines(self) -> dict[str, int]:
        lines: dict[str, int] = {}
        line, counted = self.first_line, 0
        for match in _SETS_KEY.finditer(self.text):
            line, counted = line + self.text.count("\n", counted, match.start()), match.start()
            lines.setdefault(match[1].strip(), line)
        return lines


def read_toml(path: str | os.PathLike[str], free_text: Iterable[str] = ()) -> TomlFile:
    """Read TOML, forgiving what has only one meaning: spaces in a key, words without quotes, curly quotes.

    `free_text` names the keys whose values might hold a `#`.
    """
    name, text = os.fspath(path), read_text(path)
    return TomlFile(name, text, parse_toml(text, name, free_text))


def parse_toml(text: str, name: str, free_text: Iterable[str] = ()) -> dict[str, Any]:
    """What `read_toml` finds in a file of this text and name."""
    strict = strict_toml(text, name, free_text)
    try:
        return tomllib.loads(strict + "\n", parse_float=typed_float)
    except tomllib.TOMLDecodeError as error:
        # Before Python 3.14, tomllib gives the line only in its message.
        place, lines = _TOML_PLACE.search(str(error)), text.rstrip().split("\n")
        number = min(int(place[1]), len(lines)) if place and place[1] else len(lines)
        reason = _TOML_PLACE.sub("", str(error)).replace("Cannot overwrite a value", "A key is given twice")
        hint = " Write a path with /, or in 'single quotes'." * ("\\" in lines[number - 1])
        typed = shown(lines[number - 1].strip())
        raise InputError(f"{name}:{number}: {typed} is not valid TOML. {reason}.{hint}") from None
