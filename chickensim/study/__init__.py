"""Studies: a grid of tournaments that a TOML file describes, and the table, charts and page that come of it."""

from chickensim.study.conducting import experiment

__all__ = ["experiment"]
