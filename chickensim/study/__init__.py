"""Studies: a grid of tournaments that a TOML file describes, and the table, charts and page that come of it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chickensim.study.api import experiment as experiment


def __getattr__(name: str) -> Any:
    """`experiment`, imported late so that reading a study file need not wait for pandas and matplotlib."""
    if name != "experiment":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from chickensim.study.api import experiment

    return experiment
