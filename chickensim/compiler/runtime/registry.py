"""Which function of the runtime takes the place of each of Python's and NumPy's."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

LIBRARY: dict[Any, Callable[..., Any]] = {}


def implements(*originals: object) -> Callable[[F], F]:
    def register(function: F) -> F:
        LIBRARY.update(dict.fromkeys(originals, function))
        return function

    return register
