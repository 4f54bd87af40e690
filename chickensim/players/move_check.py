"""Holds a bot's answer against the legal moves. The rule itself is the engine's, in `engine.moves`."""

import reprlib

from chickensim.bot.sequences import moves_by_code
from chickensim.engine.moves import is_legal_code, move_codes
from chickensim.engine.table import Table
from chickensim.faults.fault import Misplay
from chickensim.tiles import Move

NOT_OFFERED = "answered with a move that it was not offered"


def checked_move(answer: object, table: Table) -> Move:
    """What a bot's `choose` returned, if that is a legal move for the seat to move. Raises Misplay."""
    if isinstance(answer, Move) and is_legal_code(table, answer._key):
        return answer
    raise wrong_answer(answer)


def offered_move(code: int, table: Table) -> Move:
    """The legal move for a code from another process, which may be any number at all. Raises Misplay."""
    if code not in move_codes(table, table.seat):
        raise Misplay(NOT_OFFERED)
    return moves_by_code(table.rules)[code]


def wrong_answer(answer: object) -> Misplay:
    """Says what is wrong with an answer that has been refused."""
    if isinstance(answer, Move):
        return Misplay(f"returned the illegal move {answer}, which is not in view.moves")
    if answer is None:
        return Misplay("returned no move (None)")
    return Misplay(f"returned the {type(answer).__name__} {reprlib.repr(answer)}, which is not a move from view.moves")
