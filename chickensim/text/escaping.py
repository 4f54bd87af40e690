"""Keeps users' text as text in Markdown, in a spreadsheet and in a chart. Jinja2 does the same for HTML."""

import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# An underscore between letters is no emphasis, and most bots' names have one. Some sites turn an @ name, an
# :emoji: or a bare address into something else.
_MARKDOWN_INLINE = re.compile(r"[\\`*\[\]<>|~&#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
_MARKDOWN_BLOCK = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=]+(?:\s|$)))")
_FORMULA_STARTS = ("=", "+", "-", "@")
_LEFT_TO_RIGHT_MARK = "\u200e"
# Python calls these unprintable, but names hold them: other scripts' spaces, the joiners of Persian and of emoji, the
# marks of direction that reach no further than their neighbours, emoji that are newer than it is, and flags' tags.
_PARTS_OF_WORDS = re.compile(
    r"[\xa0\u2000-\u200a\u202f\u205f\u3000\u061c\u200c-\u200f\U0001f300-\U0001faff\U000e0020-\U000e007f]"
)


def markdown_text(text: str) -> str:
    """For a paragraph, a heading, a list item or a table's cell."""
    inline = _MARKDOWN_INLINE.sub(r"\\\g<0>", printable(text).strip())
    return _MARKDOWN_BLOCK.sub(r"\1\\", inline)


def markdown_code(text: str) -> str:
    """A block whose fence nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> str:
    """Columns in `left` are flush left, and the rest flush right. Every cell is escaped."""
    lines = [[markdown_text(cell) for cell in row] for row in (header, *rows)]
    lines.insert(1, ["---" if index in left else "--:" for index in range(len(header))])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def spreadsheet_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers stay as they are."""
    if not isinstance(value, str):
        return value
    # Where the separator is a semicolon, a cell starts after each one.
    parts = printable(value).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(_FORMULA_STARTS) else part for part in parts)


def csv_text(frame: "pd.DataFrame", index: bool = True) -> str:
    """With every cell and label escaped. An unbounded interval's ends are left empty."""
    safe = frame.replace([float("inf"), float("-inf")], float("nan"))
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(spreadsheet_cell)
    safe = safe.rename(index=spreadsheet_cell, columns=spreadsheet_cell).rename_axis(index=spreadsheet_cell)
    return safe.to_csv(index=index, lineterminator="\n")


def docstring_text(text: str) -> str:
    """For the inside of a Python string in double quotes."""
    return text.replace("\\", "\\\\").replace('"', '\\"')


def chart_text(text: str) -> str:
    """For any text that matplotlib draws, which would read `$x$` as mathematics. Line breaks are kept."""
    return "\n".join(left_to_right(printable(line)).replace("$", r"\$") for line in text.split("\n"))


def left_to_right(text: str) -> str:
    """Text in Hebrew or Arabic between invisible marks, so that it cannot pull the numbers beside it into its order."""
    if text.isascii() or not any(unicodedata.bidirectional(character) in ("R", "AL") for character in text):
        return text
    return f"{_LEFT_TO_RIGHT_MARK}{text}{_LEFT_TO_RIGHT_MARK}"


def printable(text: str) -> str:
    """The text with an escape for each character that could move the cursor, hide text or reorder it."""
    return "".join(each if each.isprintable() or _PARTS_OF_WORDS.match(each) else ascii(each)[1:-1] for each in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
