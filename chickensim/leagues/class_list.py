"""A class list, which `--roster` gives: it ties the names of files to students, and students to their aliases."""

import csv
import difflib
import functools
import io
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chickensim.errors import InputError, shown
from chickensim.leagues.platforms import platform_name
from chickensim.limits import MAX_BOT_FILES
from chickensim.store.league_folder import Student
from chickensim.text.decoding import read_text
from chickensim.text.names import normalise
from chickensim.text.paths import is_path
from chickensim.text.progress import note

_COLUMNS = Student.__struct_fields__
_SEPARATORS = ",;\t|"
# As a spreadsheet may show a student's number: 10,423 or 10423.00.
_FORMATTED_NUMBER = re.compile(r"(\d{1,3}(?:[,.' ]\d{3})+|\d+)(?:[.,]00?)?")
_SCIENTIFIC_NUMBER = re.compile(r"\d[.,]\d+E\+\d\d?", re.IGNORECASE)


class Owners(NamedTuple):
    students: list[Student]  # one, unless the name fits none or several
    is_exact: bool  # whether their text is whole words of the name

    @property
    def only(self) -> Student | None:
        return self.students[0] if len(self.students) == 1 else None


def owners_of(names: Sequence[str], students: Sequence[Student]) -> Owners:
    """Whose a file is. `names` are its own, and then those of the folders around it, where only whole words count.

    A student chooses the end of a platform's name, so the rest is tried first. And `ana` occurs in `diana` and in
    `ana_maria`, so a whole word counts before a part of one, and a longer text before one that it holds.
    """
    own, *around = names
    texts = [found.owner, own] if (found := platform_name(own)) else [own]
    tries = [(text, is_exact) for text in texts for is_exact in (True, False)] + [(text, True) for text in around]
    for text, is_exact in tries:
        words = words_of(text)
        fitting = {student: match for student in students if _occurs(match := words_of(student.match), words, is_exact)}
        longest = [
            student
            for student, match in fitting.items()
            if not any(other != match and _occurs(match, other, False) for other in fitting.values())
        ]
        if longest:
            return Owners(longest, is_exact)
    return Owners([student for student in students if own in (student.name, f"{student.name}.py")], True)


@functools.lru_cache(maxsize=4 * MAX_BOT_FILES)  # Each match is held against each file.
def words_of(text: str) -> tuple[str, ...]:
    """Without case, accents and leading zeros, which platforms and spreadsheets drop."""
    letters = "".join(
        each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each)
    )
    return tuple(word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", letters))


def _occurs(match: Sequence[str], words: Sequence[str], is_exact: bool) -> bool:
    """A number never counts as a part of a longer one."""
    start = r"(?<!\S)" if is_exact or match[0].isdigit() else ""
    end = r"(?!\S)" if is_exact or match[-1].isdigit() else ""
    text = " ".join(words)
    return match[0] in text and bool(re.search(start + " ?".join(match) + end, text))


def read_class_list(path: object) -> list[Student]:
    """Raises InputError."""
    if not is_path(path):
        raise InputError(f"--roster must be the path of a CSV file, not {shown(path)}.")
    file = os.fspath(path)
    if file.lower().endswith((".xlsx", ".xls", ".ods", ".numbers")):
        raise InputError(f"{file} is a workbook. Save its sheet as CSV, and give that.")
    students: dict[Student, None] = {}  # A row that is there twice counts once.
    taken: dict[tuple[str, object], int] = {}
    for line, cells in _rows(read_text(path), file):
        student = _student(cells, f"{file}:{line}")
        if student in students:
            continue
        students[student] = None
        for column, text in (("match", student.match), ("name", student.name), ("alias", student.public_name)):
            key = words_of(text) if column == "match" else text.casefold()
            if (first := taken.setdefault((column, key), line)) != line:
                raise InputError(f"{file}:{line}: the {column} {shown(text)} is on line {first} too. Make them differ.")
    if not 0 < len(students) <= MAX_BOT_FILES:
        raise InputError(f"{file} lists {len(students):,} students, and a roster takes 1 to {MAX_BOT_FILES:,}.")
    if unhidden := sum(not student.alias for student in students):
        note(f"{file} gives no alias to {unhidden} of {len(students)} students, so public/ shows their names.")
    return list(students)


def _student(cells: dict[str, str], place: str) -> Student:
    student = Student(**cells)
    for column, is_given in (("match", words_of(student.match)), ("name", student.name)):
        if not is_given:
            raise InputError(f"{place}: this row has no {column}. Fill it in, or delete the row.")
    if _SCIENTIFIC_NUMBER.fullmatch(student.match):
        digits, exponent = re.sub("[.,]", "", student.match).upper().split("E")
        if len(digits) != int(exponent) + 1:
            raise InputError(f"{place}: a spreadsheet may have rounded {student.match}. Format that column as text.")
        return Student(digits, student.name, student.alias)
    if number := _FORMATTED_NUMBER.fullmatch(student.match):
        return Student(re.sub(r"\D", "", number[1]), student.name, student.alias)
    return student


def _rows(text: str, file: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the heading, with its line."""
    separator, ((line, heading), *rows) = _table(text, file)
    columns = _columns(list(map(normalise, heading)), f"{file}:{line}")
    for line, row in rows:
        cells = {name: "".join(row[index : index + 1]).strip() for name, index in columns.items()}
        if "".join(row[len(heading) :]).strip():
            raise InputError(f"{file}:{line}: this row has too many cells. Put a cell with {separator!r} in quotes.")
        if any("\n" in cell for cell in cells.values()):
            raise InputError(f"{file}:{line}: a cell runs over several lines. Is a quote left open?")
        if any(cells.values()) and row != heading:
            yield line, {name: unicodedata.normalize("NFC", " ".join(cell.split())) for name, cell in cells.items()}


def _table(text: str, file: str) -> tuple[str, list[tuple[int, list[str]]]]:
    """The separator by which it has a heading, and the rows from that on, each with its line."""
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, row) for row in reader]
        except csv.Error as error:
            raise InputError(f"{file}:{reader.line_num}: {error}.") from None
        for place, (_, row) in enumerate(rows):
            if {"match", "name"} <= set(map(normalise, row)):
                return separator, rows[place:]
    raise InputError(f"{file} needs a row of headings with the columns match and name, and alias if you wish.")


def _columns(heading: list[str], place: str) -> dict[str, int]:
    if twice := [name for name in _COLUMNS if heading.count(name) > 1]:
        raise InputError(f"{place}: there are two columns called {twice[0]}. Keep one.")
    # To pass over a misspelt one would publish the names that it was to hide.
    if "alias" not in heading and (near := difflib.get_close_matches("alias", heading, 1, 0.75)):
        raise InputError(f"{place}: there is a column {shown(near[0])}. Did you mean 'alias'?")
    return {name: heading.index(name) for name in _COLUMNS if name in heading}
