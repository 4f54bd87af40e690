"""Studies: a grid of tournaments that a TOML file describes, and the table, charts and page that come of it."""

from chickensim.study.api import experiment

__all__ = ["experiment"]
