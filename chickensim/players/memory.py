"""What a plain bot remembers, as bytes from which another copy of that bot takes it over.

A bot's modules are private to each copy, so its functions and classes cannot go by the names that pickle would use.
They go by their place in the bot, and stand for the same ones in the other copy.
"""

import enum
import io
import pickle
import random
from collections.abc import Iterator
from types import FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from chickensim.bot.view import View, view_of
from chickensim.engine.codes import decode_rules
from chickensim.engine.table import Table, table_from
from chickensim.errors import InputError
from chickensim.roster.loader import LoadedBot

Place = tuple[int | str, ...]


def dump_memory(bot: LoadedBot, instances: object) -> bytes:
    """Its instances, and the data in its modules, classes and functions. What cannot be pickled raises."""
    holders = dict(_holders(bot))
    data = {place: _data_in(holder) for place, holder in holders.items()}
    places = {id(value): place for place, value in (holders | _draws()).items()}

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, value: object) -> Place | None:
            return places.get(id(value))

        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, View):
                return view_of, (value._table, value.seat)
            if isinstance(value, Table):
                return table_from, (bytes(value), decode_rules(value.rules))
            return super().reducer_override(value)

    Pickler(file := io.BytesIO()).dump((data, instances))
    return file.getvalue()


def load_memory(bot: LoadedBot, memory: bytes) -> Any:
    """Put that data into a newly loaded copy, and give the instances."""
    holders = dict(_holders(bot))
    known = holders | _draws()

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, place: Place) -> Any:
            if place not in known:
                raise InputError(f"a bot keeps {place[-1]}, which it made as it played, so it cannot be copied.")
            return known[place]

    data, instances = Unpickler(io.BytesIO(memory)).load()
    for place in data.keys() & holders.keys():
        if isinstance(holder := holders[place], dict):
            holder.update(data[place])
        else:
            for name, value in data[place].items():
                setattr(holder, name, value)
    return instances


def _draws() -> dict[Place, Any]:
    """`from random import choice` gives a method, which must stay the very same object to be known for a draw."""
    return {(module.__name__, name): getattr(module, name) for module in (random, np.random) for name in module.__all__}


def _holders(bot: LoadedBot) -> Iterator[tuple[Place, Any]]:
    """The namespaces of a bot, the classes and functions that it defines, and the variables that those close over."""
    modules = {namespace.get("__name__") for namespace in bot.namespaces}
    waiting: list[tuple[Place, Any]] = [*(((index,), each) for index, each in enumerate(bot.namespaces))]
    waiting.append((("strategy",), bot.strategy))
    seen = set()
    for place, holder in waiting:
        if id(holder) in seen:
            continue
        seen.add(id(holder))
        yield place, holder
        if isinstance(holder, FunctionType):
            waiting += [((*place, index), cell) for index, cell in enumerate(holder.__closure__ or ())]
        own = [
            (name, value)
            for name, value in _members_of(holder).items()
            if isinstance(value, FunctionType | type) and value.__module__ in modules
        ]
        # Under its own name first, since a variable that holds it now may not do so in the other copy.
        own.sort(key=lambda member: member[0] != member[1].__name__)
        waiting += [((*place, name, value.__qualname__), value) for name, value in own]


def _members_of(holder: Any) -> dict[str, Any]:
    if isinstance(holder, dict):
        return holder
    names = ("cell_contents", "__defaults__", "__kwdefaults__") * (not isinstance(holder, type))
    return {name: getattr(holder, name) for name in names if hasattr(holder, name)} | dict(
        getattr(holder, "__dict__", {})
    )


def _data_in(holder: Any) -> dict[str, Any]:
    """All but modules, properties and the like, and what Python keeps there for itself."""
    return {
        name: value
        for name, value in _members_of(holder).items()
        if (isinstance(value, FunctionType | MethodType) or not hasattr(type(value), "__get__"))
        and not isinstance(value, ModuleType)
        and (name.endswith("defaults__") or not (name.startswith(("__", "_abc_")) or isinstance(holder, enum.EnumType)))
    }
