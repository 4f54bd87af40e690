"""How features get from compiled code to NumPy: a native function appends them to sheets, for each waiting table."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.table import Table
from chickensim.rl.encoding import native_entry, pointer_to
from chickensim.rl.lanes import Lanes

_MOST_SHEETS = 6
_QUESTION_PARTS = 3
# A function stops for its sheets to be emptied once one holds _FULL cells. One position must fit in the rest.
_FULL, _ROOM = 2**20, 2**22


@layout
class Sheet(Struct):
    cells: Annotated[list[int], ctypes.POINTER(ctypes.c_int32)]  # whole numbers, or the bits of float32s
    used: Long


@layout
class Sheets(Struct):
    count: Int
    done: Int
    most_numbers: Int  # in any table's set
    waiting: Annotated[list[int], ctypes.POINTER(ctypes.c_int32)]
    questions: Annotated[list[int], ctypes.POINTER(ctypes.c_int32)]
    tables: Annotated[list[Table], ctypes.POINTER(Table)]
    each: Annotated[list[Sheet], Sheet * _MOST_SHEETS]


def has_next(sheets: Sheets) -> bool:
    for index in range(_MOST_SHEETS):
        if sheets.each[index].used >= _FULL:
            return False
    return sheets.done < sheets.count


def next_table(sheets: Sheets) -> Table:
    sheets.done += 1
    return sheets.tables[sheets.waiting[sheets.done - 1]]


def question(sheets: Sheets, part: int) -> int:
    """One of the numbers that were given for the table that `next_table` gave last."""
    return sheets.questions[(sheets.done - 1) * _QUESTION_PARTS + part]


def append_whole(sheet: Sheet, number: int) -> None:
    sheet.cells[sheet.used] = number
    sheet.used += 1


def append_row(sheet: Sheet, row: np.ndarray) -> None:
    cells, start, bits = sheet.cells, sheet.used, row.view(np.int32)
    for column in range(len(bits)):
        cells[start + column] = bits[column]
    sheet.used = start + len(bits)


def append_rows(sheet: Sheet, rows: np.ndarray) -> None:
    for row in range(len(rows)):
        append_row(sheet, rows[row])


class Describer:
    """Runs a function that fills `Sheets`. A shape is that of a sheet's rows of floats, or None for whole numbers."""

    def __init__(self, entry: Callable[[Sheets], int], lanes: Lanes, shapes: Sequence[tuple[int, ...] | None]) -> None:
        self._native, self._shapes = native_entry(entry, Sheets, lanes.words), shapes
        self._cells = [np.empty(_ROOM, np.int32) for _ in shapes]
        self._waiting = np.zeros(len(lanes.tables), np.int32)
        self._questions = np.zeros((len(lanes.tables), _QUESTION_PARTS), np.int32)
        pointers = map(pointer_to, (self._waiting, self._questions))
        self._sheets: Any = Sheets(0, 0, lanes.most_numbers, *pointers, lanes.tables)
        for sheet, cells in zip(self._sheets.each, self._cells, strict=False):
            sheet.cells = pointer_to(cells)

    def describe(self, waiting: np.ndarray, questions: np.ndarray | int = 0) -> list[np.ndarray]:
        """Each sheet's rows for the tables in these lanes."""
        sheets = self._sheets
        pieces: list[list[np.ndarray]] = []
        self._waiting[: len(waiting)], self._questions[: len(waiting)] = waiting, questions
        sheets.count, sheets.done = len(waiting), 0
        while not pieces or sheets.done < sheets.count:
            self._native(ctypes.addressof(sheets))
            pieces.append([cells[: sheet.used].copy() for sheet, cells in zip(sheets.each, self._cells, strict=False)])
            for sheet in sheets.each:
                sheet.used = 0
        whole = pieces[0] if len(pieces) == 1 else map(np.concatenate, zip(*pieces, strict=True))
        return [
            cells if shape is None else cells.view(np.float32).reshape(-1, *shape)
            for cells, shape in zip(whole, self._shapes, strict=True)
        ]
