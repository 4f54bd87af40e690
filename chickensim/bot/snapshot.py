"""A view that stays as it is while play goes on."""

from chickensim.bot.sequences import moves_of
from chickensim.bot.view import View, asked_view_of, offer_hand, offer_moves
from chickensim.engine.table import OVER, Table
from chickensim.tiles import Move, tile_set


def snapshot_of(table: Table, seat: int, moves: tuple[Move, ...] | None = None) -> View:
    """A seat's view of its own copy of the table. A caller that has the seat's `moves` at hand saves listing them."""
    view = asked_view_of(Table.from_buffer_copy(table), seat)
    if moves is None:
        moves = () if table.step == OVER else moves_of(table, seat)
    offer_hand(view, tile_set(table.hands[seat]))
    offer_moves(view, moves)
    return view
