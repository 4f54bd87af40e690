"""A bot that is a function in the user's script or notebook, packed for a worker."""

import dataclasses
import inspect
import io
import linecache
from collections.abc import Callable
from types import CodeType
from typing import Any

import cloudpickle

from chickensim.errors import InputError
from chickensim.roster.entrant import Bundle


class _SourceGatherer(cloudpickle.Pickler):
    """A notebook's source exists only in this process, so it travels with each function that is sent by value."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, bytes] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType) and (lines := linecache.getlines(value.co_filename)):
            self.sources[value.co_filename] = "".join(lines).encode()
        return super().reducer_override(value)


def bundle_function(function: Callable[..., Any], bundle: Bundle) -> Bundle:
    # By value where it can be: the user may have reloaded or changed the module since it was imported.
    module = inspect.getmodule(function)
    by_value = module is not None and module.__name__ not in ("__main__", *cloudpickle.list_registry_pickle_by_value())
    pickled = io.BytesIO()
    gatherer = _SourceGatherer(pickled)
    try:
        if by_value:
            cloudpickle.register_pickle_by_value(module)
        gatherer.dump(function)
    except Exception as error:
        raise InputError(f"{bundle.shown} cannot be sent to a worker: {error}. Put it in a file of its own.") from error
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)
    return dataclasses.replace(bundle, pickled=pickled.getvalue(), files=gatherer.sources)
