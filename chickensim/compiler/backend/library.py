"""Offers the engine's and the view's own source to compiled code."""

import importlib
import inspect
import pkgutil
from types import ModuleType

from numba.core.typing.templates import builtin_registry

import chickensim.bot
import chickensim.compiler.backend.intrinsics  # so that primitives are registered first
import chickensim.compiler.backend.memory
import chickensim.core
import chickensim.engine
import chickensim.engine.sampling
from chickensim import tiles
from chickensim.compiler.backend.extending import share
from chickensim.compiler.backend.values import share_class
from chickensim.core.values import Value


def _modules_of(package: ModuleType) -> list[ModuleType]:
    return [
        importlib.import_module(f"{package.__name__}.{info.name}") for info in pkgutil.iter_modules(package.__path__)
    ]


def _share_all() -> None:
    primitives = {id(known) for known, _ in builtin_registry.globals}
    packages = (chickensim.core, chickensim.engine, chickensim.bot, chickensim.engine.sampling)
    for module in [tiles, *(module for package in packages for module in _modules_of(package))]:
        for member in vars(module).values():
            if getattr(member, "__module__", None) != module.__name__ or id(member) in primitives:
                continue
            if inspect.isfunction(member):
                share(member)
            elif inspect.isclass(member) and issubclass(member, Value):
                share_class(member)


_share_all()
