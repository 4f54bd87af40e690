"""The files that `train` writes: the bot, and beside it its weights, its learning curve and its checkpoint."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from chickensim.bots._network import FORMAT, Network
from chickensim.errors import InputError
from chickensim.learning.checkpoint import npz_bytes, write_file
from chickensim.learning.paths import output_path

_SOURCE = '''"""A network that `chickensim train` learned for {table}."""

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
        """The files for `--out`. Raises InputError if one is there that no training has written."""
        bot = output_path(out, ".py")
        files = cls(bot, *map(bot.with_suffix, (".npz", ".svg", ".checkpoint.npz")))
        if not files.checkpoint.exists() and (taken := [path for path in files if path.exists()]):
            raise InputError(f"{taken[0]} already exists, with no checkpoint to go on from. Name another --out.")
        return files

    def write_bot(self, network: Network, table: str) -> None:
        """Write the weights, and the bot too unless it is there, since its owner may have edited it."""
        write_file(self.weights, npz_bytes({"format": np.array(FORMAT), **network._asdict()}))
        if not self.bot.exists():
            write_file(self.bot, _SOURCE.format(table=table).encode())
