"""A bot's own import system. Its file and its siblings become private modules, so no two bots' names can clash."""

import builtins
import contextlib
import functools
import importlib
import importlib.machinery
import importlib.util
import itertools
import linecache
import operator
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from chickensim.bot.randomness import import_randomness, redirect_draws
from chickensim.roster.shipped import SHIPPED_PACKAGE
from chickensim.roster.source import BotSource, compile_source, read_source

Notice = Callable[[ModuleType | type], None]

PRIVATE_PREFIX = "_chickensim_bot"
_NEVER_SIBLINGS = {*sys.stdlib_module_names, "chickensim", "numpy"}
_counter = itertools.count()
_importers: dict[str, "Importer"] = {}


def remember_source(name: str, text: str) -> None:
    """Tracebacks and the compiler then read the text that ran, even if the file has changed."""
    linecache.cache[name] = (len(text), None, [f"{line}\n" for line in text.split("\n")], name)


def _left_to_right_sum(iterable: Iterable[Any], /, start: Any = 0) -> Any:
    return functools.reduce(operator.add, iterable, start)


_left_to_right_sum.__dict__["builtin"] = sum


class Importer:
    """Serves one bot's imports: of its siblings, and of shipped bots, whose files are then kept with it too.

    `notice` is called with each module or class that an import brings, before the bot gets hold of it.
    """

    def __init__(self, folder: Path, shipped: Path, source: BotSource, notice: Notice) -> None:
        self.folder, self.shipped, self.source, self._notice = folder, shipped, source, notice
        self.namespaces: list[dict[str, Any]] = []
        self._is_late = False  # whether an import now comes from a function, in play or while it is compiled
        self.sources: dict[str, str] = {}
        self.files: dict[str, bytes] = {}
        self.builtins = {**vars(builtins), "__import__": self._import}
        if sys.version_info >= (3, 12):
            # Python's own sum compensates for rounding from 3.12 on. Compiled code, and a seed's figures, do not.
            self.builtins["sum"] = _left_to_right_sum
        self.package, self.shipped_package = self._new_package(folder), self._new_package(shipped)
        self._chickensim = ModuleType("chickensim")  # the package as this bot sees it
        self._importlib = ModuleType("importlib")  # likewise
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)

    def _new_package(self, folder: Path) -> str:
        package = ModuleType(f"{PRIVATE_PREFIX}{next(_counter)}")
        package.__path__ = [str(folder)]
        sys.modules[package.__name__] = package
        _importers[package.__name__] = self
        sys.path_importer_cache.pop(str(folder), None)
        return package.__name__

    def unload(self) -> None:
        packages = (self.package, self.shipped_package)
        for name in [name for name in sys.modules.copy() if name.partition(".")[0] in packages]:
            sys.modules.pop(name, None)
        for package in packages:
            _importers.pop(package, None)

    def import_main(self, path: Path) -> ModuleType:
        module = ModuleType(f"{self.package}.{path.stem.replace('.', '_')}")
        module.__file__, module.__package__ = str(path), self.package
        sys.modules[module.__name__] = module
        self.exec_module(module)
        self._is_late = True
        return module

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # Always from source: a .pyc goes by the file's time, and can miss a quick edit.
        path = Path(str(module.__file__))
        shown = self._shown(path)
        content = read_source(path, shown)
        self.files[str(path)] = path.read_bytes()
        code = compile_source(content, shown)
        self.sources[shown] = importlib.util.decode_source(content)
        remember_source(shown, self.sources[shown])
        self.namespaces.append(vars(module))
        vars(module)["__builtins__"] = self.builtins
        with import_randomness() if self._is_late else contextlib.nullcontext():
            is_late, self._is_late = self._is_late, False
            try:
                exec(code, vars(module))
            finally:
                self._is_late = is_late
        if is_late:
            redirect_draws(self.namespaces)
        self._notice(module)

    def _shown(self, path: Path) -> str:
        """The same whether the file is the original or a copy."""
        if path == self.folder / Path(self.source.path).name:
            return self.source.shown
        if self.source.path and path.is_relative_to(self.folder):
            return str(Path(self.source.shown).parent / path.relative_to(self.folder))
        if path.is_relative_to(self.shipped):
            return str(Path(self.source.shipped_folder) / path.relative_to(self.shipped))
        return str(path)

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top = name.partition(".")[0]
        if level == 0 and top not in _NEVER_SIBLINGS and self._is_sibling(top, globals or {}):
            module = builtins.__import__(f"{self.package}.{name}", fromlist=fromlist)
            return module if fromlist else sys.modules[f"{self.package}.{top}"]
        module = self.import_shipped(name, globals, locals, fromlist, level)
        if module is importlib:
            vars(self._importlib).update(vars(importlib), import_module=self._import_module)
            return self._importlib
        return module

    def _import_module(self, name: str, package: str | None = None) -> Any:
        """`importlib.import_module`, which would otherwise go round this importer."""
        return self._import(importlib.util.resolve_name(name, package), fromlist=["__name__"])

    def import_shipped(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """Python's `__import__`, except that the shipped modules are this bot's private copies."""
        if level or name.partition(".")[0] != "chickensim":
            return self._noticed(builtins.__import__(name, globals, locals, fromlist, level), fromlist)
        is_shipped = f"{name}.".startswith(f"{SHIPPED_PACKAGE}.")
        module = builtins.__import__(self.private_name(name) if is_shipped else name, fromlist=fromlist)
        self._noticed(module, fromlist)
        # `import chickensim.bots.heaviest` binds only the name `chickensim`, so that must lead to the copies.
        vars(self._chickensim).update(vars(sys.modules["chickensim"]), bots=sys.modules[self.shipped_package])
        return module if fromlist and name != "chickensim" else self._chickensim

    def _noticed(self, module: ModuleType, names: Iterable[str] | None) -> ModuleType:
        for value in [module, *(getattr(module, name, None) for name in names or ())]:
            # One of the bot's own may not have run to its end yet.
            if isinstance(value, ModuleType | type) and not value.__name__.startswith(PRIVATE_PREFIX):
                self._notice(value)
        return module

    def private_name(self, shipped_module: str) -> str:
        """The name under which this bot's copy of a shipped module is imported."""
        return self.shipped_package + shipped_module.removeprefix(SHIPPED_PACKAGE)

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
