"""A TOML reader that forgives the slips which have only one meaning."""

import os
import re
import tomllib
from dataclasses import dataclass
from typing import Any

from chickensim.errors import InputError, shown
from chickensim.limits import MAX_TOML_BYTES
from chickensim.text.decoding import read_text
from chickensim.text.numbers import WHOLE_NUMBER

_TOML_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_LOOSE_TOML_LINE = re.compile(r"\s*(?P<key>[\w-]+( +[\w-]+)*)\s*=\s*(?P<value>[^#]*?)\s*(#.*)?")
_BARE_WORDS = re.compile(r"(?!(true|false)$)[^\W\d_][\w -]*")
_CURLY_QUOTES = str.maketrans("\u201c\u201d\u201e\u2018\u2019", '"""\'\'')
_MOST_REPAIRS = 100


@dataclass(frozen=True)
class TomlFile:
    """A TOML file's content, with the text kept so that a message can point at a line."""

    name: str
    text: str
    data: dict[str, Any]

    def place(self, key: str) -> str:
        """`mine.toml:3` for the first line that sets a key spelled just so, or else the file's name."""
        spelled = re.escape(key)
        sets_key = re.compile(rf"""\s*\[*\s*(["']?){spelled}\1\s*[=.\]]""")
        for number, line in enumerate(self.text.split("\n"), 1):
            if sets_key.match(line):
                return f"{self.name}:{number}"
        return self.name


def read_toml(path: str | os.PathLike[str], max_bytes: int = MAX_TOML_BYTES) -> TomlFile:
    """Read TOML, forgiving what has only one meaning: spaces in a key, a word without quotes, curly quotes."""
    name = os.fspath(path)
    text = read_text(path, max_bytes)
    lines = text.split("\n")
    repairs = 0
    while True:
        try:
            return TomlFile(name, text, tomllib.loads("\n".join(lines) + "\n"))
        except tomllib.TOMLDecodeError as error:
            # Before Python 3.14, tomllib gives the line only in its message.
            place = _TOML_PLACE.search(str(error))
            number = min(int(place[1]), len(lines)) if place and place[1] else text.rstrip().count("\n") + 1
            repaired = _repair_toml_line(lines[number - 1])
            if repaired == lines[number - 1] or repairs == _MOST_REPAIRS:
                reason = _TOML_PLACE.sub("", str(error)).replace("Cannot overwrite a value", "A key is given twice")
                typed = shown(text.split("\n")[number - 1].strip())
                raise InputError(f"{name}:{number}: {typed} is not valid TOML. {reason}.") from None
            lines[number - 1] = repaired
            repairs += 1
        except (RecursionError, ValueError):
            raise InputError(f"{name}: a value is too long or too deeply nested to read.") from None


def _repair_toml_line(line: str) -> str:
    """The line with plain spaces and straight quotes, and with its key and any bare value quoted."""
    line = re.sub(r"[^\S\t]", " ", line.translate(_CURLY_QUOTES)).replace("\u200b", "")
    loose = _LOOSE_TOML_LINE.fullmatch(line)
    if not loose:
        return line
    value = loose["value"]
    if _BARE_WORDS.fullmatch(value) or WHOLE_NUMBER.fullmatch(value):
        return f'"{loose["key"]}" = "{value}"'
    return f'"{loose["key"]}" = {line[loose.start("value") :]}'
