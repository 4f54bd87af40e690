"""The judge's bot for two players and an empty yard, where nothing is hidden."""

from chickensim.bot.view import View
from chickensim.bots import tuned
from chickensim.bots.search._endgame import UNSOLVED, solve
from chickensim.tiles import Move


def choose(view: View, exact: bool = False) -> Move:
    place = solve(view, 20_000_000) if exact else UNSOLVED
    if place != UNSOLVED:
        return view.moves[place]
    # With no chance left in the round, every playout would be the same, and one line of play would pass for certainty.
    return view.choice(view.moves) if view.random() < 0.1 else tuned.choose(view)
