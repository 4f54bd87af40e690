"""Whose code a function or class is: the bot's author's, this package's, or a library's."""

import enum
import functools
import sys
from types import FunctionType, ModuleType

_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_RUNTIME = ("chickensim.compiler.runtime.", "chickensim.compiler.seat_memory.", "chickensim.bot.draws.")
_ENGINE = ("chickensim.tiles.", "chickensim.core.", "chickensim.engine.", "chickensim.bot.")
# The shipped bots, the learners' features and the judge's playouts are compiled with every check, as a user's is.
_AUTHORED = (
    "chickensim.bots.",
    "chickensim.rl.observations.",
    "chickensim.learning.features.",
    "chickensim.coaching.playouts.",
)


class Origin(enum.Enum):
    AUTHOR = enum.auto()
    RUNTIME = enum.auto()  # Python's library, written again for compiled bots
    ENGINE = enum.auto()  # the engine and the view, whose arithmetic needs no checks
    LIBRARY = enum.auto()  # never compiled


def module_of(value: object) -> str:
    """The name of the module that defines a function or class, or else the class of the value."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, FunctionType):
        return value.__globals__.get("__name__") or value.__module__ or "__main__"
    module = getattr(value, "__module__", None) if callable(value) else None
    return module if isinstance(module, str) else type(value).__module__


def origin_of(value: object) -> Origin:
    return _origin_of_module(module_of(value))


def is_authored(value: object) -> bool:
    return origin_of(value) is Origin.AUTHOR


def is_authors_module(name: str) -> bool:
    return _origin_of_module(name) is Origin.AUTHOR


@functools.cache
def _origin_of_module(name: str) -> Origin:
    dotted, package = f"{name}.", name.partition(".")[0]
    if dotted.startswith(_RUNTIME):
        return Origin.RUNTIME
    if dotted.startswith(_ENGINE):
        return Origin.ENGINE
    if dotted.startswith((*_AUTHORED, "_chickensim_bot", "__main__.")):
        return Origin.AUTHOR
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    is_installed = package in ("chickensim", "numpy") or any(folder in file for folder in _PACKAGE_FOLDERS)
    is_installed |= package.startswith("_cython_")  # the class of every function that Cython has compiled
    return Origin.LIBRARY if is_installed or package in sys.stdlib_module_names else Origin.AUTHOR
