"""A tournament and simulation harness for Chicken Foot dominoes.

>>> import chickensim
>>> list(chickensim.tourney(["random_move", "heaviest"], rounds=10_000, seed=7).standings.index)
['heaviest', 'random_move']
"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from chickensim.bot.layers import dense_layer as dense_layer
    from chickensim.bot.layers import quantize as quantize
    from chickensim.bot.sequences import Turn as Turn
    from chickensim.bot.view import View as View
    from chickensim.bot.world import World as World
    from chickensim.coaching.advise import advise as advise
    from chickensim.coaching.coach import coach as coach
    from chickensim.coaching.positions.typed_position import position as position
    from chickensim.coaching.review import review as review
    from chickensim.errors import BotError as BotError
    from chickensim.errors import ChickensimError as ChickensimError
    from chickensim.errors import InputError as InputError
    from chickensim.leagues.api import league as league
    from chickensim.learning.dataset import dataset as dataset
    from chickensim.learning.train import train as train
    from chickensim.rules import Rules as Rules
    from chickensim.server.api import serve as serve
    from chickensim.study import experiment as experiment
    from chickensim.tiles import Move as Move
    from chickensim.tiles import Tile as Tile
    from chickensim.tiles import TileSet as TileSet
    from chickensim.tournament.api import tourney as tourney
    from chickensim.tournament.result import Result as Result
    from chickensim.tournament.resume import load as load
    from chickensim.tournament.resume import resume as resume
    from chickensim.workbench.check import check as check
    from chickensim.workbench.compare import compare as compare
    from chickensim.workbench.new import new as new
    from chickensim.workbench.play import play as play
    from chickensim.workbench.replay import replay as replay
    from chickensim.workbench.tune import tune as tune
    from chickensim.workbench.watch import watch as watch

# The whole public surface. Each name is imported on first use, so that a bot or `--help` loads only what it needs.
_HOMES = {
    "BotError": "errors",
    "ChickensimError": "errors",
    "InputError": "errors",
    "Move": "tiles",
    "Result": "tournament.result",
    "Rules": "rules",
    "Tile": "tiles",
    "TileSet": "tiles",
    "Turn": "bot.sequences",
    "View": "bot.view",
    "World": "bot.world",
    "advise": "coaching.advise",
    "check": "workbench.check",
    "coach": "coaching.coach",
    "compare": "workbench.compare",
    "dataset": "learning.dataset",
    "dense_layer": "bot.layers",
    "experiment": "study",
    "load": "tournament.resume",
    "league": "leagues.api",
    "new": "workbench.new",
    "play": "workbench.play",
    "position": "coaching.positions.typed_position",
    "quantize": "bot.layers",
    "replay": "workbench.replay",
    "resume": "tournament.resume",
    "review": "coaching.review",
    "serve": "server.api",
    "tourney": "tournament.api",
    "train": "learning.train",
    "tune": "workbench.tune",
    "watch": "workbench.watch",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'chickensim' has no attribute '{name}'")
        return getattr(importlib.import_module(f"chickensim.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
