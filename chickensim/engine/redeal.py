"""What looking ahead needs of the engine: going on with a table whose hidden tiles have been rearranged."""

from chickensim.core.numbering import NO_TILE, ONLY
from chickensim.engine.driver import advance
from chickensim.engine.table import OVER, UNDER_WAY, Table, can_draw
from chickensim.engine.turn import can_play, is_stuck


def resume_turn(table: Table) -> bool:
    """Take up the turn under way with new hands, and tell whether the round can go on with them.

    If the seat to move has drawn in this turn, the last tile that it drew must be back on top of the yard.
    """
    table.held = ONLY[NO_TILE]
    for seat in range(table.rules.players):
        table.held |= table.hands[seat]
    table.drew = max(table.drew - 1, 0)
    table.step = UNDER_WAY
    return can_draw(table) or can_play(table) or not is_stuck(table)


def advance_world(table: Table) -> None:
    """`advance`, after which a round that is over offers no moves."""
    advance(table)
    if table.step == OVER:
        table.fit_low = table.fit_high = ONLY[NO_TILE]
