"""Playing in haste: a bot's large tables and the like are searched for changes only now and then, not after each move.

That suits only games that can start again, since a change may be found after other seats have seen it.
"""

import contextlib
from collections.abc import Callable, Sequence
from typing import TypeVar

from chickensim.players.player import Player
from chickensim.players.redo import Slip

T = TypeVar("T")


class Haste:
    """It begins when it is made, inside `playing`. Leaving a `with` ends it.

    That raises Slip if anything has slipped by, in place of any fault, which the change may have caused.
    """

    def __init__(self, players: Sequence[Player]) -> None:
        self._players = players
        for player in players:
            player.hurry()

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        if self.end():
            raise Slip

    def end(self) -> bool:
        """Tells whether anything has slipped by."""
        # Every player is asked, since that also undoes what has slipped.
        return sum(player.slow_down() for player in self._players) > 0


def until_no_slip(play: Callable[[], T]) -> T:
    """Play some games, from their start, as often as it takes. Each slip makes a player watch more closely."""
    while True:
        with contextlib.suppress(Slip):
            return play()
