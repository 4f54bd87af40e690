"""Where a compiled bot starts."""

from chickensim.bot.draws import asked_table
from chickensim.bot.view import view_of
from chickensim.compiler.runtime.primitives import hand_back, the_bot, the_parameters
from chickensim.tiles import Move


def answer() -> int:
    """The code of the bot's move."""
    table = asked_table()
    move = the_bot()(view_of(table, table.seat), **the_parameters())
    if isinstance(move, Move):
        return move._key
    hand_back("it returns something other than a move")
