"""What a bot can change of the process around it: a library's attributes, and settings such as `np.seterr`."""

import decimal
import itertools
import sys
import warnings
from collections.abc import Callable, Collection
from types import ModuleType
from typing import Any

import numpy as np

from chickensim.bot.sequences import Turn
from chickensim.bot.view import View
from chickensim.bot.world import World
from chickensim.compiler import is_authored
from chickensim.players.memory.parts import Attributes, Part
from chickensim.tiles import Move, Tile, TileSet

_IS_HEAP_TYPE = 1 << 9  # of a class's flags. No other class takes new attributes


class Setting(Part):
    """One of the process's. `is_harmless` tells whether compiled code, which ignores it, plays alike under it."""

    def __init__(
        self, name: str, read: Callable[[], Any], write: Callable[[Any], Any], is_harmless: Callable[[Any], bool]
    ) -> None:
        self.name, self._read, self._write, self.is_harmless = name, read, write, is_harmless
        super().__init__(None)

    def read(self) -> Any:
        return self._read()

    def write(self, content: Any) -> None:
        self._write(content)


class _WarningFilters(Setting):
    """Only those that raise count as a change. Libraries add others as they are imported, and no move shows those."""

    def __init__(self) -> None:
        super().__init__("the filters of warnings", lambda: [*warnings.filters], _set_filters, lambda filters: False)

    def holds(self, content: Any) -> bool:
        now = warnings.filters
        return now == content or _raising(now) == _raising(content)


class Library:
    """The libraries that one bot has imported, as they were before it could touch them."""

    def __init__(self) -> None:
        # Every bot gets hold of these, whatever it imports.
        self._holders = {id(cls): Attributes(cls) for cls in (View, Move, Tile, TileSet, Turn, World)}
        self._imported: set[int] = set()  # those of the holders that the bot has named itself
        self._holders_given = 0
        self.settings: list[Setting] = [
            Setting("np.seterr", np.geterr, lambda modes: np.seterr(**modes), _only_warns),
            Setting("the recursion limit", sys.getrecursionlimit, sys.setrecursionlimit, lambda limit: limit >= 1000),
            Setting("the context of decimal", _decimal_context, _set_decimal_context, lambda context: True),
            _WarningFilters(),
        ]

    def notice(self, imported: ModuleType | type) -> bool:
        """The bot is about to get hold of this, and so of the modules and classes in it. Tells whether it is new."""
        if id(imported) in self._imported:
            return False
        self._imported.add(id(imported))
        for holder in [imported, *vars(imported).values()]:
            is_class = issubclass(type(holder), type) and holder.__flags__ & _IS_HEAP_TYPE
            if (is_class or type(holder) is ModuleType) and id(holder) not in self._holders and not is_authored(holder):
                self._holders[id(holder)] = Attributes(holder)
        return True

    def undo_import(self, is_named: Callable[[str], bool]) -> dict[Part, Any]:
        """Take back what the bot's import has changed, and give the contents that are to hold while it plays.

        A library changes some of its own attributes too. Only those count that the bot names, or fills with its code.
        """
        patches: list[Part] = [setting for setting in self.settings if not setting.holds(setting.original)]
        for whole in self._holders.values():
            now = whole.read()
            for name in sorted(whole.keys_changed_in(now)):
                is_lazy = "__getattr__" in now and name not in whole.original
                if not isinstance(value := now.get(name), ModuleType) and (
                    is_authored(value) or (is_named(name) and not is_lazy)
                ):
                    patches.append(patch := Attributes(whole.target, [name]))
                    patch.name = f"{whole.target.__name__}.{name}"
                    patch.original = {name: whole.original[name]} if name in whole.original else {}
        contents = {patch: patch.read() for patch in patches}
        for part in patches:
            part.write(part.original)
        return contents

    def new_attributes_among(self, assigned: Collection[str]) -> list[Part]:
        """Those that a bot which assigns these names may change in play, within what it has newly imported."""
        parts: list[Part] = []
        for key, whole in itertools.islice(self._holders.items(), self._holders_given, None):
            if names := [name for name in assigned if key in self._imported or name in whole.original]:
                parts.append(Attributes(whole.target, names))
        self._holders_given = len(self._holders)
        return parts


def _only_warns(modes: dict[str, str]) -> bool:
    return set(modes.values()) <= {"ignore", "warn"}


def _raising(filters: Any) -> list[Any]:
    return [each for each in filters if each[0] == "error"]


def _set_filters(filters: list[Any]) -> None:
    warnings.resetwarnings()
    warnings.filters += filters  # type: ignore[operator]


def _decimal_context() -> tuple[int, str]:
    context = decimal.getcontext()
    return context.prec, context.rounding


def _set_decimal_context(content: tuple[int, str]) -> None:
    decimal.getcontext().prec, decimal.getcontext().rounding = content
