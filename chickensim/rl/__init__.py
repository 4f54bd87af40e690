"""Reinforcement learning: two environments over the engine that tournaments use, and the way from a policy to a bot.

`env` and `vector` need the extra `rl`. The rest is for bots, compiles with them, and needs no extra.
"""

import importlib
from typing import TYPE_CHECKING

# Through their modules, which a type checker can find in an editable install too.
from chickensim.bots import _dense, _observation

if TYPE_CHECKING:
    from chickensim.rl.environment import env
    from chickensim.rl.vector_environment import vector

__all__ = ["action_of", "env", "load_dense", "observe", "run_dense", "vector"]

action_of = _observation.action_of
observe = _observation.observe
load_dense = _dense.load_dense
run_dense = _dense.run_dense

_HOMES = {"env": "environment", "vector": "vector_environment"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'chickensim.rl' has no attribute '{name}'")
        try:
            return getattr(importlib.import_module(f"chickensim.rl.{_HOMES[name]}"), name)
        except ModuleNotFoundError as error:
            if (error.name or "").partition(".")[0] not in ("gymnasium", "pettingzoo"):
                raise
            message = f"rl.{name} needs the extra `rl`: pip install 'chickensim[rl]'"
            raise ModuleNotFoundError(message, name=error.name) from None

    def __dir__() -> list[str]:
        return __all__
