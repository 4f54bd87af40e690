"""How a bot that remembers is asked: with the memory that this seat has in this game, and a log of its questions.

Python reads the log to catch up after a hand-back. Compiled code reads it when a move has to start again in a larger
arena, since that move may have changed the memory already.
"""

import ctypes
from typing import Any

from chickensim.compiler.runtime.collector import HEADER_BYTES, Header, collect, copy_bytes, resized, word_at
from chickensim.compiler.runtime.primitives import (
    allocate,
    c_free,
    context,
    fence,
    hand_back,
    set_context,
    set_parameter_fields,
    the_address,
    the_first_image,
    the_image,
)
from chickensim.compiler.seat_memory import ANSWER_BYTES, READY, RUNNING, Memories, SeatMemory, is_for
from chickensim.core.memory import struct_at
from chickensim.engine.table import OVER, SEATS, Table, bytes_in_use, copy_table

_MEMORY_BYTES = ctypes.sizeof(SeatMemory)


def address_of_memory(table: Table) -> int:
    memories = struct_at(Memories, the_address())
    if not 0 <= table.lane < memories.lanes:
        hand_back("it has no memory for this table")
    return memories.seats + (table.lane * SEATS + table.seat) * _MEMORY_BYTES


def answer_from_memory(table: Table, respond: Any) -> int:
    """What `respond(table)` gives, or the code of the hand-back that has left this seat's game to Python."""
    address = address_of_memory(table)
    memory = struct_at(SeatMemory, address)
    if not is_for(memory, table):
        memory.game_key, memory.game, memory.state = table.game_key, table.game, READY
        memory.log_size = memory.rounds_heard = 0
    if memory.state < 0:
        return memory.state
    # When another seat needs Python at the end of a round, every seat is told again.
    if table.step == OVER and memory.rounds_heard > table.round:
        return 0
    set_context("state", address)
    entry = memory.log_size
    if memory.state == RUNNING:
        entry, memory.log_size = 0, memory.last_entry
    memory.state = RUNNING
    _add_to_log(memory, table)
    _load_image(memory, entry == 0)

    code = 0
    while entry < memory.log_size:
        question = struct_at(Table, memory.log + entry + ANSWER_BYTES)
        code = word_at(memory.log + entry).value = _answer(memory, question, table, respond)
        entry += ANSWER_BYTES + bytes_in_use(question)
    copy_bytes(memory.image, the_image(), _image_size())
    if table.step == OVER:
        memory.rounds_heard = table.round + 1
    memory.state = READY
    return code


def _add_to_log(memory: SeatMemory, table: Table) -> None:
    end = memory.log_size + ANSWER_BYTES + bytes_in_use(table)
    if end > memory.log_room:
        memory.log, memory.log_room = resized(memory.log, 2 * end), 2 * end
    copy_table(struct_at(Table, memory.log + memory.log_size + ANSWER_BYTES), table)
    memory.last_entry, memory.log_size = memory.log_size, end


def _image_size() -> int:
    return HEADER_BYTES + struct_at(Header, the_first_image()).size


def _load_image(memory: SeatMemory, is_first: bool) -> None:
    """The code knows the objects in the image by their addresses, so each seat's own are copied in and out."""
    if not is_first:
        copy_bytes(the_image(), memory.image, _image_size())
        return
    c_free(memory.heap)
    memory.heap = memory.heap_size = 0
    memory.image = memory.image or resized(0, _image_size())
    copy_bytes(the_image(), the_first_image(), _image_size())
    set_parameter_fields()


def _answer(memory: SeatMemory, question: Table, table: Table, respond: Any) -> int:
    # The bot is shown a copy of the table, so a view that it keeps stays as it was.
    start, address = context("top"), allocate(bytes_in_use(question))
    shown = struct_at(Table, address)
    copy_table(shown, question)
    set_context("table", address)
    set_context("oldest_written", context("limit"))
    fence()
    code = respond(shown)
    fence()
    table.streams[table.seat].position = shown.streams[table.seat].position
    # Unless a pointer has been stored in something older than this move, the memory leads to nothing new.
    if context("oldest_written") < start:
        collect(memory, the_image(), start, context("top"))
        fence()
    set_context("top", start)
    return code
