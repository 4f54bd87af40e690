"""From a function of one world to arrays for many tables. These are a learner's features, or the judge's playouts."""

import ctypes
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chickensim.bot.world import world_of
from chickensim.compiler import Compilation, native_function
from chickensim.engine.descriptions import Descriptions, describe_tables
from chickensim.text.progress import note

Features = Callable[..., tuple[np.ndarray, ...]]


def floats(*shape: int) -> np.dtype:
    return np.dtype((np.float32, shape))


def integers(*shape: int) -> np.dtype:
    return np.dtype((np.int32, shape))


class Describer:
    """Calls `features(world, ...)` at some of the tables, and joins the arrays that it returns.

    The function is compiled as a bot is, and plain Python answers for any table that it hands back. Its other
    parameters are whole numbers. Its world is the real table, with the real hands, so it must make a copy before it
    plays a move. It may draw at random only through the view of the seat to move.

    `rows` has a dtype for each of those arrays, such as `floats(16)` for one with 16 columns. The function may
    return any number of rows for a table. `waiting` is the note that is shown while it is compiled.
    """

    def __init__(
        self,
        features: Features,
        tables: Any,
        words: int,
        rows: Sequence[np.dtype],
        waiting: str = "Compiling the features...",
    ) -> None:
        self._features, self._tables = features, tables
        self._lanes = np.arange(len(tables), dtype=np.int32)
        self._describe_tables = native_function(describe_tables, Descriptions, words, lambda: None)
        names, compilation = _compiled(features, words, waiting)
        address = compilation.native.address if compilation.native else 0
        self._job = job = Descriptions(address, lanes=np.ctypeslib.as_ctypes(self._lanes), tables=tables)
        self._address = ctypes.addressof(job)

        # Each table's first word leads compiled code to the outputs, and the function's parameters come after it.
        self._parameters = np.full((len(tables), 1 + len(names)), self._address, np.int64)
        self.arguments = dict(zip(names, self._parameters.T[1:], strict=True))
        job.parameters, job.bytes_per_row = self._parameters.ctypes.data, self._parameters.strides[0]

        # Each starts with one row for each table, and is replaced by a larger one only if that proves too few.
        self.outputs = [np.zeros(len(tables), row) for row in rows]
        job.output_count = len(rows)
        for place in range(len(rows)):
            self._point_at(place)

    def describe(self, lanes: np.ndarray, **arguments: ArrayLike) -> list[np.ndarray]:
        """New arrays with the rows of the tables in these lanes. An argument is a number, or one for each lane."""
        self._lanes[: len(lanes)] = lanes
        for name, column in self.arguments.items():
            column[: len(lanes)] = arguments[name]
        self.fill(len(lanes))
        pairs = zip(self.outputs, self._job.outputs, strict=False)
        return [rows.reshape(-1)[: output.used].reshape(-1, *rows.shape[1:]).copy() for rows, output in pairs]

    def fill(self, count: int) -> None:
        """Overwrite the `outputs` for some first tables, with the `arguments` as they stand. Nothing is copied."""
        job = self._job
        job.count, job.done = count, 0
        while self._describe_tables(self._address):
            # If it only lacked room, it is asked again, since plain Python may take a thousand times as long.
            if not any(self._make_room(place, job.outputs[place].written) for place in range(len(self.outputs))):
                self._describe_in_python(job.done)
                job.done += 1

    def _describe_in_python(self, index: int) -> None:
        """Compiled code hands a table back whole: it has added nothing to the outputs, and has undone its draws."""
        arguments = {name: int(column[index]) for name, column in self.arguments.items()}
        arrays = self._features(world_of(self._tables[self._lanes[index]]), **arguments)
        found, expected = ([str(array.dtype) for array in each] for each in (arrays, self.outputs))
        if found != expected:
            raise TypeError(f"{self._features.__name__} returned arrays of {found}, not of {expected}")
        for place, array in enumerate(arrays):
            output = self._job.outputs[place]
            self._make_room(place, end := output.used + array.size)
            self.outputs[place].reshape(-1)[output.used : end] = array.ravel()
            output.used = end

    def _make_room(self, place: int, size: int) -> bool:
        """Have an output hold so many numbers, and tell whether it had to grow."""
        rows = self.outputs[place]
        if size > rows.size:
            self.outputs[place] = np.resize(rows, (2 * (size // rows[0].size + 1), *rows.shape[1:]))
            self._point_at(place)
        return size > rows.size

    def _point_at(self, place: int) -> None:
        output, rows = self._job.outputs[place], self.outputs[place]
        output.address, output.dtype_number, output.size = rows.ctypes.data, rows.dtype.num, rows.size


@functools.cache
def _compiled(features: Features, words: int, waiting: str) -> tuple[list[str], Compilation]:
    """The names of the function's parameters after the world, and its code."""
    _, *names = inspect.signature(features).parameters
    parameters = dict.fromkeys(names, 0)
    compilation = Compilation(features, parameters, words, lambda: note(waiting), "describe")
    if compilation.obstacle:
        note(f"{features.__name__} runs as plain Python, which is slower: {compilation.obstacle}")
    return names, compilation
