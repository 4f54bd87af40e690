"""Context managers. An exception that reaches any but `suppress` hands the move back."""

import contextlib
from typing import Any

import numpy as np

from chickensim.compiler.runtime.primitives import hand_back, keyword_pairs, split_unions
from chickensim.compiler.runtime.registry import implements
from chickensim.core.values import Value, build


class GeneratorContext(Value):
    """What a function under `contextmanager` returns."""

    __slots__ = ("_generator",)


class Suppressor(Value):
    stands_for = contextlib.suppress
    __slots__ = ("_classes",)


class _ErrorState(Value):
    """`np.errstate` that turns warnings off. It changes no value, and compiled code gives no warnings."""

    stands_for = np.errstate
    __slots__ = ()


@split_unions
def enter(manager: Any) -> Any:
    if isinstance(manager, GeneratorContext):
        for value in manager._generator:  # type: ignore[attr-defined]
            return value
        hand_back("a contextmanager does not yield")
    return None if isinstance(manager, _ErrorState) else type(manager).__enter__(manager)


@split_unions
def leave(manager: Any) -> None:
    if isinstance(manager, GeneratorContext):
        for _ in manager._generator:  # type: ignore[attr-defined]
            hand_back("a contextmanager yields twice")
    elif not isinstance(manager, _ErrorState):
        type(manager).__exit__(manager, None, None, None)


@implements(contextlib.suppress)
def suppressing(*classes: Any) -> Any:
    return build(Suppressor, classes)


@implements(np.errstate)
def error_state(**settings: Any) -> Any:
    for name, setting in keyword_pairs(settings):
        if name not in ("all", "divide", "over", "under", "invalid") or setting != "ignore":
            hand_back('errstate() compiles with "ignore"')
    return build(_ErrorState)
