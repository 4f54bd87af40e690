"""A bot that is a function in the user's script or notebook, packed for a worker."""

import ast
import builtins
import contextlib
import dataclasses
import functools
import importlib
import inspect
import io
import linecache
import pickle
import reprlib
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from chickensim.errors import InputError
from chickensim.roster.importer import Importer
from chickensim.roster.shipped import SHIPPED_PACKAGE, module_of
from chickensim.roster.source import BotSource, compile_source, parse_source
from chickensim.text.progress import note


class _Unpickler(pickle.Unpickler):
    """A pickle holds the function's own code, and only the names of the shipped modules that it calls.

    This looks those names up in the bot's private copies, and not in the package that is installed.
    """

    def __init__(self, source: BotSource, importer: Importer) -> None:
        super().__init__(io.BytesIO(source.pickled))
        self._importer = importer
        self._kept = {module_of(name) for name in source.shipped if name.endswith(".py")}
        self._builtins = {**vars(builtins), "__import__": importer.import_shipped}
        self._namespaces: list[dict[str, Any]] = []

    def load(self) -> Any:
        function = super().load()
        # cloudpickle has put its own builtins back, and a function's inner functions would be made with those.
        for namespace in self._namespaces:
            namespace["__builtins__"] = self._builtins
        return function

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(self._private(module), name)
        if not (self._kept and module.startswith("cloudpickle.")):
            return found
        # cloudpickle's pickles call these two by name, to import a whole module and to make a function.
        if name == "subimport":
            return self._import_module
        return self._make_function if name == "_make_function" else found

    def _private(self, module: str) -> str:
        return self._importer.private_name(module) if module in self._kept else module

    def _import_module(self, name: str) -> ModuleType:
        is_left_out = name.startswith(SHIPPED_PACKAGE) and name not in self._kept  # as a user's bot in bots/ is
        return (
            importlib.import_module(name) if is_left_out else self._importer.import_shipped(name, fromlist=["__name__"])
        )

    def _make_function(self, code: CodeType, namespace: dict[str, Any], *rest: Any) -> FunctionType:
        """A function takes its builtins as it is made, and an `import` in its body goes through those."""
        namespace["__builtins__"] = self._builtins
        self._namespaces.append(namespace)
        return FunctionType(code, namespace, *rest)


def unpickled(source: BotSource, importer: Importer) -> Any:
    """The function that `with_function` packed. The shipped modules that it calls come from `importer`."""
    return _Unpickler(source, importer).load()


class _CodeGatherer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.codes: dict[str, list[CodeType]] = {}

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, CodeType):
            return super().reducer_override(value)
        self.codes.setdefault(value.co_filename, []).append(value)
        # cloudpickle 3.1.3 hides the file's name, by which the compiler finds the source and a fault its line.
        make, fields = self.dispatch_table[CodeType](value)
        return make, tuple(value.co_filename if field == "<dynamic-code>" else field for field in fields)


def function_within(bot: Callable[..., Any]) -> Callable[..., Any]:
    """The function that a `functools.partial` calls, or else the bot itself."""
    return function_within(bot.func) if isinstance(bot, functools.partial) else bot


def spelled(bot: Callable[..., Any], name: str) -> str:
    """The bot as Python would write it, given the name of its function."""
    if not isinstance(bot, functools.partial):
        return name
    keywords = (f"{key}={reprlib.repr(value)}" for key, value in bot.keywords.items())
    return f"functools.partial({', '.join([spelled(bot.func, name), *map(reprlib.repr, bot.args), *keywords])})"


def with_function(source: BotSource, function: Callable[..., Any]) -> BotSource:
    """The source with the function pickled into it, and the text of its code, which a notebook keeps in no file."""
    module = inspect.getmodule(function_within(function))
    own = [module] if module else []
    try:
        pickled, codes = _pickle(function, [*own, *_modules_beside(module)])
    except Exception:
        try:
            pickled, codes = _pickle(function, own)
        except Exception as error:
            raise InputError(
                f"{source.shown} cannot be sent to a worker: {error}. Put it in a file of its own."
            ) from error
    sources = {file: _source_of(file, codes[file]) for file in codes}
    for file, text in sources.items():
        if text is None:
            note(f"{file} has been edited since it was imported. {source.shown} plays as it was then; reload it.")
    # An empty source keeps a worker from reading the edited one, which the compiler would take for the truth.
    files = {file: (text or "").encode() for file, text in sources.items()}
    return dataclasses.replace(source, pickled=pickled, files=files)


def _pickle(function: Callable[..., Any], modules: Iterable[ModuleType]) -> tuple[bytes, dict[str, list[CodeType]]]:
    """The function pickled, and its code objects by file.

    The modules go by value: their files may have changed since, and another machine does not have them.
    """
    pickled = io.BytesIO()
    gatherer = _CodeGatherer(pickled)
    with contextlib.ExitStack() as registered:
        for module in modules:
            if module.__name__ not in ("__main__", *cloudpickle.list_registry_pickle_by_value()):
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        gatherer.dump(function)
    return pickled.getvalue(), gatherer.codes


def _modules_beside(module: ModuleType | None) -> list[ModuleType]:
    own_file = getattr(module, "__file__", None)
    folders = {Path.cwd(), *([Path(own_file).parent] if own_file else [])}
    modules = [each for each in sys.modules.copy().values() if type(each) is ModuleType]
    files = ((each, str(vars(each).get("__file__"))) for each in modules)
    return [each for each, file in files if file.endswith(".py") and Path(file).parent in folders]


def _source_of(file: str, codes: list[CodeType]) -> str | None:
    """A file's text: empty if it has none, and None if it is no longer the text that this code was made from."""
    for _ in range(2):
        text = "".join(linecache.getlines(file))
        if not text or {_essence(code) for code in codes} <= _essences_in(text, file):
            return text
        # After a reload, it is the cache that is behind.
        linecache.checkcache(file)
    return None


def _essences_in(text: str, file: str) -> set[object]:
    """What each function in the text may compile to: as a whole file or, as in a notebook, statement by statement."""
    try:
        tree = parse_source(text, file)
    except InputError:
        return set()
    codes, flags = [], ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with contextlib.suppress(InputError):
        codes.append(compile_source(text, file, flags))
    for body in ([statement] for statement in tree.body):
        with contextlib.suppress(SyntaxError, RecursionError):
            futures = [each for each in tree.body if getattr(each, "module", "") == "__future__" and each not in body]
            codes.append(compile(ast.Module([*futures, *body], []), file, "exec", flags, dont_inherit=True))
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(map(_essence, codes))


def _essence(code: CodeType) -> object:
    constants = tuple(_essence(each) if isinstance(each, CodeType) else (type(each), each) for each in code.co_consts)
    return code.co_name, code.co_firstlineno, code.co_code, code.co_names, code.co_varnames, constants
