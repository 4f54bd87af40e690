"""Offers the engine's own source to numba, and nothing else: a call of any other function fails to compile."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from types import ModuleType

from numba.core.typing.templates import builtin_registry

import chickensim.compiler.backend.intrinsics  # so that primitives are registered first
import chickensim.compiler.backend.scratch
import chickensim.core
import chickensim.engine
from chickensim.compiler.backend.extending import share


def _modules_of(package: ModuleType) -> Iterator[ModuleType]:
    for info in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        yield importlib.import_module(info.name)


def _share_all() -> None:
    primitives = {id(known) for known, _ in builtin_registry.globals}
    for module in [*_modules_of(chickensim.core), *_modules_of(chickensim.engine)]:
        for member in vars(module).values():
            if inspect.isfunction(member) and member.__module__ == module.__name__ and id(member) not in primitives:
                share(member)


_share_all()
