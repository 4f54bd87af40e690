"""The files that `train` writes: the bot, and beside it its weights, its learning curve and its checkpoint."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from chickensim.bots._network import FORMAT, Weights
from chickensim.errors import InputError
from chickensim.learning.checkpoint import npz_bytes, write_file
from chickensim.learning.output_path import output_path
from chickensim.text.escaping import docstring_text

_SOURCE = '''"""A network from `chickensim train`, for {table}."""

from pathlib import Path

from chickensim import Move, View
from chickensim.bots._network import best_move, load_network

NETWORK = load_network(Path(__file__).with_suffix(".npz"))


def choose(view: View) -> Move:
    return best_move(NETWORK, view)
'''


class BotFiles(NamedTuple):
    bot: Path
    weights: Path
    curve: Path
    checkpoint: Path

    @classmethod
    def at(cls, out: object) -> "BotFiles":
        """The files for `--out`."""
        bot = output_path(out, ".py")
        return cls(bot, *map(bot.with_suffix, (".npz", ".svg", ".checkpoint.npz")))

    def refuse_strangers(self) -> None:
        """Raises InputError if one is there that no training may overwrite."""
        if not self.checkpoint.exists() and (taken := [path for path in self if path.exists()]):
            raise InputError(f"{taken[0]} already exists, with no checkpoint to go on from. {self.how_to_start_again}")

    @property
    def how_to_start_again(self) -> str:
        in_the_way = ", ".join(str(path) for path in self if path.exists())
        return f"To start afresh, name another --out, or move all of these away: {in_the_way}"

    def write_bot(self, policy: Weights, table: str) -> None:
        """Write the weights, and the bot too unless it is there, since its owner may have edited it."""
        write_networks(self.weights, {"policy": policy})
        if not self.bot.exists():
            write_file(self.bot, _SOURCE.format(table=docstring_text(table)).encode())


def write_networks(path: Path, networks: dict[str, Weights]) -> None:
    """Write a file of weights, with each network under its name."""
    arrays = {f"{name}/{part}": array for name, weights in networks.items() for part, array in weights.items()}
    write_file(path, npz_bytes({"format": np.array(FORMAT), **arrays}))
