"""The table for a command that plays one move at a time. A supervisor can see it, and so tell where a bot hung."""

import ctypes

from chickensim.engine.codes import encode_rules
from chickensim.engine.table import Table, new_table
from chickensim.roster.roster import Roster
from chickensim.workers import heartbeat


def supervised_table(roster: Roster, saved: bytes = b"") -> Table:
    """The table that a supervisor looks at: a copy of `saved`, or else empty, with the entrants seated in turn."""
    batch = heartbeat.current.batch
    batch.asked = 0
    table = batch.tables[0]
    content = (saved or bytes(new_table(roster.rules))).ljust(ctypes.sizeof(Table), b"\0")
    ctypes.memmove(ctypes.addressof(table), content, len(content))
    table.rules = encode_rules(roster.rules)
    if not saved:
        for seat in range(roster.rules.players):
            table.entrants[seat] = seat % len(roster.entrants)
    return table
