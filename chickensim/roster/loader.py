"""Runs a bot's file. It and its siblings become private modules, so no name can clash with another bot's."""

import builtins
import contextlib
import functools
import importlib
import importlib.machinery
import importlib.util
import itertools
import linecache
import operator
import os
import pickle
import random
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any

import numpy as np

from chickensim.errors import InputError
from chickensim.roster.files_read import files_read
from chickensim.roster.source import BotSource, changed_files, parse_source, read_source

PRIVATE_PREFIX = "_chickensim_bot"

_SHIPPED = "chickensim.bots"
_NEVER_SIBLINGS = {*sys.stdlib_module_names, "chickensim", "numpy"}

_counter = itertools.count()
_importers: dict[str, "_Importer"] = {}


@dataclass
class LoadedBot:
    choose: Callable[..., Any]
    description: str
    namespaces: list[dict[str, Any]]  # the globals of its modules
    sources: set[str]  # the file names that its code objects carry
    files: dict[str, bytes]


def load(bundle: BotSource) -> LoadedBot:
    """Whatever the bot's own code raises passes through."""
    # So that even what a file draws at random as it is imported is the same in every process.
    random.seed(0)
    np.random.seed(0)
    if bundle.pickled:
        return _load_function(bundle)
    if not bundle.files or (not bundle.reads_while_playing and not changed_files(bundle)):
        try:
            # Also undoes a bot's own change of folder, which would mislead the next.
            with contextlib.chdir(bundle.working_folder if Path(bundle.working_folder).is_dir() else "."):
                loaded = _load_files(bundle, Path)
        except Exception:
            # It loaded before, so what surrounds its files must have changed.
            if not bundle.files:
                raise
        else:
            if not bundle.files or loaded.files.items() <= bundle.files.items():
                return loaded
    return _load_from_copy(bundle)


@functools.cache
def _copies() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="chickensim-bots-")


def _load_from_copy(bundle: BotSource) -> LoadedBot:
    """Rebuild the files in a scratch folder, in the same places relative to each other and to the working folder."""
    root = Path(_copies().name).resolve() / bundle.digest[:16]

    def copy_of(path: str) -> Path:
        parts = PureWindowsPath(path).parts if PureWindowsPath(path).drive else Path(path).parts
        return root.joinpath(*(part for part in parts[1:] if part != ".."))

    for path, content in bundle.files.items():
        copy_of(path).parent.mkdir(parents=True, exist_ok=True)
        copy_of(path).write_bytes(content)
    copy_of(bundle.working_folder).mkdir(parents=True, exist_ok=True)
    if bundle.reads_while_playing:
        for folder in {bundle.working_folder, *(str(Path(path).parent) for path in bundle.files)}:
            _link_the_rest(Path(folder), copy_of(folder))
    with contextlib.chdir(copy_of(bundle.working_folder)):
        loaded = _load_files(bundle, copy_of)
    for path, content in loaded.files.items():
        if not Path(path).is_relative_to(root) and bundle.files.get(path) != content:
            raise InputError(
                f"{bundle.shown} reads {path} by its full path, and that file has changed since the run began."
            )
    if bundle.reads_while_playing:
        loaded.choose = _in_folder(loaded.choose, copy_of(bundle.working_folder))
    return loaded


def _link_the_rest(original: Path, copy: Path) -> None:
    """A bot that reads as it plays may come to want a file that it had not yet asked for when it was saved."""
    with contextlib.suppress(OSError):
        for entry in original.iterdir():
            if not os.path.lexists(copy / entry.name):
                (copy / entry.name).symlink_to(entry)


def _in_folder(choose: Callable[..., Any], folder: Path) -> Callable[..., Any]:
    @functools.wraps(choose)
    def choose_there(*args: Any, **kwargs: Any) -> Any:
        with contextlib.chdir(folder):
            return choose(*args, **kwargs)

    return choose_there


def _load_files(bundle: BotSource, place_of: Callable[[str], Path]) -> LoadedBot:
    main = place_of(bundle.path)
    importer = _Importer(main.parent, place_of(bundle.shipped_folder), bundle)
    with files_read([main.parent, importer.shipped]) as paths:
        module = importer.import_main(main)
    _forget_modules_from(paths)
    choose = getattr(module, "choose", None)
    if not callable(choose):
        raise InputError(f"{bundle.shown} has no function `choose`. A bot defines choose(view), which returns a move.")
    files = {str(path): path.read_bytes() for path in paths} | importer.files
    return LoadedBot(
        choose, _first_line(module.__doc__ or choose.__doc__), importer.namespaces, importer.sources, files
    )


def _forget_modules_from(paths: Iterable[Path]) -> None:
    """A user's module that was reached through `sys.path` must be read, and so noticed, by the next bot too."""
    files = {str(path) for path in paths}
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        # Not a package, which may be a library under development that cannot be imported twice.
        if file and not name.startswith(PRIVATE_PREFIX) and not module.__package__ and os.path.abspath(file) in files:  # noqa: PTH100
            del sys.modules[name]


def _load_function(bundle: BotSource) -> LoadedBot:
    for name, source in bundle.files.items():
        _remember_source(name, source.decode())
    choose = pickle.loads(bundle.pickled)
    namespaces = [choose.__globals__] if hasattr(choose, "__globals__") else []
    description = _first_line(choose.__doc__) if namespaces else ""
    return LoadedBot(choose, description, namespaces, set(bundle.files), dict(bundle.files))


def _first_line(docstring: object) -> str:
    return docstring.strip().partition("\n")[0].strip() if isinstance(docstring, str) else ""


def _remember_source(name: str, text: str) -> None:
    """Tracebacks and the compiler then read the text that ran, even if the file has changed."""
    linecache.cache[name] = (len(text), None, [f"{line}\n" for line in text.split("\n")], name)


def _left_to_right_sum(iterable: Iterable[Any], /, start: Any = 0) -> Any:
    return functools.reduce(operator.add, iterable, start)


_left_to_right_sum.__dict__["builtin"] = sum


class _Importer:
    """Serves one bot's imports: of its siblings, and of shipped bots, whose files are then kept with it too."""

    def __init__(self, folder: Path, shipped: Path, bundle: BotSource) -> None:
        self.folder, self.shipped, self.source = folder, shipped, bundle
        self.namespaces: list[dict[str, Any]] = []
        self.sources: set[str] = set()
        self.files: dict[str, bytes] = {}
        self.builtins = {**vars(builtins), "__import__": self._import}
        if sys.version_info >= (3, 12):
            # Python's own sum compensates for rounding from 3.12 on. Compiled code, and a seed's figures, do not.
            self.builtins["sum"] = _left_to_right_sum
        self.package, self.shipped_package = self._new_package(folder), self._new_package(shipped)
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)

    def _new_package(self, folder: Path) -> str:
        package = ModuleType(f"{PRIVATE_PREFIX}{next(_counter)}")
        package.__path__ = [str(folder)]
        sys.modules[package.__name__] = package
        _importers[package.__name__] = self
        sys.path_importer_cache.pop(str(folder), None)
        return package.__name__

    def import_main(self, path: Path) -> ModuleType:
        module = ModuleType(f"{self.package}.{path.stem.replace('.', '_')}")
        module.__file__, module.__package__ = str(path), self.package
        sys.modules[module.__name__] = module
        self.exec_module(module)
        return module

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # Always from source: a .pyc goes by the file's time, and can miss a quick edit.
        path = Path(str(module.__file__))
        shown = self._shown(path)
        source = read_source(path, shown)
        self.files[str(path)] = path.read_bytes()
        code = compile(parse_source(source, shown), shown, "exec", dont_inherit=True)
        _remember_source(shown, importlib.util.decode_source(source))
        self.sources.add(shown)
        self.namespaces.append(vars(module))
        vars(module)["__builtins__"] = self.builtins
        exec(code, vars(module))

    def _shown(self, path: Path) -> str:
        """The same whether the file is the original or a copy."""
        if path == self.folder / Path(self.source.path).name:
            return self.source.shown
        if path.is_relative_to(self.folder):
            return str(Path(self.source.shown).parent / path.relative_to(self.folder))
        if path.is_relative_to(self.shipped):
            return str(Path(self.source.shipped_folder) / path.relative_to(self.shipped))
        return str(path)

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top = name.partition(".")[0]
        if level == 0 and fromlist and f"{name}.".startswith(f"{_SHIPPED}."):
            return builtins.__import__(self.shipped_package + name.removeprefix(_SHIPPED), fromlist=fromlist)
        if level == 0 and top not in _NEVER_SIBLINGS and self._is_sibling(top, globals or {}):
            module = builtins.__import__(f"{self.package}.{name}", fromlist=fromlist)
            return module if fromlist else sys.modules[f"{self.package}.{top}"]
        return builtins.__import__(name, globals, locals, fromlist, level)

    def _is_sibling(self, name: str, importing: dict[str, Any]) -> bool:
        file, folder = self.folder / f"{name}.py", self.folder / name
        if file.is_file():
            return str(file) != importing.get("__file__")
        return (folder / "__init__.py").is_file() or (folder.is_dir() and importlib.util.find_spec(name) is None)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        importer = _importers.get(name.partition(".")[0])
        spec = importer and importlib.machinery.PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            spec.loader = importer  # type: ignore[assignment]
        return spec
