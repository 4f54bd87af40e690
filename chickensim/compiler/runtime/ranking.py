"""`max(view.moves, key=...)` with a key that reads nothing but the move.

Such a key orders the moves alike in every position. So they are ranked once for each set of rules, and the best of a
few is found with no loop over them, whose end the CPU could not foresee.
"""

from collections.abc import Callable
from typing import Annotated, Any

from chickensim.bot.sequences import Moves
from chickensim.compiler.runtime.primitives import hand_back
from chickensim.compiler.runtime.sorting import is_plainly_ordered
from chickensim.core.bits import WORD_BITS, count_bits, drop_lowest, lowest_bit, pick, rarely
from chickensim.core.memory import lasting
from chickensim.core.numbering import DOUBLES_FROM, NO_TILE, ONLY, TILES
from chickensim.core.structs import Long, Struct, layout, masks
from chickensim.core.values import build, inlined
from chickensim.engine.codes import RuleCodes
from chickensim.tiles import Move

_MOST_DIGITS = (2 * TILES).bit_length()
_DIGITS_FOR_ONE_WORD = (2 * WORD_BITS - 1).bit_length()


@layout
class Ranking(Struct):
    """By binary digit, the tiles whose move has that digit set in its rank: covering the low number, and the high."""

    rules_number: Long
    sides: Annotated[list[int], masks(2 * _MOST_DIGITS)]


def favourite(moves: Moves, key: Callable[[Move], Any], beats: Callable[[Any, Any], Any]) -> Move:
    ranking = lasting(Ranking, (key, beats))
    if rarely(ranking.rules_number != moves._rules.number):
        _rank(ranking, moves._rules, key, beats)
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
        raise ValueError
    return best._first()


def _rank(ranking: Ranking, rules: RuleCodes, key: Callable[[Move], Any], beats: Callable[[Any, Any], Any]) -> None:
    """A move's rank is the number of moves that it beats."""
    ranking.rules_number = 0
    for index in range(2 * _MOST_DIGITS):
        ranking.sides[index] = ONLY[NO_TILE]
    every_move: Any = build(Moves, rules.whole_set & ~DOUBLES_FROM[0], rules.whole_set, rules)
    for move in every_move:
        if not is_plainly_ordered(key(move)):
            hand_back("a key has no plain order")
        rank = 0
        for other in every_move:
            rank += beats(key(move), key(other))
        side = move.covers != move.tile.low
        while rank:
            ranking.sides[2 * lowest_bit(rank) + side] |= ONLY[move.tile._index]
            rank = drop_lowest(rank)
    ranking.rules_number = rules.number
