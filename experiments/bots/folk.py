"""A casual player with a dial for each piece of folk advice. At its defaults it plays the heaviest tile.

Each dial is the number of points by which the advice makes a move look better. At 30 the advice always wins.
"""

from chickensim import Move, View


def passed_numbers(view: View) -> int:
    """A bit for each number that the next seat has passed on in this round."""
    following = (view.seat + 1) % view.players
    numbers = 0
    for turn in view.history:
        if turn.seat == following and turn.passed:
            for number in turn.wanted:
                numbers |= 1 << number
    return numbers


def choose(
    view: View,
    per_pip: float = 1.0,
    double_blank: float = 50.0,
    lay_doubles: float = 0.0,
    hold_doubles: float = 0.0,
    variety: float = 0.0,
    block: float = 0.0,
    follow: float = 0.0,
) -> Move:
    passed = passed_numbers(view) if block else 0

    def worth(move: Move) -> float:
        rest = view.hand.without(move.tile)
        followers = len(rest.showing(move.leaves))
        if move.tile.pips == 0:
            return double_blank
        numbers_lost = (followers == 0) + (not move.tile.is_double and len(rest.showing(move.covers)) == 0)
        return (
            per_pip * move.tile.pips
            + move.tile.is_double * (lay_doubles - hold_doubles * (followers == 0))
            - variety * numbers_lost
            + block * (passed >> move.leaves & 1)
            + follow * (followers > 0)
        )

    # Ties fall at random, so that a player who ignores the pips does not favour light tiles instead.
    return max(view.moves, key=lambda move: worth(move) + 0.001 * view.random())
