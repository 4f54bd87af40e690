"""Makes evidence of the tiles that a bot supposes other seats to hold.

A seat can hold a tile exactly when it could lay that tile now. So the supposed tiles are laid on a copy of the table,
in turns that want no number, and the sampler deals the rest of each hand from that history as from any other.
"""

from chickensim.core.bits import drop_lowest, lowest_bit
from chickensim.core.numbering import NO_TILE, ONLY
from chickensim.engine.moves import showing_any
from chickensim.engine.table import Table


def lay_supposed(table: Table, viewer: int, supposed: list[int]) -> None:
    """`supposed` holds a mask of tiles for each seat. Only the sizes of the table's other hands matter."""
    if table.drew and viewer != table.seat:
        # Only the last tile that this seat drew can fit. Unless that one is supposed, it goes back to the yard.
        fitting = supposed[table.seat] & showing_any(table.rules, table.wanted)
        drawn = lowest_bit(fitting) if fitting else NO_TILE
        _add_turn(table, table.seat, drawn, table.wanted, table.drew - (not fitting))
        table.yard_size += not fitting
        table.drew = 0
    # The tiles that fewest slots allow go first, or most of the sampler's attempts would leave no slot for them.
    for turn in range(table.turn_count - 1, -1, -1):
        entry = table.history[turn]
        if entry.drew or entry.tile == NO_TILE:
            _lay(table, entry.seat, supposed[entry.seat] & showing_any(table.rules, entry.wanted))
    for seat in range(table.rules.players):
        _lay(table, seat, supposed[seat])


def restore_supposed(target: Table, laid: Table, first_turn: int) -> None:
    """Put back the tiles that were laid from that turn on. One that was just drawn is left to be drawn again."""
    for turn in range(first_turn, laid.turn_count):
        entry = laid.history[turn]
        if entry.drew and entry.tile != NO_TILE:
            target.yard[target.yard_size] = entry.tile
            target.yard_size += 1
        else:
            target.hands[entry.seat] |= ONLY[entry.tile]


def _lay(table: Table, seat: int, tiles: int) -> None:
    while left := tiles & ~table.played:
        _add_turn(table, seat, lowest_bit(left), 0, 0)


def _add_turn(table: Table, seat: int, tile: int, wanted: int, drew: int) -> None:
    if not table.hands[seat]:
        raise ValueError("the seat to move has just drawn a tile that fits, and the supposed hand has none")
    entry = table.history[table.turn_count]
    entry.seat, entry.tile, entry.wanted, entry.drew = seat, tile, wanted, drew
    table.turn_count += 1
    table.hands[seat] = drop_lowest(table.hands[seat])
    table.played |= ONLY[tile]
