"""`new`: a bot to start from."""

import os
from pathlib import Path

from chickensim.errors import InputError

TEMPLATE = '''\
"""Shed points, and leave numbers that the hand can follow."""

from chickensim import Move, View

# choose is asked whenever there are two moves or more, and returns one of view.moves.
#
#   move.tile, move.points        the tile, and what it scores if it stays in the hand
#   move.covers, move.leaves      the number that it is played on, and the number that it leaves
#   tile.high, .low, .is_double   a tile prints as 6-4
#   view.hand, .played, .unseen   sets of tiles: len, in, for, &, |, -, .showing(9), .without(tile), .doubles
#   view.wanted, view.ends(9)     the numbers that may be covered now, and how many ends show a 9
#   view.foot, view.toes_left     the double that is still owed tiles, and how many; -1 and 0 in open play
#   view.seat, view.players       with view.hand_size(seat), view.total(seat) and view.yard_size
#   view.history                  this round's turns: turn.seat, .wanted, .drew, .passed, .move
#   view.points(tiles)            what a tile or a set of them scores; view.rules.toes and so on give the rules
#   view.random(), view.choice()  randomness that the seed repeats
#
# Each argument after view is a parameter. Set it after the file's name, as in :loyalty=2, or let `tune` search it.


def choose(view: View, loyalty: float = 0.5) -> Move:
    def worth(move: Move) -> float:
        followers = view.hand.without(move.tile).showing(move.leaves)
        return move.points + loyalty * len(followers)

    return max(view.moves, key=worth)
'''


def new(file: str | os.PathLike[str]) -> Path:
    """Write a short working bot to start from, with comments that list what a bot can see.

    Args:
        file: The Python file to write. A name with no suffix gets `.py`, and missing folders are made.

    Returns:
        The path of the new file.

    Raises:
        InputError: The file exists already, has another suffix than `.py`, or cannot be written.
    """
    name = os.fspath(file)
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    if path.name in ("", "..") or name.endswith(("/", os.sep)) or "\0" in name:
        raise InputError(f"'{name}' is not a file's name. Give one such as mine.py.")
    if path.suffix not in ("", ".py"):
        raise InputError(f"a bot is a Python file, so its name ends in .py, not {path.suffix}.")
    path = path.with_suffix(".py")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"the folder {path.parent} cannot be made: {error.strerror}.") from error
    try:
        with path.open("x", encoding="utf-8") as stream:
            stream.write(TEMPLATE)
    except FileExistsError:
        raise InputError(f"{path} exists already, and is left as it is. Choose another name.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    return path
