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
        return still_out(number) and len(view.hand.showing(number)) == 1

    def count(move: Move) -> int:
        total = move.points
        if doubles and move.tile.is_double:
            total += 10
        if guards:
            total -= 10 * is_last_guard(move.covers) + 10 * is_last_guard(move.leaves)
        if shutting and still_out(move.covers) and view.ends(move.covers) == 1 and not view.toes_left:
            total += 15 if view.players == 2 else 5
        if blanks and view.rules.double_blank > 0 and Tile(0, 0) not in view.played:
            fewer_blanks = (move.covers == 0) - (move.leaves == 0)
            total += 10 * fewer_blanks if still_out(0) else -10 * fewer_blanks
        return total

    return max(view.moves, key=count)
