"""The driver for a learner's features: it calls one compiled function at each of many tables.

The function comes from the bots' compiler, and is called as a bot is. It appends its arrays to the outputs.
"""

import ctypes
from typing import Annotated

from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.batch import call_bot
from chickensim.engine.table import Table, prefetch_table

MOST_OUTPUTS = 8


@layout
class OutputArray(Struct):
    """A flat NumPy array that is being filled."""

    address: Long
    dtype_number: Long  # NumPy's `dtype.num`
    size: Long
    used: Long
    written: Long  # where the latest table's numbers end. They count as used only if it is not handed back


@layout
class Descriptions(Struct):
    function: Long  # its address, or 0 if it runs as plain Python
    count: Int
    done: Int
    lanes: Annotated[list[int], ctypes.POINTER(ctypes.c_int32)]  # which of the tables are to be described
    tables: Annotated[list[Table], ctypes.POINTER(Table)]
    parameters: Long  # the address of the function's parameters, which has a row for each of those lanes
    bytes_per_row: Long
    output_count: Int
    outputs: Annotated[list[OutputArray], OutputArray * MOST_OUTPUTS]


def describe_tables(descriptions: Descriptions) -> int:
    """How many tables are left. With any, the next one must be described by plain Python."""
    if descriptions.done == 0:
        for place in range(descriptions.output_count):
            descriptions.outputs[place].used = 0
    while descriptions.function and descriptions.done < descriptions.count:
        prefetch_table(descriptions.tables[descriptions.lanes[min(descriptions.done + 1, descriptions.count - 1)]])
        table = descriptions.tables[descriptions.lanes[descriptions.done]]
        parameters = descriptions.parameters + descriptions.done * descriptions.bytes_per_row
        if call_bot(descriptions.function, table, parameters) < 0:
            break
        for place in range(descriptions.output_count):
            descriptions.outputs[place].used = descriptions.outputs[place].written
        descriptions.done += 1
    return descriptions.count - descriptions.done
