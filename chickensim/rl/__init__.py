"""Chicken Foot as a PettingZoo environment, over the engine that tournaments use. It needs the extra `rl`."""

try:
    import pettingzoo  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("chickensim.rl needs PettingZoo: pip install 'chickensim[rl]'", name=error.name) from None

from chickensim.rl.environment import env

__all__ = ["env"]
