"""A bot's parameters: the arguments of `choose` after the view, typed by their defaults."""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from chickensim.errors import InputError, did_you_mean
from chickensim.text.names import match_name

ParameterValue = float | int | bool
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_TAKES: dict[type, str] = {bool: "true or false", float: "a finite number"}
_TAKES[int] = "a whole number, since its default is one; write the default with a point, like 2.0, to allow fractions"


def defaults_of(choose: Callable[..., Any], shown: str) -> dict[str, ParameterValue]:
    code = getattr(inspect.unwrap(choose), "__code__", None)
    place = f"{code.co_filename}:{code.co_firstlineno}" if code else shown
    arguments = list(inspect.signature(choose).parameters.values())
    if not arguments or arguments[0].kind in (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.VAR_KEYWORD):
        raise InputError(f"{place}: choose must take the view as its first argument.")
    defaults: dict[str, ParameterValue] = {}
    for argument in arguments[1:]:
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
