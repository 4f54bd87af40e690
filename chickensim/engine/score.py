"""The end of a round."""

from chickensim.core.bits import count_bits, rarely
from chickensim.core.numbering import HIGH, LOW
from chickensim.core.values import inlined
from chickensim.engine.codes import POINT_DIGITS, USUAL_DIGITS, RuleCodes
from chickensim.engine.table import Table


@inlined
def mask_points(rules: RuleCodes, tiles: int) -> int:
    # Digit by digit rather than tile by tile, since a loop over a hand ends where the CPU cannot foresee.
    points = 0
    for digit in range(USUAL_DIGITS):
        points += count_bits(tiles & rules.point_digits[digit]) << digit
    if rarely(rules.most_points >> USUAL_DIGITS > 0):
        for digit in range(USUAL_DIGITS, POINT_DIGITS):
            points += count_bits(tiles & rules.point_digits[digit]) << digit
    return points


@inlined
def round_score(table: Table, seat: int) -> int:
    """What a seat scores for a round that is over."""
    rules = table.rules
    if rules.out_on_double and seat == table.went_out and _ended_on_double(table):
        return rules.out_on_double
    return mask_points(rules, table.hands[seat])


def close_round(table: Table) -> bool:
    """Add a finished round to the game's totals, and tell whether the game has another."""
    for seat in range(table.rules.players):
        table.totals[seat] += round_score(table, seat)
    table.round += 1
    return table.round < table.rules.round_count


def _ended_on_double(table: Table) -> bool:
    if table.turn_count == 0:
        return True
    tile = table.history[table.turn_count - 1].tile
    return HIGH[tile] == LOW[tile]
