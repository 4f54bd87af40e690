"""Read files, names and numbers as people type and save them."""

import codecs
import operator
import os
import re
import sys
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO, SupportsIndex

from chickensim.errors import InputError, did_you_mean
from chickensim.limits import MAX_ROUNDS, MAX_TOML_BYTES

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Without a mark, a wide encoding shows in which of the first four bytes are zero.
_ZERO_PATTERNS = {
    (False, True, True, True): "utf-32-le",
    (True, True, True, False): "utf-32-be",
    (False, True, False, True): "utf-16-le",
    (True, False, True, False): "utf-16-be",
}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")
_CODE_FENCE = re.compile(r"\A(\s*)```\w*[ \t]*$|^```\s*\Z", re.MULTILINE)
_SEPARATORS = re.compile(r"[\s_\-\u2010-\u2015\u2212\u200b\ufeff]+")
_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]+(_[0-9]+)*)(\.0)?")
_COUNT = re.compile(r"\+?(?P<digits>([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,3})?) ?(?P<suffix>[kmbg]?)")
_GROUPED_DIGITS = re.compile(r"[1-9][0-9]{0,2}([, ][0-9]{3})+")
_THOUSANDS_OR_FRACTION = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_MULTIPLIERS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_FLOATS_EXACT_BELOW = 2**53
_LONGEST_NUMBER = 100
_LONGEST_SHOWN = 60

_TOML_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_LOOSE_TOML_LINE = re.compile(r"\s*(?P<key>[\w-]+( +[\w-]+)*)\s*=\s*(?P<value>[^#]*?)\s*(#.*)?")
_BARE_WORDS = re.compile(r"(?!(true|false)$)[^\W\d_][\w -]*")
_CURLY_QUOTES = str.maketrans("\u201c\u201d\u201e\u2018\u2019", '"""\'\'')
_MOST_REPAIRS = 100


def shown(value: object) -> str:
    """A user's value as a message quotes it: short, on one line, and spelled as in a file."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and abs(value) >= 10**_LONGEST_SHOWN:
        return f"a number of over {_LONGEST_SHOWN} digits"
    text = "null" if value is None else repr(value)
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 3] + "..."


def located(place: str, message: str) -> InputError:
    """An error that begins with its place, such as `mine.toml:3`, if there is one."""
    return InputError(f"{place}: {message}" if place else message)


def read_text(path: str | os.PathLike[str], max_bytes: int = MAX_TOML_BYTES) -> str:
    """A file's text, whatever its encoding, with every line ending in a plain newline."""
    name = os.fspath(path)
    try:
        file = Path(name).expanduser() if name.startswith("~/") else Path(name)
        if file.is_dir():
            raise InputError(f"{name or '.'} is a folder, and a file is needed.")
        with file.open("rb") as stream:
            return _read_stream(stream, name, max_bytes)
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None


def read_standard_input(max_bytes: int) -> str:
    """Like `read_text`, for what is piped in."""
    return _read_stream(sys.stdin.buffer, "standard input", max_bytes)


def _read_stream(stream: BinaryIO, name: str, max_bytes: int) -> str:
    data = bytearray()
    while chunk := stream.read(2**20):
        data += chunk
        if len(data) > max_bytes:
            raise InputError(f"{name} is larger than the limit of {max_bytes / 2**20:g} MB.")
    # Files joined with `cat` have a mark at each seam, and DOS tools end a file with Ctrl-Z.
    text = _decode(data, name).replace("\ufeff", "").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if control := _CONTROL_CHARACTER.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(f"{name}:{line}: this is not plain text: it holds the control character {control[0]!r}.")
    # Text copied from a page or a chat often brings its Markdown fence along.
    return _CODE_FENCE.sub(r"\1", text) if "```" in text else text


def _decode(data: bytearray, name: str) -> str:
    marked = (encoding for mark, encoding in _BYTE_ORDER_MARKS.items() if data.startswith(mark))
    wide = next(marked, None) or _ZERO_PATTERNS.get(tuple(byte == 0 for byte in data[:4]))  # type: ignore[arg-type]
    try:
        return data.decode(wide or "utf-8")
    except UnicodeDecodeError:
        if wide:
            raise InputError(f"{name} begins as {wide.upper()} text, but is damaged or cut short.") from None
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")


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
    line = re.sub(r"[^\S\t]", " ", line.translate(_CURLY_QUOTES)).replace("\u200b", "")
    loose = _LOOSE_TOML_LINE.fullmatch(line)
    if not loose:
        return line
    value = loose["value"]
    if _BARE_WORDS.fullmatch(value) or _WHOLE_NUMBER.fullmatch(value):
        return f'"{loose["key"]}" = "{value}"'
    return f'"{loose["key"]}" = {line[loose.start("value") :]}'


def normalise(name: str) -> str:
    """What all spellings of a name share: `Double-Blank`, `double_blank` and `double blank` give `doubleblank`."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", name)).casefold()


def match_name(name: object, known: Iterable[str]) -> str | None:
    """The known name that `name` spells, if any."""
    if not isinstance(name, str):
        return None
    wanted = normalise(name)
    return next((candidate for candidate in known if candidate == name or normalise(candidate) == wanted), None)


def match_keys(
    keys: Iterable[Any], known: Iterable[str], kind: str = "key", place: Callable[[str], str] = lambda key: ""
) -> dict[str, str]:
    """Map each known name to the key that spells it. An unknown key, or two spellings of one, is an error."""
    names = list(known)
    spellings: dict[str, str] = {}
    for key in keys:
        name = key if key in names else match_name(key, names)
        if name is None:
            raise located(place(str(key)), f"unknown {kind} {shown(key)}. {did_you_mean(str(key), names)}")
        if name in spellings:
            twice = f"{name} is given twice, as {shown(spellings[name])} and {shown(key)}. Keep one."
            raise located(place(key), twice)
        spellings[name] = key
    return spellings


def normalise_keys(
    mapping: Mapping[Any, Any], known: Iterable[str], kind: str = "key", place: Callable[[str], str] = lambda key: ""
) -> dict[str, Any]:
    """The mapping with each key in its known spelling. `kind` and `place` word the errors of `match_keys`."""
    return {name: mapping[key] for name, key in match_keys(mapping, known, kind, place).items()}


def parse_whole(value: object, name: str, low: int = 0, high: int | None = None) -> int:
    """An integer, or the text of one, from `low` to `high`. `4.0` will do; booleans and fractions will not."""
    text = unicodedata.normalize("NFKC", value).strip() if isinstance(value, str) else ""
    if (digits := _WHOLE_NUMBER.fullmatch(text)) and len(text) <= _LONGEST_NUMBER:
        number = int(digits[1])
    elif isinstance(value, float) and value.is_integer() and abs(value) < _FLOATS_EXACT_BELOW:
        number = int(value)
    elif isinstance(value, SupportsIndex) and not isinstance(value, bool) and getattr(value, "ndim", 0) == 0:
        number = operator.index(value)
    else:
        raise InputError(f"{name} must be a whole number, not {shown(value)}.")
    if number < low or (high is not None and number > high):
        allowed = f"at least {low}" if high is None else f"from {low} to {high}"
        raise InputError(f"{name} must be {allowed}, not {shown(number)}.")
    return number


def parse_count(value: object, name: str, most: int = MAX_ROUNDS) -> int:
    """A count of at least 1, written as `2M`, `1.5M`, `500k`, `1e6`, `1_000_000` or `1,000,000`."""
    text = shown(value) if isinstance(value, int) else str(value)
    text = unicodedata.normalize("NFKC", text).strip().lower()
    if isinstance(value, str) and _THOUSANDS_OR_FRACTION.fullmatch(text):
        raise InputError(f"{name} is ambiguous: the point in {shown(value)} may mark thousands. Leave it out.")
    if _GROUPED_DIGITS.fullmatch(text):
        text = re.sub("[, ]", "", text)
    parts = _COUNT.fullmatch(re.sub(r"(?<=[0-9])_(?=[0-9])", "", text))
    count = Decimal(parts["digits"]) * _MULTIPLIERS[parts["suffix"]] if parts and len(text) <= 28 else Decimal(0)
    if count > most:
        raise InputError(f"{name} must be at most {most:,}, not {shown(value)}.")
    if count < 1 or count != int(count):
        raise InputError(
            f"{name} must be a whole number from 1 to {most:,}, like 5000, 500k or 2M, not {shown(value)}."
        )
    return int(count)
