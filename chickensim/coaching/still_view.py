"""`StillView`, over which the tips run several times faster as plain Python."""

import functools
from typing import cast

from chickensim.bot.view import View


class StillView:
    """A view that is read only once for each name. It is good until the table changes."""

    def __init__(self, view: View) -> None:
        self._view = view

    def __getattr__(self, name: str) -> object:
        value = getattr(self._view, name)
        return vars(self).setdefault(name, functools.cache(value) if callable(value) else value)


def still(view: View) -> View:
    return cast(View, StillView(view))
