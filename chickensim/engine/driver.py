"""The driver: it plays until a seat has a choice, and then goes on with that seat's answer.

`advance` and `answer` are its two steps. `engine.batch` takes them at many tables in one native call. For one table in
plain Python, `rounds` and `choices` are the loop:

>>> from chickensim.engine.moves import move_codes
>>> from chickensim.engine.table import new_table
>>> from chickensim.rules import load_rules
>>> table = new_table(load_rules("double-six"))
>>> for _ in rounds(table, seed=1, deal=0):
...     for seat in choices(table):
...         assert answer(table, move_codes(table, seat)[0])
>>> table.round
7
"""

from collections.abc import Iterator

from chickensim.core.bits import rarely
from chickensim.core.numbering import CODES_PER_TILE
from chickensim.core.values import inlined
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.moves import is_legal_code
from chickensim.engine.score import close_round
from chickensim.engine.table import OVER, UNDER_WAY, Table
from chickensim.engine.turn import play, take_turn


@inlined
def advance(table: Table) -> None:
    """Take every turn that needs no decision, until a seat has a choice or the round is over."""
    while table.step == UNDER_WAY:
        take_turn(table)


def answer(table: Table, code: int) -> bool:
    """Make the move with this `move_code` for the seat that has a choice. False, with nothing changed, if illegal."""
    if rarely(not is_legal_code(table, code)):
        return False
    play(table, code // CODES_PER_TILE, code % CODES_PER_TILE)
    return True


def choices(table: Table) -> Iterator[int]:
    """The seat to move, at each choice until the round is over. The caller answers each."""
    advance(table)
    while table.step != OVER:
        yield table.seat
        advance(table)


def rounds(table: Table, seed: int, deal: int, first: int = 0) -> Iterator[int]:
    """The number of each round of a game, once it is dealt. The caller plays it out before asking for the next."""
    begin_game(table, seed, deal)
    table.round = first
    while True:
        deal_round(table)
        yield table.round
        if not close_round(table):
            return
