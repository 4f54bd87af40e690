"""Five rules that a person can follow at a table, from the strategy guide in results/README.md.

A double is "still out" when it is neither on the table nor in my hand. Give each move a count, and play the highest:

1. Start with what the tile would score in my hand.
2. Add 10 for a double.
3. Take off 10 for each number on it of which it is my last tile, if that number's double is still out.
4. Add 5 for covering the only end that shows a number whose double is still out. With two players, add 15.
5. If the double blank carries a penalty and is still out, add 10 for covering a blank and take off 10 for leaving
   one. If I hold it, do the opposite.

Each parameter turns one of the last four rules off, to show what it is worth.
"""

from chickensim import Move, Tile, View


def choose(view: View, doubles: bool = True, guards: bool = True, shutting: bool = True, blanks: bool = True) -> Move:
    def still_out(number: int) -> bool:
        return Tile(number, number) in view.unseen

    def is_last_guard(number: int) -> bool:
        return still_out(number) & (len(view.hand.showing(number)) == 1)

    for_shutting = (15 if view.players == 2 else 5) * (view.toes_left == 0)
    for_a_blank = 10 * (view.rules.double_blank > 0) * (still_out(0) - (Tile(0, 0) in view.hand))

    def count(move: Move) -> int:
        return (
            move.points
            + doubles * 10 * move.tile.is_double
            - guards * 10 * (is_last_guard(move.covers) + is_last_guard(move.leaves))
            + shutting * for_shutting * still_out(move.covers) * (view.ends(move.covers) == 1)
            + blanks * for_a_blank * ((move.covers == 0) - (move.leaves == 0))
        )

    return max(view.moves, key=count)
