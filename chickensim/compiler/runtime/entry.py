"""Where compiled code starts: `answer` for a bot, and `describe` for a function that gives a learner its features."""

from typing import Any

import numpy as np

from chickensim.bot.draws import asked_table
from chickensim.bot.view import view_of
from chickensim.bot.world import world_of
from chickensim.compiler.runtime.primitives import (
    Method,
    at_compile_time,
    buffer_at,
    cell_for,
    copy_elements,
    hand_back,
    has_own_field,
    offset_buffer,
    remembers,
    the_address,
    the_bot,
    the_parameters,
)
from chickensim.compiler.runtime.remembering import address_of_memory, answer_from_memory
from chickensim.compiler.seat_memory import SeatMemory, is_for
from chickensim.core.bits import rarely
from chickensim.core.memory import struct_at
from chickensim.core.numbering import NO_TILE, ONLY
from chickensim.engine.descriptions import Descriptions
from chickensim.engine.table import OVER, Table
from chickensim.tiles import Move


def answer() -> int:
    """The code of the bot's move, or 0 once it has been shown a round that is over."""
    table = asked_table()
    if remembers():
        return answer_from_memory(table, _respond)
    # This code changes nothing, but Python may have done so in a move that was handed back.
    if rarely(the_address() != 0):
        memory = struct_at(SeatMemory, address_of_memory(table))
        if is_for(memory, table):
            return memory.state
    return choose(table)


def choose(table: Table) -> int:
    bot, view = the_bot(), view_of(table, table.seat)
    move = _instance().choose(view) if isinstance(bot, type) else bot(view, **the_parameters())
    if isinstance(move, Move):
        return move._key
    hand_back("it returns something other than a move")


def _respond(table: Table) -> int:
    if table.step != OVER:
        return choose(table)
    if hasattr(instance := _instance(), "round_over"):
        table.fit_low = table.fit_high = ONLY[NO_TILE]
        instance.round_over(view_of(table, table.seat))
    return 0


def _instance() -> Any:
    """Mostly, Python has made one for all seats to start from. A class is here if each has to make its own."""
    bot = the_bot()
    if not isinstance(bot, type):
        return bot._receiver if isinstance(bot, Method) else None  # type: ignore[attr-defined]
    cell = cell_for(bot)
    if not has_own_field(cell, "content"):
        cell.content = bot(**the_parameters())
    return cell.content


def describe() -> int:
    """Append the arrays that the function returns to the outputs. `players.describer` is the other side of this."""
    if remembers():
        hand_back("it changes a value that lasts from call to call")
    descriptions = struct_at(Descriptions, the_address())
    arrays = the_bot()(world_of(asked_table()), **the_parameters())
    if len(arrays) != descriptions.output_count:
        hand_back("it does not return an array for each output")
    # A loop over the tuple itself is unrolled, so each array keeps its own type.
    place = 0
    for array in arrays:
        _write(descriptions.outputs[place], array.ravel())
        place += 1  # noqa: SIM113
    return 0


def _write(output: Any, numbers: Any) -> None:
    cls = numbers._kind.cls
    output.written = output.used + numbers.size
    if output.dtype_number != _dtype_number(cls) or output.written > output.size:
        hand_back("an array does not fit its output")
    copy_elements(offset_buffer(buffer_at(output.address, cls), output.used), numbers._data, numbers.size)


@at_compile_time
def _dtype_number(cls: type) -> int:
    return np.dtype(cls).num
