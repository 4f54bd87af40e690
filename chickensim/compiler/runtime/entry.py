"""Where compiled code starts: `answer` for a bot, and `describe` for a function that gives a learner its features."""

from typing import Any

import numpy as np

from chickensim.bot.draws import asked_table
from chickensim.bot.view import view_of
from chickensim.bot.world import world_of
from chickensim.compiler.runtime.primitives import (
    at_compile_time,
    buffer_at,
    copy_elements,
    hand_back,
    offset_buffer,
    the_bot,
    the_parameters,
)
from chickensim.core.memory import struct_at
from chickensim.engine.descriptions import Descriptions
from chickensim.tiles import Move


def answer() -> int:
    """The code of the bot's move."""
    table = asked_table()
    move = the_bot()(view_of(table, table.seat), **the_parameters())
    if isinstance(move, Move):
        return move._key
    hand_back("it returns something other than a move")


def describe() -> int:
    """Append the arrays that the function returns to the outputs. `rl.describer` is the other side of this."""
    _describe(**the_parameters())
    return 0


def _describe(descriptions_address: int, **arguments: int) -> None:
    descriptions = struct_at(Descriptions, descriptions_address)
    arrays = the_bot()(world_of(asked_table()), **arguments)
    if len(arrays) != descriptions.output_count:
        hand_back("it does not return an array for each output")
    # A loop over the tuple itself is unrolled, so each array keeps its own type.
    place = 0
    for array in arrays:
        _write(descriptions.outputs[place], array.ravel())
        place += 1  # noqa: SIM113


def _write(output: Any, numbers: Any) -> None:
    cls = numbers._kind.cls
    output.written = output.used + numbers.size
    if output.dtype_number != _dtype_number(cls) or output.written > output.size:
        hand_back("an array does not fit its output")
    copy_elements(offset_buffer(buffer_at(output.address, cls), output.used), numbers._data, numbers.size)


@at_compile_time
def _dtype_number(cls: type) -> int:
    return np.dtype(cls).num
