"""`max(view.moves, key=...)` with a key that reads nothing but the move.

Such a key orders the moves alike in every position. So they are ranked once for each set of rules, and the best of a
few is found with no loop over them, whose end the CPU could not foresee.
"""

import ast
from collections.abc import Callable
from typing import Annotated, Any

from chickensim.bot.sequences import Moves
from chickensim.compiler.runtime.keys import exceeds
from chickensim.core.bits import WORD_BITS, count_bits, drop_lowest, lowest_bit, pick, rarely
from chickensim.core.memory import lasting
from chickensim.core.numbering import DOUBLES_FROM, NO_TILE, ONLY, TILES
from chickensim.core.structs import Long, Struct, layout, masks
from chickensim.core.values import build, inlined
from chickensim.engine.codes import RuleCodes
from chickensim.tiles import Move

_MOST_DIGITS = (2 * TILES).bit_length()
_DIGITS_FOR_ONE_WORD = (2 * WORD_BITS - 1).bit_length()

# Nothing here can raise, draw at random or read a variable.
_HARMLESS = (
    ast.Attribute, ast.Constant, ast.Tuple, ast.IfExp, ast.Compare, ast.cmpop, ast.BoolOp, ast.boolop, ast.UnaryOp,
    ast.unaryop, ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Load,
)  # fmt: skip


@layout
class Ranking(Struct):
    """By binary digit, the tiles whose move has that digit set in its rank: covering the low number, and the high."""

    rules_number: Long
    sides: Annotated[list[int], masks(2 * _MOST_DIGITS)]


def reads_only_the_move(key: ast.Lambda) -> bool:
    names = [arg.arg for arg in key.args.args]
    parts = ast.walk(key.body)
    return len(names) == 1 and all(isinstance(part, _HARMLESS) or getattr(part, "id", "") in names for part in parts)


def favourite(moves: Moves, key: Callable[[Move], Any], is_max: bool) -> Move:
    ranking = lasting(Ranking, moves._rules, key)
    if rarely(ranking.rules_number != moves._rules.number):
        _rank(ranking, moves._rules, key, is_max)
    return _best(ranking, moves)


@inlined
def _best(ranking: Ranking, moves: Moves) -> Move:
    """Digit by digit from the top, keep the moves that have it set, if any do."""
    low, high = moves._low, moves._high
    # The compiler knows how wide a mask is, and so can unroll the loop.
    digits = _DIGITS_FOR_ONE_WORD if count_bits(low | ~low) == WORD_BITS else _MOST_DIGITS
    for digit in range(digits - 1, -1, -1):
        better_low, better_high = low & ranking.sides[2 * digit], high & ranking.sides[2 * digit + 1]
        low, high = pick(better_low | better_high, (better_low, better_high), (low, high))
    best = build(Moves, high, low, moves._rules)
    if not best:
        raise ValueError("there is no move to choose from")
    return best._first()


def _rank(ranking: Ranking, rules: RuleCodes, key: Callable[[Move], Any], is_max: bool) -> None:
    """A move's rank is the number of moves that it beats."""
    ranking.rules_number = rules.number
    for place in range(2 * _MOST_DIGITS):
        ranking.sides[place] = ONLY[NO_TILE]
    every_move: Any = build(Moves, rules.whole_set & ~DOUBLES_FROM[0], rules.whole_set, rules)
    for move in every_move:
        rank = 0
        for other in every_move:
            rank += exceeds(key(move), key(other)) if is_max else exceeds(key(other), key(move))
        side = move.covers != move.tile.low
        while rank:
            ranking.sides[2 * lowest_bit(rank) + side] |= ONLY[move.tile._index]
            rank = drop_lowest(rank)
