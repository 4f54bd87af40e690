"""A bot's parameters: the arguments of `choose` after the view, or of its class, typed by their defaults."""

import dataclasses
import inspect
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from chickensim.errors import InputError, did_you_mean
from chickensim.text.names import match_name

ParameterValue = float | int | bool
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_TAKES: dict[type, str] = {bool: "true or false", float: "a finite number"}
_TAKES[int] = "a whole number, since its default is one; write the default with a point, like 2.0, to allow fractions"


def is_bot_class(strategy: object) -> bool:
    return inspect.isclass(strategy) and callable(getattr(strategy, "choose", None))


def defaults_of(strategy: Any, shown: str) -> dict[str, ParameterValue]:
    """Each parameter's default, in order. Raises InputError for a signature that no bot can have."""
    is_class = is_bot_class(strategy)
    code = getattr(inspect.unwrap(strategy.__init__ if is_class else strategy), "__code__", None)
    place = f"{code.co_filename}:{code.co_firstlineno}" if code and code.co_filename != "<string>" else shown
    arguments = list(inspect.signature(strategy).parameters.values())
    if is_class:
        # A dataclass's field with a factory is its memory, and nothing to set.
        fields = dataclasses.fields(strategy) if dataclasses.is_dataclass(strategy) else ()
        made = {field.name for field in fields if field.default_factory is not dataclasses.MISSING}
        arguments = [argument for argument in arguments if argument.name not in made]
    elif not arguments or arguments.pop(0).kind in (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.VAR_KEYWORD):
        raise InputError(f"{place}: choose must take the view as its first argument.")
    defaults: dict[str, ParameterValue] = {}
    for argument in arguments:
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            continue
        default = argument.default.item() if isinstance(argument.default, np.generic) else argument.default
        if type(default) not in _TAKES or argument.kind is argument.POSITIONAL_ONLY:
            raise InputError(
                f"{place}: the parameter '{argument.name}' needs a default that is a float, an int or a bool."
            )
        if type(default) is int and argument.annotation in (float, "float"):
            default = float(default)
        if type(default) is int and not _fits(default):
            raise InputError(f"{place}: the default of '{argument.name}' does not fit 64 bits.")
        defaults[argument.name] = default
    return defaults


def apply_settings(
    defaults: Mapping[str, ParameterValue], settings: Mapping[str, str], shown: str
) -> dict[str, ParameterValue]:
    given: dict[str, ParameterValue] = {}
    for key, text in settings.items():
        name = key if key in defaults else match_name(key, defaults)
        if name is None:
            raise InputError(f"{shown} has no parameter '{key}'. {did_you_mean(key, defaults)}")
        if name in given:
            raise InputError(f"{shown}: the parameter '{name}' is given twice.")
        kind = type(defaults[name])
        value = _parse(text, kind)
        if value is None:
            raise InputError(f"{shown}: the parameter '{name}' cannot be '{text}'. It takes {_TAKES[kind]}.")
        given[name] = value
    return {**defaults, **given}


def _parse(text: str, kind: type) -> ParameterValue | None:
    if kind is bool:
        return _TRUTH.get(text.lower())
    try:
        value = kind(text)
    except ValueError:
        return None
    return value if (_fits(value) if kind is int else math.isfinite(value)) else None


def _fits(whole: int) -> bool:
    return -(2**63) <= whole < 2**63


def spell(value: ParameterValue) -> str:
    return str(value).lower()


def with_settings(name: str, settings: Mapping[str, str]) -> str:
    return f"{name}:{','.join(f'{key}={value}' for key, value in settings.items())}" if settings else name
