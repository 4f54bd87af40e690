"""What compiled code keeps for each seat at each table, laid out so that Python can read it too."""

import ctypes
import weakref

import numpy as np

from chickensim.compiler import linker
from chickensim.core.structs import Long, Struct, layout
from chickensim.engine.table import SEATS, Table, bytes_in_use

# A seat's states. A negative one is the code of a hand-back, after which the rest of the game is Python's.
UNUSED, READY, RUNNING = range(3)


@layout
class SeatMemory(Struct):
    state: Long
    game_key: Long
    game: Long
    rounds_heard: Long
    # Three blocks from `malloc`. The first holds the image: the objects from the top of the file that can change.
    image: Long
    heap: Long  # the objects that were made in play
    heap_size: Long
    log: Long  # each question of this game, as the answer in one word and then the used part of the table
    log_size: Long
    log_room: Long
    last_entry: Long  # its offset in the log


@layout
class Memories(Struct):
    """What the first word of a bot's parameters points to."""

    lanes: Long
    seats: Long  # the address of a SeatMemory for each seat of each lane


ANSWER_BYTES = 8


class SeatMemories:
    """Python's side of one player's `Memories`."""

    def __init__(self, lanes: int) -> None:
        # The system provides these pages only as they are touched.
        self._rows = np.zeros((lanes, SEATS), SeatMemory)
        self._struct = Memories(lanes, self._rows.ctypes.data)
        self.address = ctypes.addressof(self._struct)
        # A thread may still be playing when the interpreter exits.
        weakref.finalize(self, _free, self._rows).atexit = False

    def forget(self) -> None:
        self._rows["state"] = UNUSED

    def leave_to_python(self, table: Table, code: int) -> None:
        """Have compiled code give this negative code for each of this seat's questions, until the game ends."""
        memory = self._at(table.lane, table.seat)
        if not is_for(memory, table):
            memory.game_key, memory.game, memory.log_size, memory.state = table.game_key, table.game, 0, READY
        if memory.state >= 0:
            memory.state = code

    def log_of(self, table: Table, start: int = 0) -> list[tuple[bytes, int]]:
        """The questions that compiled code has had from the seat to move in this game, each with its answer.

        The first few are left out if `start` gives the size of their tables and answers together.
        """
        memory = self._at(table.lane, table.seat)
        return _entries(memory, start) if is_for(memory, table) else []

    def logs_in_use(self) -> list[list[tuple[bytes, int]]]:
        """The log of each seat that compiled code still plays."""
        return [_entries(self._at(*place), 0) for place in np.argwhere(self._rows["state"] == READY).tolist()]

    def _at(self, lane: int, seat: int) -> SeatMemory:
        return SeatMemory.from_buffer(self._rows, (lane * SEATS + seat) * ctypes.sizeof(SeatMemory))  # type: ignore[arg-type]


def is_for(memory: SeatMemory, table: Table) -> bool:
    """Whether a memory is that of the game at this table, and not of an earlier one."""
    return (memory.state != UNUSED) & (memory.game_key == table.game_key) & (memory.game == table.game)


def _entries(memory: SeatMemory, start: int) -> list[tuple[bytes, int]]:
    entries, address = [], memory.log + start
    while address < memory.log + memory.log_size:
        question = ctypes.string_at(address + ANSWER_BYTES, bytes_in_use(Table.from_address(address + ANSWER_BYTES)))
        entries.append((question, ctypes.c_int64.from_address(address).value))
        address += ANSWER_BYTES + len(question)
    return entries


def _free(rows: np.ndarray) -> None:
    for name in ("image", "heap", "log"):
        for address in rows[name][rows[name] != 0].tolist():
            linker.free(address)
